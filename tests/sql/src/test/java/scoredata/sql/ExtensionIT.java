package scoredata.sql;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static scoredata.sql.Checks.assertMentions;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark's own functions take whole batches, in a session without Hive support. */
@WithExtension(hiveSupport = false)
class ExtensionIT extends SqlTest {
  private static final String ARGUMENTS = "('wage.zip', " + Wage.COLUMNS + ")";
  private static final String COMPUTED =
      "('wage.zip', " + Wage.with("AGEP", "AGEP * 2 - AGEP") + ")";
  private static final String FLAWED =
      Wage.with("COW", "IF(id % 100 = 0, concat('new ', id), COW)");

  /** The tables have several batches, of which the last is not full. */
  @BeforeAll
  void load() {
    host.addFile(Wage.MOJO);
    host.execute("SET spark.sql.parquet.columnarReaderBatchSize=700");
    Wage.createTable(host, "plain", 1500);
    host.execute("CREATE TABLE wage USING parquet AS SELECT * FROM plain");
    host.execute(
        "CREATE TABLE flawed USING parquet AS SELECT id, h2o, "
            + FLAWED.replace("COW),", "COW) AS COW,")
            + " FROM plain");
  }

  /** In each query, $ is a plain list, and # one with a computed argument. */
  private static String query(String pattern) {
    return pattern.replace("$", "scoredata" + ARGUMENTS).replace("#", "scoredata" + COMPUTED);
  }

  /** The operators that hold a call, but for the scans, which only list their filters. */
  private static List<String> operatorsWithCalls(String query) {
    return Stream.of(host.value("EXPLAIN " + query).split("\n"))
        .filter(it -> it.matches(".*scoredata\\w*\\('[^)]*#.*") && !it.contains("FileScan"))
        .collect(toList());
  }

