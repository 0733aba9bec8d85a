package scoredata.sql;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static scoredata.sql.Checks.assertMentions;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Which guards keep a bad row from being scored, as docs/sql.md says. */
class GuardsIT extends SqlTest {
  private static final String SCORE = "scoredata('plan.zip', plan)";
  private static final String GUARD = "scoredata_problem('plan.zip', plan) IS NULL";
  private static final String GUARDED = "IF(" + GUARD + ", " + SCORE + ", NULL)";

  private final Case model = Case.fixture("h2o_gbm_stump_level_mojo");
  private final Double score = model.scoreOf("basic");

  @BeforeAll
  void load() {
    registerFunctions();
    host.addFile(model.modelFile(), "plan.zip");
    host.table("plain", "id INT, plan STRING, known DOUBLE", "1\tbasic\t\\N", "2\tpurple\t0.5");
    host.execute("CREATE TABLE t STORED AS ORC AS SELECT * FROM plain");
  }

  private static boolean isOldHive() {
    return host.has(Capability.HIVE)
        && System.getProperty("scoredata.host.version").matches("[23]\\..*");
  }

  @EveryMode
  void aConditionalKeepsABadRowFromTheScore(Mode mode) {
    host.use(mode);
    String scored = "SELECT id, " + GUARDED + " AS s FROM t";
    assertEquals(asList(score, null), host.doubles("SELECT " + GUARDED + " FROM t"));
    assertEquals(
        singletonList(score),
        host.doubles("SELECT s FROM (" + scored + ") x WHERE s BETWEEN -999 AND 999"));
  }

  @LongRun
  @EveryMode
  void soItDoesInAnyPlace(Mode mode) {
    host.use(mode);
    String byCase = "CASE WHEN plan <> 'purple' THEN " + SCORE + " END";
    for (String guarded : isOldHive() ? singletonList(GUARDED) : asList(GUARDED, byCase)) {
      for (String query :
          asList(
              "SELECT id FROM t WHERE $ BETWEEN -999 AND 999",
              "SELECT id FROM t WHERE $ > -999",
              "SELECT id FROM t WHERE $ IS NOT NULL",
              "SELECT p.id FROM plain p JOIN (SELECT id, $ s FROM t) x ON p.id = x.id WHERE s < 999",
              "SELECT count($ > -999) FROM t")) {
        assertEquals(singletonList("1"), host.column(query.replace("$", guarded)), query);
      }
    }
  }

  @LongRun
  @Test
  void aFetchTaskMayRunAScoreBeforeTheFilterBesideItButAVectorizedOneDoesNot() {
    assume(Capability.HIVE);
    assumeFalse(isOldHive());
    String query = "SELECT id FROM t WHERE " + GUARD + " AND " + SCORE + " BETWEEN -999 AND 999";
    assertMentions(host.failure(query), "'purple'");
    host.use(Mode.TEZ_VECTORIZED);
    assertEquals(singletonList("1"), host.column(query));
  }

  /** A vectorized task computes every operand, and then drops what the earlier ones settle. */
  @EveryMode
  void anOperandThatIsNotUsedFailsNothing(Mode mode) {
    assumeFalse(isOldHive() && mode.isVectorized());
    host.use(mode);
    // Spark computes equal calls of a Hive function once, before their guards, so there they
    // differ.
    String call = host.has(Capability.HIVE) ? SCORE : "scoredata('plan.zip?top=%d', plan)";
    String query =
        "SELECT plan <> 'purple' AND $ > -999, plan = 'purple' OR $ < -999, nvl(known, $) FROM t";
    assertEquals(
        asList(asList("true", "false", score.toString()), asList("false", "true", "0.5")),
        host.rows(String.format(query.replace("$", call), 1, 2, 3)));
    if (isLongRun()) {
      assertMentions(host.failure("SELECT id = 2 AND " + SCORE + " > -999 FROM t"), "'purple'");
    }
  }

  @EveryMode
  void tryGivesEachRowItsScoreOrItsProblem(Mode mode) {
    host.use(mode);
    List<List<String>> rows =
        host.rows(
            "SELECT r.score, r.problem, length(r.model) FROM (SELECT scoredata_try('plan.zip', plan) r FROM t) x");
    assertEquals(asList(score.toString(), null, "64"), rows.get(0));
    assertEquals(
        asList(null, host.value("SELECT scoredata_problem('plan.zip', 'purple')"), "64"),
        rows.get(1));
    assertMentions(rows.get(1).get(1), "'purple'");
  }

  @LongRun
  @Test
  void notEvenARowThatIsTooLargeMakesTryFail() {
    String call = "scoredata_try('plan.zip', IF(id = 1, plan, repeat(plan, 12000000))).problem";
    List<String> problems = host.column("SELECT " + call + " FROM t");
    assertEquals(asList(false, true), asList(problems.get(0) != null, problems.get(1) != null));
  }
}
