package scoredata.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** What the tests of a model in service share. */
abstract class InService extends SqlTest {
  static final String HOOK = "SET hive.semantic.analyzer.hook=scoredata.hive.BindByName";
  static final String ROLL_OUT = "Roll out version 2";
  static final String ROLL_BACK = "Roll back";
  static final String VIEW = "SELECT score FROM wages";
  static final String ARGUMENTS = "('wage.zip', " + Wage.COLUMNS + ")";

  /** H2O's own scores for each version. */
  final List<Double> second = Wage.CHALLENGER.expected("score");

  List<Double> first;
  Recipe recipe;
  private boolean isInService;

  @BeforeAll
  void createTable() {
    Wage.createTable(host, "adult_data_set", second.size());
    first = host.doubles("SELECT h2o FROM adult_data_set");
    assertNotEquals(first, second);
  }

  /** Starts with version 1 in service, and with a connection that has only that. */
  void putIntoService() throws IOException {
    connectAnew();
    recipe = new Recipe(host);
    isInService = true;
    recipe.follow(host, "Put version 1 into service");
  }

  @AfterEach
  void takeOutOfService() {
    if (isInService) {
      isInService = false;
      host.script("DROP VIEW IF EXISTS wages; DROP FUNCTION IF EXISTS models.wage");
    }
  }

  static void connectAnew() {
    reconnectWithoutJar();
    Recipe.prepare(host);
  }

  /** The statement that creates a function from our JAR and from one more file. */
  String create(String name, String className, String resource) {
    return recipe.withAddresses(
        String.format(
            "CREATE FUNCTION %s AS '%s' USING JAR 'hdfs:///apps/scoredata/scoredata-0.2.0.jar', %s",
            name, className, resource));
  }

  String create(String resource) {
    return create("models.wage", "scoredata.hive.ScoreDataUDF", resource);
  }

  /** Follows a section in another connection than {@link #host}, if two can be open at once. */
  void asAdministrator(String heading) throws IOException {
    if (host.has(Capability.SPARK)) {
      recipe.follow(host.sibling(), heading);
    } else if (host.has(Capability.CONCURRENT_CONNECTIONS)) {
      try (Host administrator = connect()) {
        Recipe.prepare(administrator);
        recipe.follow(administrator, heading);
      }
    } else {
      recipe.follow(host, heading);
    }
  }

  static void assertView(List<Double> expected) {
    assertEquals(expected, host.doubles(VIEW));
  }
}
