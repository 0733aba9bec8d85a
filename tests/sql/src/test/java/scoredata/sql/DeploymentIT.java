package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each way of docs/deployment.md gives H2O's scores, bit for bit, whatever the host. */
@LongRun
class DeploymentIT extends SqlTest {
  private static final String CLASS = " AS 'scoredata.hive.ScoreDataUDF'";
  private static final String BY_NAME = "('wage.zip', " + Wage.COLUMNS + ")";
  private static final int ROWS = 200;

  @BeforeAll
  void createTable() {
    Wage.createTable(host, "wage", ROWS);
  }

  @BeforeEach
  void startWithNothingAdded() {
    reconnectWithoutJar();
  }

  private static void assertScores(String call) {
    Wage.assertAgree(host, "SELECT h2o, " + call + " FROM wage");
  }

  private static void assertScoresInEveryMode(String call) {
    for (Mode mode : modes()) {
      host.use(mode);
      assertScores(call);
    }
  }

  private static void createTemporaryFunction() {
    host.addJar(Repository.jar());
    host.addFile(Wage.MOJO);
    host.execute("CREATE TEMPORARY FUNCTION f" + CLASS);
  }

  @Test
  void oneJarAndOneFileAreEnough() {
    createTemporaryFunction();
    assertScores("f" + BY_NAME);
  }

  @Test
  void theCallSurvivesItsJourneyToAnotherJvm() {
    assume(Capability.SEPARATE_TASKS);
    createTemporaryFunction();
    host.use(modes().get(modes().size() - 1));
    String program = "reflect('java.lang.System', 'getProperty', 'sun.java.command')";
    List<List<String>> rows = host.rows("SELECT h2o, f" + BY_NAME + ", " + program + " FROM wage");
    assertEquals(ROWS, rows.size());
    for (List<String> row : rows) {
      assertEquals(row.get(0), row.get(1));
      assertTrue(row.get(2).matches("\\S+\\.(YarnChild|CoarseGrainedExecutorBackend) .*"));
    }
  }

  @Test
  void aPermanentFunctionBringsItsJarAndModelToEachConnectionAndQuery() {
    host.execute(
        String.format(
            "CREATE FUNCTION with_file%s USING JAR '%s', FILE '%s'",
            CLASS, host.uri(Repository.jar()), host.uri(Wage.MOJO)));
    assertScores("with_file" + BY_NAME);
    reconnectWithoutJar();
    assertScores("with_file" + BY_NAME);
    assertScoresInEveryMode("with_file" + BY_NAME);
    host.execute("DROP FUNCTION with_file");
  }

  @Test
  void aPermanentFunctionFindsItsDefaultModelInASecondJar() {
    host.execute(
        String.format(
            "CREATE FUNCTION with_jar%s USING JAR '%s', JAR '%s'",
            CLASS,
            host.uri(Repository.jar()),
            host.uri(ModelJar.withDefault("packed.zip", Wage.MOJO))));
    reconnectWithoutJar();
    assertScoresInEveryMode("with_jar(" + Wage.COLUMNS + ")");
    host.execute("DROP FUNCTION with_jar");
  }

  @Test
  void theScriptRegistersPermanentFunctions() throws IOException {
    byte[] script = Files.readAllBytes(Repository.path("hive-scripts/register-permanent.hql"));
    host.script(new String(script, UTF_8).replace("${scoredata_jar}", host.uri(Repository.jar())));
    reconnectWithoutJar();
    host.addFile(Wage.MOJO);
    assertScores("scoredata" + BY_NAME + ", scoredata_predict" + BY_NAME + ".score");
    for (String suffix : new String[] {"", "_predict", "_explain", "_leaves", "_info", "_audit"}) {
      host.execute("DROP FUNCTION scoredata" + suffix);
    }
  }
}
