package scoredata.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static scoredata.sql.Checks.assertMentions;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** "A model's life" of docs/deployment.md, and the mistakes that one can make in it. */
class RolloutIT extends InService {
  /** Without the hook, Hive 2 does not show a function which of its names was called. */
  private static void showCalls() {
    if (isHive2() && host.has(Capability.HIVE)) {
      host.execute(HOOK);
    }
  }

  private static void assertViewInTestedModes(List<Double> expected) {
    testedModes()
        .forEach(
            mode -> {
              host.use(mode);
              assertView(expected);
            });
  }

  @Test
  void theViewFollowsEachStepInAnOpenConnection() throws IOException {
    putIntoService();
    connectAnew();
    assertViewInTestedModes(first);
    showCalls();
    asAdministrator(ROLL_OUT);
    assertViewInTestedModes(second);
    assertEquals(second, host.doubles("SELECT models.wage" + ARGUMENTS + " FROM adult_data_set"));
    asAdministrator(ROLL_BACK);
    assertViewInTestedModes(first);
    asAdministrator("Upgrade");
    assertView(first);
    connectAnew();
    assertView(first);
  }

  /** A CREATE FUNCTION that fails leaves its own files in the server's list of functions. */
  @Test
  void aServerThatStillHasTheOldDefinitionAsksTheMetastore() throws IOException {
    assume(Capability.HIVE);
    putIntoService();
    recipe.follow(host, ROLL_OUT);
    host.failure(create("JAR 'hdfs:///models/wage-1.jar'"));
    connectAnew();
    if (isHive2()) {
      assertMentions(host.failure(VIEW), "earlier definition");
      showCalls();
    }
    host.use(modes().get(modes().size() - 1));
    assertView(second);
  }

  @LongRun
  @Test
  void theAdministratorsOwnConnectionFollowsToo() throws IOException {
    putIntoService();
    connectAnew();
    recipe.follow(host, ROLL_OUT);
    showCalls();
    assertView(second);
  }

  /** Hive caches no result of an external table, so this view reads none. */
  @LongRun
  @Test
  void hivesResultCacheDoesNotGiveTheOldScores() throws IOException {
    assume(Capability.HIVE);
    assume(Capability.LOCAL_FILES);
    assumeFalse(System.getProperty("scoredata.host.version").matches("(2|4\\.2)\\..*"));
    putIntoService();
    host.execute("SET hive.query.results.cache.enabled=true");
    host.execute("SET hive.query.results.cache.nontransactional.tables.enabled=true");
    host.execute("SET hive.query.results.cache.directory=" + Scratch.folder().resolve("cache"));
    String row = String.join(", ", Wage.CHALLENGER.table("rows.tsv").get(1));
    host.execute("ALTER VIEW wages AS SELECT max(models.wage('wage.zip', " + row + ")) AS score");
    String control = "SELECT max(sqrt(3))";
    host.execute(control);
    assertMentions(host.column("EXPLAIN " + control).toString(), "Cached Query Result");
    assertView(first.subList(0, 1));
    asAdministrator(ROLL_OUT);
    assertView(second.subList(0, 1));
  }

  @LongRun
  @Test
  void norDoesAViewThatSparkHasCached() throws IOException {
    assume(Capability.SPARK);
    putIntoService();
    String audit =
        create("models.audit", "scoredata.hive.AuditUDAF", "JAR 'hdfs:///models/wage-1.jar'");
    String highest = "SELECT models.audit" + ARGUMENTS + ".score.highest FROM adult_data_set";
    host.script(audit + "; CACHE TABLE wages; CACHE TABLE audited AS " + highest);
    for (String query : Arrays.asList(VIEW, highest)) {
      assertMentions(host.value("EXPLAIN " + query), "InMemoryRelation");
    }
    assertView(first);
    asAdministrator(ROLL_OUT);
    host.sibling()
        .script(
            "DROP FUNCTION models.audit;"
                + create(
                    "models.audit", "scoredata.hive.AuditUDAF", "JAR 'hdfs:///models/wage-2.jar'"));
    assertView(second);
    assertEquals(Collections.max(second), host.doubles(highest).get(0));
    host.execute("DROP FUNCTION models.audit");
  }

  @LongRun
  @Test
  void aFunctionWithAFileMovesToAJar() throws IOException {
    putIntoService();
    recipe.shell(host, "hdfs dfs -put v1/wage.zip /models/");
    host.script("DROP FUNCTION models.wage;" + create("FILE 'hdfs:///models/wage.zip'"));
    connectAnew();
    assertView(first);
    showCalls();
    asAdministrator(ROLL_OUT);
    assertViewInTestedModes(second);
  }

