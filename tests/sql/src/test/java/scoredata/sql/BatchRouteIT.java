package scoredata.sql;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static scoredata.sql.Checks.assertMentions;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With the hook, a vectorized task hands each function whole batches. */
class BatchRouteIT extends SqlTest {
  private static final String LIST = "scoredata('wage.zip', " + Wage.COLUMNS + ")";

  /** The table has two batches, of which the second is not full. */
  @BeforeAll
  void load() {
    assume(Capability.HIVE);
    assumeFalse(isHive2());
    registerFunctions();
    host.addFile(Wage.MOJO);
    Wage.createTable(host, "plain", 1500);
    host.execute(
        "CREATE TABLE wage STORED AS ORC AS SELECT *, "
            + Wage.namedStruct(name -> name)
            + " AS packed FROM plain");
  }

  @BeforeEach
  void vectorize() {
    host.use(modes().stream().filter(Mode::isVectorized).findFirst().get());
  }

  private static void assertTakesBatches(String query) {
    String plan = host.column("EXPLAIN VECTORIZATION EXPRESSION " + query).toString();
    assertMentions(plan, "ScoreDataBatches(");
    assertFalse(plan.contains("VectorUDFAdaptor(scoredata"), plan);
  }

  /** In each query, $ is a plain list, and # a struct with a computed field. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT h2o, $, #, scoredata('wage.zip', *), scoredata('wage.zip', packed) FROM wage",
        "SELECT count(*), count(IF($ = h2o, 1, NULL)) FROM wage WHERE id % 3 = 0 AND # > 10",
        "SELECT h2o, CASE WHEN SEX = '1' THEN $ WHEN id % 5 > 0 THEN # ELSE h2o END FROM wage",
        "SELECT max(h2o), max($), max(#) FROM wage GROUP BY COW"
      })
  void theRouteIsTakenAndGivesH2osBits(String pattern) {
    String struct = Wage.namedStruct(it -> it.equals("AGEP") ? "AGEP * 2 - AGEP" : it);
    String query = pattern.replace("$", LIST).replace("#", "scoredata('wage.zip', " + struct + ")");
    assertTakesBatches(query);
    Wage.assertAgree(host, query);
  }

  /** The two branches of the CASE fill their vectors for some rows each. */
  @ParameterizedTest
  @ValueSource(strings = {"predict", "try", "problem", "outputs", "explain", "leaves"})
  void eachFunctionGivesTheSameInABatchAsAlone(String name) {
    String options =
        name.matches("try|problem")
            ? ""
            : name.equals("predict") ? "unseen=missing" : "unseen=null";
    String flawed = Wage.with("COW", "IF(id % 100 = 0, concat('new ', id), COW)");
    String call = "scoredata_" + name + "('wage.zip?trees=3&" + options + "', " + flawed + ")";
    String query =
        String.format(
            "SELECT %s, CASE WHEN id %% 3 = 0 THEN %<s ELSE %s END FROM wage WHERE id %% 7 > 0",
            call, call.replace("trees=3", "trees=2"));
    assertTakesBatches("SELECT " + call + " FROM wage");
    List<List<String>> inBatches = host.rows(query);
    List<String> whole = host.column("SELECT " + call + " FROM wage WHERE id % 7 > 0");
    host.use(Mode.FETCH);
    assertEquals(host.rows(query), inBatches);
    assertEquals(Checks.column(inBatches, 0), whole);
  }

  @Test
  void soDoAnArrayAndAMap() {
    String array = "array(" + Wage.arguments(it -> "CAST(" + it + " AS STRING)") + ")";
    String map = "map(" + Wage.arguments(it -> "'" + it + "', CAST(" + it + " AS STRING)") + ")";
    host.execute(
        "CREATE TABLE nested STORED AS ORC AS SELECT id, h2o, "
            + array
            + " a, "
            + map
            + " m FROM plain");
    String query =
        "SELECT h2o, scoredata('wage.zip', a), scoredata('wage.zip', m) FROM nested WHERE id % 7 > 0";
    assertTakesBatches(query);
    Wage.assertAgree(host, query);
  }

  /** Hive's serializer keeps each class of the first connection that sent it in a plan. */
  @Test
  void soItIsByAFunctionWhoseClassAnotherConnectionLoaded() {
    Wage.assertAgree(host, "SELECT h2o, " + LIST + " FROM wage");
    reconnect();
    registerFunctions();
    host.addFile(Wage.MOJO);
    host.execute("CREATE TEMPORARY FUNCTION later AS 'ai.h2o.hive.udf.ScoreDataUDF'");
    vectorize();
    String query = "SELECT h2o, " + LIST + ", " + LIST.replace("scoredata", "later") + " FROM wage";
    assertTakesBatches(query);
    Wage.assertAgree(host, query);
  }

  @Test
  void soItIsByAnInsert() {
    host.execute("CREATE TABLE scored (h2o DOUBLE, s DOUBLE) STORED AS ORC");
    String insert = "INSERT INTO scored SELECT h2o, " + LIST + " FROM wage WHERE " + LIST + " > 0";
    assertTakesBatches(insert);
    host.execute(insert);
    assertEquals(1500, host.rows("SELECT s FROM scored").size());
    Wage.assertAgree(host, "SELECT h2o, s FROM scored");
  }

  @Test
  void flawedRowsAreNamedOrCounted() {
    String arguments = Wage.with("COW", "IF(id % 100 = 0, concat('new ', id), COW)");
    String query = "SELECT scoredata('wage.zip?unseen=%s', %s) FROM wage WHERE id > 250";
    assertMentions(host.failure(String.format(query, "error", arguments)), "'COW'", "'new 300'");
    List<String> scores = host.column(String.format(query, "null", arguments));
    if (host.has(Capability.COUNTERS)) {
      assertEquals(13, host.counter("scoredata", "UNSEEN_ROWS"));
      assertEquals(13, host.counter("scoredata", "NULL_RESULT_ROWS"));
    }
    List<String> all = host.column("SELECT h2o FROM wage");
    assertEquals(
        IntStream.rangeClosed(251, 1500)
            .mapToObj(id -> id % 100 == 0 ? null : all.get(id - 1))
            .collect(toList()),
        scores);
  }

  @Test
  void aBatchPastTheLimitOfTextGoesRowByRow() {
    String arguments = Wage.with("COW", "concat(COW, space(70000))");
    Wage.assertAgree(
        host, "SELECT h2o, scoredata('wage.zip?match=loose', " + arguments + ") FROM wage");
  }
}
