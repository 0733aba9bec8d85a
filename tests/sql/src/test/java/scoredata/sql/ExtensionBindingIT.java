package scoredata.sql;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static scoredata.sql.Checks.assertMentions;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** How Spark's own functions find their models and columns. */
@WithExtension(hiveSupport = false)
class ExtensionBindingIT extends SqlTest {
  private final Case plan = Case.fixture("h2o_gbm_stump_level_mojo");
  private List<Double> h2o;

  @BeforeAll
  void load() {
    host.addFile(Wage.MOJO);
    host.addFile(plan.modelFile(), "plan.zip");
    Wage.createTable(host, "wage", 20);
    h2o = host.doubles("SELECT h2o FROM wage");
    host.execute(
        "CREATE VIEW renamed AS SELECT " + Wage.arguments(it -> it + " AS x_" + it) + " FROM wage");
  }

  @Test
  void aRefusalIsTheAnalyzersOwnAndInOurWords() {
    for (String[] refused :
        new String[][] {
          {"'absent.zip', AGEP", "'absent.zip' is neither an added file"},
          {"'wage.zip?unsen=null', *", "unknown option 'unsen'"},
          {"'wage.zip', AGEP, COW", "the model takes 12 values but got 2"},
          {"'wage.zip', " + Wage.with("AGEP", "WKHP"), "the column 'WKHP' is given as value 1"},
          {
            "'wage.zip', " + Wage.with("COW", "X'00'"),
            "feature 'COW' (number 2 of 12) cannot take the type binary"
          }
        }) {
      String failure = host.failure("SELECT scoredata(" + refused[0] + ") FROM wage WHERE false");
      assertMentions(failure, "AnalysisException", "scoredata: " + refused[1]);
    }
  }

  @Test
  void aStarBindsOnlyByNameAndAListByPosition() {
    assertMentions(
        host.failure("SELECT scoredata('wage.zip', *) FROM renamed"), "no column is named 'AGEP'");
    assertEquals(h2o, host.doubles("SELECT scoredata('wage.zip?bind=position', *) FROM renamed"));
    assertEquals(
        h2o,
        host.doubles(
            "SELECT scoredata('wage.zip', " + Wage.arguments(it -> "x_" + it) + ") FROM renamed"));
    host.execute("CREATE TEMPORARY VIEW scored AS SELECT scoredata('wage.zip', *) s FROM wage");
    assertEquals(h2o, host.doubles("SELECT s FROM scored"));
  }

  @Test
  void aProgramsColumnsBindByNameWhereTheyCan() {
    List<String> reversed = new ArrayList<>(Wage.features());
    Collections.reverse(reversed);
    assertEquals(h2o, host.doubles(it -> it.call("wage", "scoredata", "wage.zip", reversed)));
    assertEquals(
        h2o, host.doubles(it -> it.call("wage", "scoredata", "wage.zip", singletonList("*"))));
    assertEquals(h2o, host.doubles(it -> it.select("wage", "scoredata('wage.zip', *)")));
    assertMentions(
        host.failure(it -> it.call("renamed", "scoredata", "wage.zip", singletonList("*"))),
        "as by a star",
        "bind=position");
    reversed.set(0, "id");
    assertMentions(
        host.failure(it -> it.call("wage", "scoredata", "wage.zip", reversed)),
        "is given as value");
    host.execute("CREATE VIEW partly AS SELECT *, AGEP AS years FROM wage");
    List<String> inOrder = asList(Wage.with("AGEP", "years").split(", "));
    assertEquals(h2o, host.doubles(it -> it.call("partly", "scoredata", "wage.zip", inOrder)));
  }

  @Test
  void aPathNamesAModelOnlyWhereAQueryMayReadFiles() {
    String query = "SELECT scoredata('" + Wage.MOJO + "', *) FROM wage";
    assertEquals(h2o, host.doubles(query));
    assertEquals(h2o, host.doubles(query.replace("('/", "('file:///")));
    assertMentions(
        host.failure(query.replace("wage.zip", "absent.zip")), "cannot read", "absent.zip");
    host.execute("SET spark.sql.runSQLOnFiles=false");
    try {
      assertMentions(host.failure(query), "is not a bare file name");
      assertMentions(
          host.failure("SELECT scoredata('wage.zip?levels=/levels.json', *) FROM wage"),
          "is not a bare file name");
    } finally {
      host.execute("RESET spark.sql.runSQLOnFiles");
    }
  }