  private static void assertTakesBatches(String query) {
    List<String> operators = operatorsWithCalls(query);
    assertFalse(operators.isEmpty(), query);
    operators.forEach(it -> assertMentions(it, "ScoreData ["));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT h2o, $, scoredata('wage.zip', *), scoredata('wage.zip', struct(*)) FROM wage",
        "SELECT h2o, $, #, scoredata('wage.zip', w.*) FROM plain w WHERE id % 3 > 0",
        "SELECT count(*), count(IF($ = h2o, 1, NULL)) FROM wage WHERE # > 10",
        "SELECT h2o, CASE WHEN SEX = '1' THEN $ WHEN # > 10.5 THEN # ELSE nvl(NULL, $) END FROM wage",
        "SELECT max(h2o), max($), max(#) FILTER (WHERE id > 0) FROM wage GROUP BY COW",
        "SELECT h2o, $ FROM wage w WHERE scoredata('wage.zip', w.*) = scoredata('wage.zip', struct(*))",
        "SELECT count(DISTINCT h2o), count(DISTINCT $) FROM wage",
        "SELECT max(h2o), $ FROM wage GROUP BY $",
        "SELECT max(h2o) OVER (PARTITION BY COW), max($) OVER (PARTITION BY COW) FROM wage",
        "SELECT h2o, $ FROM wage JOIN (SELECT id FROM plain DISTRIBUTE BY id) USING (id)",
        "SELECT (SELECT max(h2o) FROM wage), h2o FROM wage ORDER BY $ DESC LIMIT 1",
        "SELECT h2o, p.score FROM (SELECT h2o, scoredata_try('wage.zip', *) p FROM wage) WHERE p.problem IS NULL"
      })
  void theRouteIsTakenAndGivesH2osBits(String pattern) {
    assertTakesBatches(query(pattern));
    Wage.assertAgree(host, query(pattern));
  }

  @LongRun
  @ParameterizedTest
  @ValueSource(
      strings = {
        "spark.sql.codegen.wholeStage=false",
        "spark.sql.codegen.factoryMode=NO_CODEGEN",
        "spark.sql.adaptive.enabled=false",
        "spark.sql.columnVector.offheap.enabled=true",
        "spark.sql.parquet.enableVectorizedReader=false",
        "spark.sql.sources.useV1SourceList=csv"
      })
  void soItIsUnderOtherSettings(String setting) {
    host.execute("SET " + setting);
    try {
      host.execute(
          "CREATE OR REPLACE TEMPORARY VIEW files USING parquet OPTIONS (path '"
              + folderOf("wage")
              + "')");
      theRouteIsTakenAndGivesH2osBits("SELECT h2o, $, IF(id % 2 = 0, #, h2o) FROM files");
      theRouteIsTakenAndGivesH2osBits("SELECT max(h2o), max($) FROM files GROUP BY COW");
      eachFunctionGivesTheSameInABatchAsAlone("predict");
      aRowFailsOnlyIfItsResultIsUsed();
    } finally {
      host.execute("RESET " + setting.split("=")[0]);
    }
  }

  private static String folderOf(String table) {
    return host.value("SELECT input_file_name() FROM " + table + " LIMIT 1")
        .replaceFirst("/[^/]*$", "");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT h2o, transform(array(1), x -> $)[0] FROM wage",
        "SELECT h2o, IF(rand() < 2, $, NULL) FROM wage",
        "SELECT h2o, IF(input_file_name() <> '', $, NULL), $ FROM wage WHERE id > 3",
        "SELECT count(*), 1500 FROM wage JOIN (SELECT id i, h2o h FROM plain) ON id = i AND $ - h = 0"
      })
  void elsewhereACallGoesRowByRow(String pattern) {
    Wage.assertAgree(host, query(pattern));
  }

  /** Within a lambda, a call goes row by row. */
  @ParameterizedTest
  @ValueSource(strings = {"predict", "try", "problem", "outputs", "explain", "leaves"})
  void eachFunctionGivesTheSameInABatchAsAlone(String name) {
    String options =
        name.matches("try|problem")
            ? ""
            : name.equals("predict") ? "unseen=missing" : "unseen=null&trees=3";
    String call = "scoredata_" + name + "('wage.zip?" + options + "', " + Wage.COLUMNS + ")";
    List<String> alone =
        host.column("SELECT transform(array(1), x -> " + call + ")[0] FROM flawed");
    assertTakesBatches("SELECT " + call + " FROM flawed");
    assertEquals(alone, host.column("SELECT " + call + " FROM flawed"));
    assertEquals(
        IntStream.range(0, alone.size())
            .mapToObj(it -> it % 3 == 0 ? alone.get(it) : null)
            .collect(toList()),
        host.column("SELECT IF(id % 3 = 1, " + call + ", NULL) FROM flawed"));
  }

  @Test
  void aScoreThatIsSelectedAndFilteredIsComputedOnce() {
    String query =
        query("SELECT s, h2o FROM (SELECT $ s, * FROM wage) WHERE id > 100 AND s > 10 AND s < 11");
    Wage.assertAgree(host, query);
    assertEquals(1400, host.frames().metrics(query).get("scoredRows"));
  }

  @Test
  void theMetricsCountFlawedRows() {
    Map<String, Long> metrics =
        host.frames().metrics("SELECT scoredata('wage.zip?unseen=null', *) FROM flawed");
    assertEquals(
        "{invalidRows=0, nullResultRows=15, scoredRows=1500, unseenRows=15}", metrics.toString());
  }

  @Test
  void aRowFailsOnlyIfItsResultIsUsed() {
    assertMentions(
        host.failure(query("SELECT $ FROM flawed")), "scoredata: feature 'COW'", "'new 100'");
    assertMentions(
        host.failure(query("SELECT id FROM flawed WHERE id > 150 AND # > 0")), "'new 200'");
    assertMentions(host.failure(query("SELECT sum(IF(id > 250, $, 0)) FROM flawed")), "'new 300'");
    for (String pattern :
        asList(
            "SELECT h2o, CASE WHEN id % 100 > 0 THEN $ ELSE h2o END FROM flawed",
            "SELECT h2o, nvl(IF(id % 100 = 0, h2o, NULL), #) FROM flawed",
            "SELECT true, id % 100 = 0 OR $ = h2o FROM flawed",
            "SELECT h2o, $ FROM flawed WHERE scoredata_problem('wage.zip', *) IS NULL AND $ > 0",
            "SELECT 1485, count($) FILTER (WHERE id % 100 > 0) FROM flawed",
            "SELECT h2o, $, # FROM flawed LIMIT 99")) {
      Wage.assertAgree(host, query(pattern));
    }
  }

  @Test
  void norIsAnArgumentComputedForARowThatIsNotUsed() {
    String call =
        "scoredata('wage.zip', "
            + Wage.with("AGEP", "IF(id = 7, raise_error('seven'), AGEP)")
            + ")";
    assertTakesBatches("SELECT IF(id <> 7, " + call + ", h2o) FROM wage");
    Wage.assertAgree(host, "SELECT h2o, IF(id <> 7, " + call + ", h2o) FROM wage");
    Wage.assertAgree(host, "SELECT h2o, " + call + " FROM wage LIMIT 6");
    assertMentions(host.failure("SELECT " + call + " FROM wage LIMIT 7"), "seven");
  }

  @Test
  void onlyTheFeaturesAreReadAndASpareColumnMayHaveAnyType() {
    host.execute(
        "CREATE TABLE spare USING parquet AS SELECT *, TIMESTAMP_NTZ'2020-01-01 00:00:00' ntz, INTERVAL 1 DAY span, map(1, array(X'00')) nested FROM wage");
    for (String star : asList("*", "struct(*)")) {
      String query = "SELECT h2o, scoredata('wage.zip', " + star + ") FROM spare";
      Wage.assertAgree(host, query);
      String read =
          host.value("EXPLAIN FORMATTED " + query)
              .replaceFirst("(?s).*ReadSchema: ([^\n]*).*", "$1");
      assertTrue(read.contains("AGEP") && !read.matches(".*(id|ntz|span|nested):.*"), read);
    }
    assertEquals(
        1400, host.rows("SELECT *, scoredata('wage.zip', *) FROM spare WHERE id > 100").size());
  }

  @LongRun
  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "json"})
  void columnsOfEveryTypeWithGapsGiveWhatSingleRowsDo(String format) {
    Iterator<String> types =
        asList(
                "TINYINT",
                "INT",
                "SMALLINT",
                "CHAR(8)",
                "BIGINT",
                "VARCHAR(9)",
                "DECIMAL(5,2)",
                "FLOAT",
                "STRING",
                "DOUBLE",
                "DECIMAL(30,12)",
                "DECIMAL(18,9)")
            .iterator();
    String columns =
        Wage.arguments(
            it ->
                "CAST(IF(hash(id, '"
                    + it
                    + "') % 9 = 0, NULL, "
                    + it
                    + ") AS "
                    + types.next()
                    + ") "
                    + it);
    host.execute(
        "CREATE TABLE typed_"
            + format
            + " USING "
            + format
            + " AS SELECT "
            + columns
            + " FROM wage");
    String query = query("SELECT transform(array(1), x -> $)[0], $ FROM typed_" + format);
    Wage.assertAgree(host, query);
    host.execute("CACHE TABLE typed_" + format);
    Wage.assertAgree(host, query);
  }

  @Test
  void aStreamIsScored() {
    List<Double> scores = host.doubles(it -> it.stream("wage", "scoredata('wage.zip', *) - h2o"));
    assertEquals(Collections.nCopies(1500, 0.0), scores);
    assertEquals(
        singletonList(1500.0),
        host.doubles(it -> it.stream("wage", "scoredata_audit('wage.zip', *).scored_rows")));
  }

  @Test
  void aggregatesTakeScoresAndGroups() {
    Wage.assertAgree(
        host,
        query(
            "SELECT count(*), scoredata_audit('wage.zip', *).row_count, scoredata_metrics(h2o, $).rows, scoredata_compare('wage.zip', 'wage.zip?trees=3', *).rows FROM wage GROUP BY id % 200"));
    assertEquals("0.0", host.value(query("SELECT scoredata_metrics(h2o, $).rmse FROM wage")));
    assertNull(host.value("SELECT scoredata_audit('wage.zip', *) FROM wage WHERE id < 0"));
  }
}
