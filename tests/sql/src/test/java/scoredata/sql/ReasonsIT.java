package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static scoredata.sql.Checks.assertMentions;
import static scoredata.sql.Checks.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A logistic regression's reasons are shap's, and the examples of docs/explain.md run. */
class ReasonsIT extends SqlTest {
  private static final Path FOLDER = Repository.path("tests/samples/reasons");
  private static final Pattern EXAMPLE =
      Pattern.compile("```sql\n([^`]*)```\n```text\n([^`]*)\n```");
  private static final String FEATURES = "age, income, debt, years, home";
  private static final String[] FILES = {"loans.pkl", "baseline.json", "reasons.json"};
  private static final int ROWS = 12;

  private JsonNode expected;

  @BeforeAll
  void load() throws Exception {
    registerFunctions();
    for (String name : FILES) {
      host.addFile(FOLDER.resolve(name));
    }
    host.table(
        "applicants",
        "id INT, age INT, income DOUBLE, debt DOUBLE, years DOUBLE, home STRING, balance DOUBLE,"
            + " region STRING, branch STRING",
        Files.readAllLines(FOLDER.resolve("training.tsv"), UTF_8).subList(1, ROWS + 1));
    for (JsonNode sample : json(read(FOLDER.resolve("expected.json")))) {
      if (sample.get("model").asText().equals("loans.pkl")) {
        expected = sample;
      }
    }
  }

  private static String read(Path file) throws Exception {
    return new String(Files.readAllBytes(file), UTF_8);
  }

  @EveryMode
  void reasonsAreShapsAndPreparedColumnsScikitLearns(Mode mode) {
    host.use(mode);
    List<List<String>> rows =
        host.rows(
            String.format(
                "SELECT scoredata_explain('loans.pkl?baseline=baseline.json&groups=reasons.json',"
                    + " %1$s), scoredata_prepared('loans.pkl', %1$s) FROM applicants",
                FEATURES));
    assertEquals(ROWS, rows.size());
    JsonNode groups = json(Host.unchecked(() -> read(FOLDER.resolve("reasons.json"))));
    for (int row = 0; row < ROWS; row++) {
      JsonNode reasons = json(rows.get(row).get(0));
      assertEquals(5, reasons.size());
      for (JsonNode reason : reasons) {
        String name = reason.get("feature").asText();
        double sum = 0;
        for (JsonNode column : groups.has(name) ? groups.get(name) : json("[\"" + name + "\"]")) {
          sum += expected.get("reasons").get(column.asText()).get(row).asDouble();
        }
        assertEquals(sum, reason.get("contribution").asDouble(), 1e-9, name);
      }
      JsonNode prepared = json(rows.get(row).get(1));
      assertEquals(expected.get("prepared").size(), prepared.size());
      for (String name : (Iterable<String>) expected.get("prepared")::fieldNames) {
        double theirs = expected.get("prepared").get(name).get(row).asDouble();
        assertEquals(theirs, prepared.get(name).asDouble(), 1e-12, name);
      }
    }
  }

  @Test
  void aModelWithoutMeansFailsWithTheRemedy() {
    assertMentions(
        host.failure("SELECT scoredata_explain('loans.pkl', " + FEATURES + ") FROM applicants"),
        "no mean for home",
        "baseline=FILE");
  }

  @Test
  void thePagesExamplesPrintWhatItShows() throws Exception {
    String page = read(Repository.path("docs/explain.md"));
    assertTrue(page.contains(read(FOLDER.resolve("reasons.json"))), "the page's groups file");
    int count = 0;
    for (Matcher found = EXAMPLE.matcher(page); found.find(); count++) {
      String script = found.group(1);
      for (String name : FILES) {
        script = script.replace("hdfs:///models/" + name, host.uri(FOLDER.resolve(name)));
      }
      String printed =
          host.script(script).stream()
              .map(row -> row.stream().map(it -> it == null ? "NULL" : it))
              .map(fields -> fields.collect(Collectors.joining("\t")))
              .collect(Collectors.joining("\n"));
      assertEquals(found.group(2), printed, script);
    }
    assertEquals(page.split("```sql").length - 1, count, "examples with their output");
  }
}
