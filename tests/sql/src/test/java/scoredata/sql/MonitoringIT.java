package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static scoredata.sql.Checks.assertMentions;
import static scoredata.sql.Checks.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The functions scoredata_metrics, scoredata_compare and scoredata_problem. */
class MonitoringIT extends SqlTest {
  private static final Path TRIPS = Repository.path("tests/samples/trips");
  static final String FEATURES = "distance, `load`, heat, rain, wind, carrier, origin";

  private JsonNode expected;
  private String star;

  @BeforeAll
  void load() throws Exception {
    registerFunctions();
    expected = loadTrips();
    star = host.has(Capability.SPARK) ? "struct(*)" : "*";
  }

  /** Adds two models, makes the table trips, and returns the trainer's figures for them. */
  static JsonNode loadTrips() throws IOException {
    host.addFile(TRIPS.resolve("late.txt"));
    host.addFile(TRIPS.resolve("late_new.txt"));
    try (InputStream in = new GZIPInputStream(Files.newInputStream(TRIPS.resolve("days.tsv.gz")))) {
      host.table(
          "trips",
          "`day` INT, distance DOUBLE, `load` INT, heat DOUBLE, rain DOUBLE, wind DOUBLE,"
              + " carrier STRING, origin STRING, delay DOUBLE, late INT, grade INT",
          new BufferedReader(new InputStreamReader(in, UTF_8)).lines().skip(1).collect(toList()));
    }
    return json(read(TRIPS.resolve("expected.json")));
  }

  @Test
  void metricsAreScikitLearnsInEachGroup() {
    List<List<String>> rows =
        host.rows(
            "SELECT part, scoredata_metrics(late, score), scoredata_metrics(late = 1, score, w)"
                + " FROM (SELECT late, `load` AS w, scoredata('late.txt', "
                + FEATURES
                + ") AS score, `day` FROM trips) t"
                + " LATERAL VIEW explode(array(1, 2)) parts AS part"
                + " WHERE part = 1 OR `day` = 170 GROUP BY part ORDER BY part");
    assertCovers(expected.get("late"), json(rows.get(0).get(1)));
    assertCovers(expected.get("late_by_load"), json(rows.get(0).get(2)));
    assertEquals(300, json(rows.get(1).get(1)).get("rows").asInt());
  }

  @Test
  void theComparisonIsLightGbmsOwn() {
    String call = "scoredata_compare('late.txt', 'late_new.txt', " + star + ")";
    JsonNode report = json(host.value("SELECT " + call + " FROM trips"));
    JsonNode changes = expected.get("late_changes");
    for (String field : asList("rows", "labels_changed", "mean_change", "max_abs_change")) {
      assertCovers(changes.get(field), report.get(field));
    }
    assertCovers(changes.get("features"), report.get("features"));
    assertCovers(changes.get("mover"), report.at("/movers/0"));
    assertMentions(report.get("findings").toString(), "also needs 'day'");
  }

  @Test
  void theManualsQueriesGiveScikitLearnsMeasuresUnderEachThreshold() throws Exception {
    JsonNode wanted = json(read(TRIPS.resolve("measures.json")));
    Matcher blocks =
        Pattern.compile("```sql\n(.*?);\n```", Pattern.DOTALL)
            .matcher(read(Repository.path("docs/compare.md")));
    List<List<List<String>>> results = new ArrayList<>();
    while (blocks.find()) {
      results.add(host.rows(blocks.group(1).replace(", *)", ", " + star + ")")));
    }
    assertEquals(3, results.size());
    assertEquals(6, results.get(0).size());
    assertEquals(wanted.get("labels_changed").asText(), results.get(1).get(0).get(0));
    List<String> paths =
        asList("/old/auc", "/new/auc", "/change/auc", "/old/accuracy", "/new/accuracy");
    for (int i = 0; i < paths.size(); i++) {
      assertCovers(wanted.get("plain").at(paths.get(i)), json(results.get(2).get(0).get(i)));
    }
  }

  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }

  @Test
  void aProblemIsTheMessageOfTheFailure() {
    String arguments = "('late.txt', " + FEATURES.replace("origin", "'new'") + ")";
    List<String> problems =
        host.rows(
                "SELECT scoredata_problem"
                    + arguments
                    + ", scoredata_problem('late.txt', array(heat, rain)),"
                    + " scoredata_problem('late.txt', "
                    + star
                    + ") FROM trips LIMIT 1")
            .get(0);
    assertMentions(problems.get(0), "'origin'", "'new'");
    assertMentions(host.failure("SELECT scoredata" + arguments + " FROM trips"), problems.get(0));
    assertEquals("the model takes 7 values, but the ARRAY has 2", problems.get(1));
    assertNull(problems.get(2));
  }

  @Test
  void rowsWithoutAProblemCanBeScored() {
    String arguments =
        "('late.txt', " + FEATURES.replace("origin", "IF(`day` = 170, 'new', origin)") + ")";
    String query = "SELECT count(scoredata%1$s) FROM trips WHERE scoredata_problem%1$s IS NULL";
    assertEquals("8700", host.value(String.format(query, arguments)));
  }

  @Test
  void wrongArgumentsAreRefusedAtPlanning() {
    assertMentions(
        host.failure("SELECT scoredata_metrics(late) FROM trips"), "a label, a score", "(int)");
    assertMentions(
        host.failure("SELECT scoredata_compare('late.txt', " + FEATURES + ") FROM trips"),
        "constants that name the models");
  }

  /** Checks that {@code actual} holds all that {@code wanted} does, with numbers that are close. */
  private static void assertCovers(JsonNode wanted, JsonNode actual) {
    if (wanted.isObject()) {
      wanted.fieldNames().forEachRemaining(it -> assertCovers(wanted.get(it), actual.path(it)));
    } else if (wanted.isArray()) {
      assertEquals(wanted.size(), actual.size());
      for (int i = 0; i < wanted.size(); i++) {
        assertCovers(wanted.get(i), actual.get(i));
      }
    } else if (wanted.isNumber()) {
      assertTrue(actual.isNumber(), () -> actual + " is not " + wanted);
      assertEquals(wanted.asDouble(), actual.asDouble(), 1e-9);
    } else {
      assertEquals(wanted, actual);
    }
  }
}
