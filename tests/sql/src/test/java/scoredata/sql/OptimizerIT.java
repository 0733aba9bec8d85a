package scoredata.sql;

import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static scoredata.sql.Checks.assertClose;
import static scoredata.sql.Checks.assertMentions;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Where a host's planner would hand the function other values than the query means, it does not.
 */
class OptimizerIT extends SqlTest {
  private static final String COLUMNS = "age, plan, spend, store, visits, region";

  private final Case churn = Case.fixture("h2o_gbm_bernoulli_mojo");
  private final Case places = Case.fixture("cat_one_hot");

  /** Each table has its model's first row. */
  @BeforeAll
  void load() {
    registerFunctions();
    host.addJar(ModelJar.withDefault("churn.zip", churn.modelFile()));
    host.addFile(places.modelFile(), "places.json");
    host.addFile(Repository.cli());
    host.script(
        "CREATE TABLE t (age DECIMAL(5,1), plan CHAR(8), spend DECIMAL(10,2), store CHAR(6),"
            + " visits INT, region STRING) STORED AS ORC;"
            + "INSERT INTO t VALUES (74, 'plus', -17.26, 's38', 3, NULL);"
            + "CREATE TABLE c (path STRING, place CHAR(8)) STORED AS ORC;"
            + "INSERT INTO c VALUES ('/usr', 'Cork');");
  }

  /** The aggregate makes Hive run a task, which is vectorized unless it is told otherwise. */
  private static void assertFirstScore(Case model, String from, String... calls) {
    host.execute("SET hive.vectorized.execution.enabled=true");
    String query = "SELECT max(" + String.join("), max(", calls) + ") FROM " + from;
    for (Double score : Checks.numbers(host.rows(query).get(0))) {
      assertClose(model.expected("score").subList(0, 1), singletonList(score), 1e-12);
    }
  }

  @Test
  void aDecimalExpressionReplacesNoOtherArgument() {
    String largest = "CAST(greatest(age, spend * 2) AS DOUBLE)";
    assertFirstScore(churn, "t", "scoredata(" + COLUMNS.replace("spend", "spend * 1") + ")");
    assertFirstScore(churn, "t", "scoredata('churn.zip', " + COLUMNS.replace("age", largest) + ")");
  }

  @Test
  void aCharsPaddingIsNoPartOfItsLevel() {
    String calls = "scoredata(" + COLUMNS + ")";
    String lenient = "scoredata('?unseen=missing', " + COLUMNS + ")";
    assertFirstScore(churn, "t WHERE plan = 'plus' AND store = 's38'", calls, lenient);
    assertFirstScore(
        places,
        "c WHERE place = 'Cork'",
        "scoredata('places.json', path, place)",
        "scoredata('places.json', path, IF(path = '', NULL, place))",
        "scoredata('places.json', named_struct('path', path, 'place', place))");
  }

  @Test
  void sparkNeedsATimeWithoutAZoneLeftOutOfTheStruct() {
    assume(Capability.SPARK);
    String from = "(SELECT *, TIMESTAMP_NTZ '2020-01-01 10:00:00' AS seen FROM t)";
    assertMentions(host.failure("SELECT scoredata(struct(*)) FROM " + from), "TimestampNTZType");
    assertFirstScore(churn, from, "scoredata(struct(" + COLUMNS + "))");
  }

  @Test
  void transformNeverTakesPaddingForANewCategory() {
    String query =
        "SELECT TRANSFORM (path, place) USING 'scoredata transform places.json%s' AS s FROM c";
    String failure = Programs.failure(host, String.format(query, ""));
    if (!host.has(Capability.SEPARATE_TASKS)) {
      assertMentions(failure, "'Cork    '", "--match loose");
    }
    List<Double> scores = host.doubles(String.format(query, " --match loose"));
    assertClose(places.expected("score").subList(0, 1), scores, 1e-12);
  }

  @Test
  void aFilterAfterALateralViewHolds() {
    assume(Capability.HIVE);
    String query =
        "SELECT r.feature FROM t LATERAL VIEW inline(scoredata_explain(" + COLUMNS + ")) r WHERE ";
    String compared = "r.value = CAST(visits AS STRING)";
    assertEquals(singletonList("visits"), host.column(query + compared));
    assertFalse(host.column("SET hive.optimize.ppd").toString().contains("false"));
  }

  @LongRun
  @Test
  void aWindowTakesAScore() {
    host.execute("SET hive.vectorized.execution.enabled=true");
    String score = "scoredata('churn.zip', " + COLUMNS + ")";
    for (String function : new String[] {"avg(" + score + ")", "lag(" + score + ", 0)"}) {
      List<Double> found = host.doubles("SELECT " + function + " OVER (ORDER BY visits) FROM t");
      assertClose(churn.expected("score").subList(0, 1), found, 1e-12);
    }
  }

  @Test
  void aLongDecimalConstantKeepsItsValueOrIsRefused() {
    Case stump = Case.fixture("h2o_gbm_stump_number_mojo");
    String query = "SELECT max(scoredata('" + stump.addModel(host) + "?null=error', %s)) FROM t";
    String large = "100000000000000000000000";
    host.execute("SET hive.vectorized.execution.enabled=true");
    if (host.has(Capability.SPARK)) {
      assertMentions(host.failure(String.format(query, large)), "CAST(" + large + " AS DOUBLE)");
    } else {
      String beside = COLUMNS.replace("age", large);
      assertEquals(
          host.value("SELECT max(scoredata(" + COLUMNS.replace("age", "1e23") + ")) FROM t"),
          host.value("SELECT max(scoredata('?bind=position', " + beside + ")) FROM t"));
      assertEquals(stump.scoreOf("1e+30"), host.doubles(String.format(query, large)).get(0));
    }
  }
}
