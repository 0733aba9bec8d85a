package scoredata.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static scoredata.sql.Checks.assertClose;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import scoredata.launcher.Script;

/**
 * What earlier releases showed or wrote still works. {@link ReferenceIT} replays their SQL
 * references, {@link ReleasedExamplesIT} the other pages, and {@link BatchesIT} adds to their
 * tables.
 */
class ReleasedIT extends SqlTest {
  static Path file(String name) {
    return Repository.path("tests/released/" + name);
  }

  @BeforeAll
  void register() {
    registerFunctions();
  }

  @Test
  void theQueriesOfTheFirstReadmeRun() throws Exception {
    assume(Capability.HIVE);
    host.addFile(Wage.MOJO);
    Wage.createTable(host, "adult_data_set", 20);
    List<Script.Command> queries = Script.read(file("cefca6c/readme.hql"));
    assertEquals(5, queries.size());
    for (Script.Command query : queries.subList(0, 2)) {
      assertEquals(host.doubles("SELECT h2o FROM adult_data_set"), host.doubles(query.sql));
    }
    for (Script.Command query : queries.subList(2, 5)) {
      assertFalse(host.column(query.sql).get(0).isEmpty(), query.sql);
    }
  }

  @Test
  void itsBundleBringsADefaultModelAndLevels() {
    assume(Capability.HIVE); // Spark would keep the default model for the tests that follow.
    host.addJar(file("models.jar"));
    assertScores(Case.fixture("h2o_gbm_bernoulli_mojo"), "?unseen=missing");
    assertScores(Case.fixture("xgb17_categories"), "plans.json?levels=levels.json&unseen=missing");
  }

  private static void assertScores(Case model, String argument) {
    model.createTable(host);
    String query = "SELECT scoredata('" + argument + "', " + model.columns() + ") FROM " + model;
    assertClose(model.expected("score"), host.doubles(query), model.tolerance());
  }
}