  @LongRun
  @Test
  void aDefaultModelFollowsToo() throws IOException {
    putIntoService();
    showCalls();
    String query = "SELECT models.wage(" + Wage.COLUMNS + ") FROM adult_data_set";
    for (int version : new int[] {1, 2}) {
      String lines = "scoredata bundle v$/wage.zip --default -o d$.jar\nhdfs dfs -put d$.jar /m/";
      recipe.shell(host, lines.replace("$", "" + version));
      Host administrator = host.has(Capability.SPARK) ? host.sibling() : host;
      administrator.execute("DROP FUNCTION models.wage");
      administrator.execute(create("JAR 'hdfs:///m/d" + version + ".jar'"));
      assertEquals(version == 1 ? first : second, host.doubles(query));
    }
  }

  @Test
  void aModelUnderAnotherNameIsAnErrorThoughTheOldOneIsStillThere() throws IOException {
    putIntoService();
    assertView(first);
    recipe.shell(host, "hdfs dfs -put v2/wage.zip /models/wage-2.zip");
    host.script("DROP FUNCTION models.wage;" + create("FILE 'hdfs:///models/wage-2.zip'"));
    assertMentions(host.failure(VIEW), "earlier definition", "wage-1.jar", "keep the model's name");
  }

  /** Spark reads a remote JAR where it lies, and so has no copy that could go stale. */
  @LongRun
  @Test
  void soIsAJarThatWasOverwrittenOrHasTheOldName() throws IOException {
    assume(Capability.HIVE);
    assume(Capability.LOCAL_FILES);
    putIntoService();
    showCalls();
    assertView(first);
    recipe.shell(host, "scoredata bundle v2/wage.zip -o new.jar");
    recipe.shell(host, "hdfs dfs -put new.jar /other/wage-1.jar");
    host.script("DROP FUNCTION models.wage;" + create("JAR 'hdfs:///other/wage-1.jar'"));
    assertMentions(host.failure(VIEW), "two different files", "reconnect");
    recipe.shell(host, "hdfs dfs -put -f new.jar /models/wage-1.jar");
    host.script("DROP FUNCTION models.wage;" + create("JAR 'hdfs:///models/wage-1.jar'"));
    assertMentions(host.failure(VIEW), "two different files", "reconnect");
    connectAnew();
    assertView(second);
  }

  @LongRun
  @Test
  void soIsACallThatDoesNotShowItsFunction() throws IOException {
    putIntoService();
    if (host.has(Capability.SPARK)) {
      Function<Frames, Frames.Frame> call =
          it -> it.call("adult_data_set", "models.wage", "wage.zip?bind=position", Wage.features());
      assertEquals(first, host.doubles(call));
      asAdministrator(ROLL_OUT);
      assertMentions(host.failure(call), "earlier definition", "start a new application");
    } else {
      String parameters = Wage.arguments(it -> it + (Wage.isNumeric(it) ? " DOUBLE" : " STRING"));
      String query = "SELECT short(" + Wage.COLUMNS + ") FROM adult_data_set";
      String macro = "CREATE TEMPORARY MACRO short(" + parameters + ") models.wage" + ARGUMENTS;
      host.execute(macro.toLowerCase(Locale.ROOT));
      assertEquals(first, host.doubles(query));
      asAdministrator(ROLL_OUT);
      assertMentions(host.failure(query), "earlier definition", "reconnect");
    }
  }

  @LongRun
  @Test
  void soIsAnotherFunctionThatLivesOffTheOldJar() throws IOException {
    putIntoService();
    assertView(first);
    host.execute("CREATE TEMPORARY FUNCTION mine AS 'scoredata.hive.ScoreDataUDF'");
    String query = "SELECT mine" + ARGUMENTS + " FROM adult_data_set";
    assertEquals(first, host.doubles(query));
    asAdministrator(ROLL_OUT);
    assertMentions(host.failure(query), "wage-1.jar");
  }

  @Test
  void withoutAMetastoreSparkReadsTheModelForEachQuery() throws IOException {
    assumeTrue(usesExtension());
    recipe = new Recipe(host);
    recipe.shell(host, "hdfs dfs -put v1/wage.zip /models/current/");
    for (List<Double> expected : Arrays.asList(first, second)) {
      List<List<String>> rows = recipe.follow(host, "Spark without a metastore");
      assertEquals(expected, Checks.numbers(Checks.column(rows, 1)));
    }
  }
}