  /** A comment makes it a file that no other test has loaded. */
  @Test
  void tasksGetTheContentThatWasPlanned() throws Exception {
    Path file = Files.copy(Wage.POJO, Scratch.folder().resolve("replaced.java"));
    Files.write(
        file,
        "// planned".getBytes(StandardCharsets.UTF_8),
        java.nio.file.StandardOpenOption.APPEND);
    String call = "scoredata('" + file + "', *)";
    List<Double> scores =
        host.doubles(
            frames -> {
              Frames.Frame planned = frames.select("wage", call);
              Host.unchecked(() -> Files.copy(Wage.CHALLENGER.modelFile(), file, REPLACE_EXISTING));
              // Each budget makes another compiled model, and these push the first out of the
              // cache.
              IntStream.range(100, 140)
                  .forEach(
                      it -> host.execute("SELECT scoredata_info('plan.zip?memory=" + it + "')"));
              return planned;
            });
    assertEquals(h2o, scores);
    Checks.assertClose(
        Wage.CHALLENGER.expected("score").subList(0, 20),
        host.doubles("SELECT " + call + " FROM wage"),
        1e-12);
  }

  @Test
  void aDefaultModelComesFromAJar() {
    host.addJar(ModelJar.withDefault("packed.zip", Wage.MOJO));
    assertEquals(h2o, host.doubles("SELECT scoredata(*) FROM wage"));
    assertEquals(h2o, host.doubles("SELECT scoredata('packed.zip', *) FROM wage"));
  }

  @Test
  void aCharIsItsLevelAndAStringIsAsItIs() {
    host.script(
        "CREATE TABLE t (plan CHAR(8), spaced STRING) USING parquet;"
            + "INSERT INTO t VALUES ('basic', 'basic ');"
            + "CREATE VIEW v AS SELECT plan AS tier, nvl(plan, '') AS computed FROM t");
    String call = "scoredata('plan.zip?unseen=missing', ";
    for (String query :
        asList(
            "SELECT $plan) FROM t",
            "SELECT $*) FROM t",
            "SELECT $named_struct('plan', tier)) FROM v",
            "SELECT $computed) FROM v",
            "SELECT $IF(spaced > '', lower(plan), 'plus')) FROM t",
            "SELECT DISTINCT $plan) FROM (SELECT * FROM t UNION ALL SELECT * FROM t)")) {
      assertEquals(
          singletonList(plan.scoreOf("basic")), host.doubles(query.replace("$", call)), query);
    }
    assertEquals(
        singletonList(plan.scoreOf("basic")),
        host.doubles(
            it -> it.call("t", "scoredata", "plan.zip?unseen=missing", singletonList("plan"))));
    for (String query :
        asList(
            "SELECT $spaced) FROM t",
            "SELECT $'basic ') FROM t",
            "SELECT $x) FROM (SELECT upper(spaced) u, lower(spaced) x FROM t)")) {
      assertEquals(
          singletonList(plan.scoreOf("never seen")), host.doubles(query.replace("$", call)), query);
    }
    for (String query :
        asList(
            "SELECT $IF(spaced > '', spaced, plan)) FROM t",
            "SELECT $array(plan)) FROM t",
            "WITH w AS (SELECT lower(plan) x FROM t) SELECT $x) FROM w",
            "SELECT $x) FROM (SELECT plan x FROM t UNION ALL SELECT spaced FROM t)",
            "SELECT $x) FROM t LATERAL VIEW explode(array(plan)) AS x",
            "SELECT $(SELECT max(plan) FROM t))")) {
      assertMentions(host.failure(query.replace("$", call)), "rtrim(column)");
    }
  }

  @Test
  void aTimestampWithoutAZoneIsReadAsItIsWritten() {
    host.execute("SET spark.sql.session.timeZone=Pacific/Chatham");
    try {
      for (String type : asList("TIMESTAMP", "TIMESTAMP_NTZ")) {
        String time = "CAST(concat('1969-07-2', id, ' 20:17:40.5') AS " + type + ")";
        assertMentions(
            host.value("SELECT scoredata_problem('plan.zip', " + time + ") FROM wage WHERE id = 1"),
            "'1969-07-21 20:17:40.5'");
      }
    } finally {
      host.execute("RESET spark.sql.session.timeZone");
    }
  }
}
