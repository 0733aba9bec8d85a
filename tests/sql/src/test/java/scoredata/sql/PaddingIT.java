package scoredata.sql;

import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static scoredata.sql.Checks.assertMentions;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A CHAR's value is its level or an error, and never an unknown level. No STRING is taken for one.
 */
class PaddingIT extends SqlTest {
  private static final String MODEL = "'plan.zip?unseen=missing'";
  private static final String CALL = "scoredata(" + MODEL + ", ";

  private final Case model = Case.fixture("h2o_gbm_stump_level_mojo");
  private final List<Double> unknown = singletonList(model.scoreOf("never seen"));
  private final List<Double> known = singletonList(model.scoreOf("basic"));

  @BeforeAll
  void load() {
    assertNotEquals(unknown, known);
    registerFunctions();
    host.addFile(model.modelFile(), "plan.zip");
    host.script(
        "CREATE TABLE t (plan CHAR(8), spaced STRING) STORED AS ORC;"
            + "INSERT INTO t VALUES ('basic', 'basic ');"
            + "CREATE VIEW v AS SELECT plan AS tier FROM t");
    host.table("strings", "plan STRING", "basic ");
  }

  private static String query(String pattern) {
    return pattern.replace("$", CALL);
  }

  /** The filter makes Hive pass its constant, padded, in the column's place. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT $plan) FROM t WHERE plan = 'basic'",
        "WITH w AS (SELECT * FROM t) SELECT $w.plan) FROM w WHERE plan = 'basic'",
        "SELECT $named_struct('plan', tier)) FROM v WHERE tier = 'basic'",
        "SELECT $x) FROM (SELECT CASE WHEN spaced > '' THEN plan END x FROM t WHERE plan = 'basic') s"
      })
  void aCharColumnIsItsLevel(String pattern) {
    assertEquals(known, host.doubles(query(pattern)));
  }

  @Test
  void soItIsBehindAStar() {
    String star = host.has(Capability.SPARK) ? "struct(*)" : "*";
    assertEquals(known, host.doubles(query("SELECT $" + star + ") FROM t WHERE plan = 'basic'")));
  }

  @Test
  void soItIsToAnAggregate() {
    String audit = "SELECT scoredata_audit(" + MODEL + ", plan).features[0].unseen FROM t";
    assertEquals("0", host.value(audit + " WHERE plan = 'basic'"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT $IF(plan = 'basic', spaced, plan)) FROM t",
        "SELECT $plan) FROM (SELECT spaced AS plan FROM t) s"
      })
  void aStringThatIsMixedUpWithACharIsNotTakenForOne(String pattern) {
    assertMentions(host.failure(query(pattern)), "'basic '", "rtrim(column)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT $spaced) FROM t",
        "SELECT $'basic ') FROM t",
        "SELECT $array(spaced)) FROM t",
        "SELECT $plan) FROM strings"
      })
  void anyOtherIsAsItIsInHiveAndDoubtedInSpark(String pattern) {
    if (host.has(Capability.HIVE)) {
      assertEquals(unknown, host.doubles(query(pattern)));
    } else {
      assertMentions(host.failure(query(pattern)), "'basic '", "rtrim(column)");
    }
  }

  @Test
  void aCharIsItsLevelWithoutHivesCostBasedOptimizer() {
    assume(Capability.HIVE);
    host.execute("SET hive.cbo.enable=false");
    try {
      assertEquals(known, host.doubles(query("SELECT $plan) FROM t WHERE plan = 'basic'")));
    } finally {
      host.execute("SET hive.cbo.enable=true");
    }
  }

  @Test
  void aDataFramesCharIsItsLevelOrAnError() {
    assume(Capability.SPARK);
    assertEquals(known, host.doubles(it -> it.select("t", "scoredata('plan.zip', struct(*))")));
    assertMentions(host.failure(it -> it.select("t", CALL + "struct(*))")), "rtrim(column)");
    assertEquals(known, host.doubles(it -> it.select("t", CALL + "rtrim(plan))")));
  }
}
