package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static scoredata.sql.Checks.assertClose;
import static scoredata.sql.Checks.assertMentions;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A call whose own text shows its columns to be in the wrong places is refused, with no hook but in
 * Hive 2.
 */
class WrittenCallsIT extends SqlTest {
  private static final String SWAPPED =
      Wage.arguments(name -> name.equals("AGEP") ? "WKHP" : name.equals("WKHP") ? "AGEP" : name);

  @BeforeAll
  void load() {
    registerFunctions();
    if (!isHive2()) {
      host.execute("SET hive.semantic.analyzer.hook=");
    }
    host.addFile(Wage.MOJO);
    host.addJar(ModelJar.withDefault("GBMModel.java", Wage.POJO));
    Wage.createTable(host, "wage", 20);
    host.execute("CREATE VIEW swapped AS SELECT " + SWAPPED + " FROM wage");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT scoredata('wage.zip', %s) FROM wage",
        "SELECT scoredata(%s) FROM wage",
        "SELECT id FROM wage WHERE SCOREDATA_PREDICT(\"wage.zip?unseen=null\", %s).score > 0",
        "WITH t AS (SELECT '𝄞', `scoredata`('wage.zip', %s) s FROM wage) SELECT max(s) FROM t",
        "CREATE TABLE never AS SELECT scoredata_explain('wage.zip', %s) e FROM wage"
      })
  void twoSwappedColumnsAreRefused(String statement) {
    assertMentions(host.failure(String.format(statement, SWAPPED)), "'AGEP'", "bind=position");
  }

  @Test
  void aQualifiedOrQuotedNameIsStillAName() {
    String arguments = SWAPPED.replace("AGEP", "w.agep").replace("WKHP", "`Wkhp`");
    String failure = host.failure("SELECT scoredata('wage.zip', " + arguments + ") FROM wage w");
    assertMentions(failure, "'AGEP'", "bind=position");
  }

  @Test
  void aComputedFunctionNameHidesNoOrder() {
    assume(Capability.SPARK);
    String query = "SELECT h2o, IDENTIFIER('score' || 'data')('wage.zip', %s) FROM wage";
    Wage.assertAgree(host, String.format(query, Wage.COLUMNS));
    assertMentions(host.failure(String.format(query, SWAPPED)), "'AGEP'", "bind=position");
  }

  @Test
  void aBareStarIsRefused() {
    assumeFalse(isHive2());
    for (String call : new String[] {"scoredata('wage.zip', *)", "scoredata(s.*)"}) {
      String failure = host.failure("SELECT " + call + " FROM swapped s");
      assertMentions(failure, "a star would bind by position", "bind=position");
    }
  }

  @Test
  void bindPositionOverrulesForItsOwnCallAlone() {
    String overruled = "scoredata('wage.zip?bind=position', " + SWAPPED + ")";
    String plain = "scoredata('wage.zip', " + Wage.COLUMNS + ")";
    Wage.assertAgree(host, "SELECT h2o, " + plain + " FROM wage WHERE " + overruled + " > 0");
    assertNotEquals(
        host.column("SELECT h2o FROM wage"), host.column("SELECT " + overruled + " FROM wage"));
    assertEquals(
        host.column("SELECT " + overruled + " FROM wage"),
        host.column("SELECT scoredata('wage.zip?bind=position', *) FROM swapped"));
  }

  @Test
  void theAuditTakesAnyOrder() {
    assertEquals("20", host.value("SELECT scoredata_audit(" + SWAPPED + ").row_count FROM wage"));
  }

  @Test
  void aViewIsCheckedAgainstTheModelOfEachQuery() throws Exception {
    assume(Capability.HIVE);
    assume(Capability.LOCAL_FILES);
    Case model = Case.fixture("xgb_squarederror");
    model.createTable(host);
    Path file = Files.copy(model.modelFile(), Scratch.folder().resolve("nightly.json"));
    host.addFile(file);
    host.execute(
        String.format(
            "CREATE VIEW scores AS SELECT scoredata('nightly.json', %s) AS s FROM %s",
            model.columns(), model));
    assertClose(model.expected("score"), host.doubles("SELECT s FROM scores"), model.tolerance());
    String retrained =
        new String(Files.readAllBytes(file), UTF_8)
            .replace("\"age\",\"income\"", "\"income\",\"age\"");
    Files.write(file, retrained.getBytes(UTF_8));
    assertMentions(host.failure("SELECT s FROM scores"), "'income'", "bind=position");
  }
}
