package scoredata.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static scoredata.sql.Checks.assertMentions;
import static scoredata.sql.Checks.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The option threshold, over a model's own. */
class ThresholdIT extends SqlTest {
  private final Case churn = Case.fixture("h2o_gbm_platt_mojo");
  private String file;

  @BeforeAll
  void load() {
    registerFunctions();
    churn.createTable(host);
    file = churn.addModel(host);
  }

  private String call(String function, String model, String options) {
    return function + "('" + model + "?unseen=missing&" + options + "', " + churn.columns() + ")";
  }

  private String reaching(String column, double threshold) {
    long count = churn.expected(column).stream().filter(it -> it >= threshold).count();
    assertTrue(0 < count && count < churn.expected(column).size());
    return String.valueOf(count);
  }

  private static String countOf(String condition) {
    return "sum(IF(" + condition + ", 1, 0))";
  }

  @Test
  void everyFunctionCutsTheTrainersProbability() {
    host.addJar(ModelJar.named("packed.zip", churn.modelFile()));
    List<String> counts =
        host.rows(
                "SELECT "
                    + String.join(
                        ", ",
                        countOf(call("scoredata", file, "output=class&threshold=0.45") + " = 1"),
                        countOf(
                            call("scoredata_predict", file, "threshold=0.5") + ".label = 'yes'"),
                        countOf(
                            call("scoredata_try", file, "threshold=0.5&class=no")
                                + ".label = 'no'"),
                        countOf(
                            call(
                                    "scoredata_predict",
                                    "packed.zip",
                                    "output=calibrated&threshold=0.3")
                                + ".label = 'yes'"))
                    + " FROM "
                    + churn.name)
            .get(0);
    assertEquals(reaching("p1", 0.45), counts.get(0));
    assertEquals(reaching("p1", 0.5), counts.get(1));
    assertEquals(reaching("p0", 0.5), counts.get(2));
    assertEquals(reaching("calibrated_p1", 0.3), counts.get(3));
  }

  @Test
  void theDescriptionShowsTheOneInForce() {
    String tuned = Case.fixture("sk110_threshold_fixed").addModel(host);
    String query = "SELECT scoredata_info('%s'), scoredata_info('%s?threshold=0.6')";
    List<String> both = host.rows(String.format(query, tuned, file)).get(0);
    assertMentions(both.get(0), "\"threshold\":0.3,", "\"threshold_class\":\"leaves\"");
    JsonNode chosen = json(both.get(1));
    assertEquals(0.6, chosen.get("threshold").asDouble());
    assertEquals("option", chosen.get("threshold_from").asText());
  }

  @Test
  void aRegressionIsRefusedAtPlanning() {
    String model = Case.fixture("h2o_gbm_gaussian_mojo").addModel(host);
    assertMentions(
        host.failure("SELECT " + call("scoredata", model, "threshold=0.3") + " FROM " + churn.name),
        "the option threshold needs the probabilities of two classes");
  }
}
