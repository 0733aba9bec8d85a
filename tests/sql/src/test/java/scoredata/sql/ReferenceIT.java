package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Each example of docs/sql.md, today's and each release's, prints what is shown below it. */
class ReferenceIT extends SqlTest {
  private static final Pattern EXAMPLE =
      Pattern.compile("```sql\n([^`]*)```\n```text\n([^`]*)\n```");

  @TestFactory
  Collection<DynamicTest> examples() throws Exception {
    registerFunctions();
    Wage.createTable(host, "adult_data_set", 2000);
    host.addFile(Case.fixture("h2o_gbm_bernoulli_mojo").modelFile(), "churn.zip");
    host.addFile(Case.fixture("xgb_quantiles").modelFile(), "range.json");
    Map<String, DynamicTest> examples = new LinkedHashMap<>();
    for (Path file :
        asList(
            Repository.path("docs/sql.md"),
            ReleasedIT.file("reference.txt"),
            ReleasedIT.file("cefca6c/reference.txt"))) {
      String page = new String(Files.readAllBytes(file), UTF_8);
      int count = 0;
      for (Matcher found = EXAMPLE.matcher(page); found.find(); count++) {
        String sql = found.group(1);
        String shown = found.group(2);
        examples.put(found.group(), dynamicTest(sql, () -> assertEquals(shown, output(sql), sql)));
      }
      assertEquals(page.split("```sql").length - 1, count, "examples with their output");
    }
    return examples.values();
  }

  private static String output(String sql) {
    if (sql.startsWith("-- ")) {
      assume(sql.startsWith("-- Spark") ? Capability.SPARK : Capability.HIVE);
    }
    String script = sql.replace("hive-scripts/demo/wage.zip", host.uri(Wage.MOJO));
    return host.script(script).stream()
        .map(
            row -> row.stream().map(field -> field == null ? "NULL" : field).collect(joining("\t")))
        .collect(joining("\n"));
  }
}
