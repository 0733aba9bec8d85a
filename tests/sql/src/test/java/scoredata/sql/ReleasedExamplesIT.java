package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static scoredata.sql.Checks.assertClose;
import static scoredata.sql.Checks.assertMentions;
import static scoredata.sql.Checks.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import scoredata.launcher.Script;

/**
 * The SQL examples of the last release's pages, with real files for their names and real columns
 * for their dots. {@link ReferenceIT} has those of its reference, and test_released.py the
 * tutorial's.
 */
class ReleasedExamplesIT extends SqlTest {
  private static final Pattern SQL = Pattern.compile("```sql\n([^`]*)```");
  private static final Pattern FILE = Pattern.compile("(?<=JAR |FILE )('?)([^;']+)\\1");

  private final Case pipeline = Case.fixture("sk110_churn");
  private final Path folder = Scratch.folder();
  private List<Double> wages;

  @BeforeAll
  void load() throws IOException {
    Wage.createTable(host, "adult_data_set", 20);
    wages = host.doubles("SELECT h2o FROM adult_data_set");
    Files.copy(Repository.jar(), folder.resolve("scoredata-1.jar"));
    Files.copy(Repository.jar(), folder.resolve("scoredata.jar"));
    Files.copy(Wage.MOJO, folder.resolve("wage.zip"));
    Files.copy(pipeline.modelFile(), folder.resolve("churn.pkl"));
  }

  @BeforeEach
  void startWithNothingAdded() {
    reconnectWithoutJar();
  }

  private void register(String... files) {
    host.addJar(Repository.jar());
    registerFunctions();
    asList(files).forEach(it -> host.addFile(folder.resolve(it)));
  }

  /** The statements of a page's block. Their comments say how Spark writes a star. */
  private List<String> example(String page, int position) throws IOException {
    String all = new String(Files.readAllBytes(ReleasedIT.file("examples.txt")), UTF_8);
    Matcher block = SQL.matcher(("\n" + all).split("\n== " + page + "\n")[1].split("\n== ")[0]);
    IntStream.rangeClosed(0, position).forEach(it -> block.find());
    StringBuffer sql = new StringBuffer();
    Matcher file = FILE.matcher(block.group(1));
    while (file.find()) {
      Path local = folder.resolve(file.group(2).replaceFirst(".*/", ""));
      file.appendReplacement(sql, "$1" + Matcher.quoteReplacement(host.uri(local)) + "$1");
    }
    String text = file.appendTail(sql).toString();
    return Script.split(host.has(Capability.SPARK) ? text.replace(", *)", ", struct(*))") : text)
        .stream()
        .map(it -> it.sql)
        .collect(toList());
  }

  /** The rows of the last statement. */
  private static List<List<String>> run(List<String> statements) {
    return host.script(String.join(";\n", statements));
  }

  private static List<Double> scores(List<String> statements) {
    List<List<String>> rows = run(statements);
    return Checks.numbers(Checks.column(rows, rows.get(0).size() - 1));
  }

  /** Makes a view of a fixture's rows, with a spare column id. */
  private static void createCustomers(Case model) {
    model.createTable(host);
    host.execute("CREATE OR REPLACE VIEW customers AS SELECT 1 AS id, t.* FROM " + model + " t");
  }

  @Test
  void theReadmeScoresAPipeline() throws IOException {
    createCustomers(pipeline);
    List<String> statements = new ArrayList<>(example("README.md", 0));
    assertEquals(6, statements.size());
    // The fourth and fifth are for Hive, and the last is for Spark.
    (host.has(Capability.SPARK) ? statements.subList(3, 5) : statements.subList(5, 6)).clear();
    assertClose(pipeline.expected("score"), scores(statements), pipeline.tolerance());
    host.execute("DROP TEMPORARY FUNCTION scoredata");
    registerFunctions();
    assertClose(pipeline.expected("score"), scores(example("docs/pipelines.md", 0)), 1e-12);
  }

  @Test
  void itsDetailsComeWithTheirPages() throws IOException {
    register("wage.zip");
    List<String> queries = example("README.md", 1);
    assertEquals(wages.get(0), json(host.column(queries.get(0)).get(0)).get("score").asDouble());
    assertEquals(4, json(host.column(queries.get(1)).get(0)).size());
    assertEquals("[]", host.value(queries.get(2)));

    String rest = Wage.COLUMNS.substring(Wage.COLUMNS.indexOf("MAR"));
    List<List<String>> reasons =
        host.rows(example("docs/explain.md", 0).get(0).replace("...", rest));
    assertEquals(4 * wages.size(), reasons.size());
    assertEquals(asList("1", "SCHL", "21"), reasons.get(0).subList(0, 3));

    Wage.createTable(host, "whole", 2000);
    String swapped = example("docs/audit.md", 0).get(0).replace("adult_data_set", "whole");
    assertMentions(
        host.value(swapped.replace("...", rest.replace("WKHP", "AGEP"))), "AGEP", "WKHP");
  }

  @LongRun
  @Test
  void itsWaysToInstallWork() throws IOException {
    String query = "SELECT %s('wage.zip', " + Wage.COLUMNS + ") FROM adult_data_set";
    run(example("docs/deployment.md", 0));
    assertEquals(wages, host.doubles(String.format(query, "scoredata")));
    reconnectWithoutJar();
    run(example("docs/deployment.md", 1));
    reconnectWithoutJar();
    assertEquals(wages, host.doubles(String.format(query, "wage")));
    host.execute("DROP FUNCTION wage");
  }

  @LongRun
  @Test
  void itsTransformWorks() throws IOException {
    assumeFalse(host.has(Capability.SEPARATE_TASKS) && host.has(Capability.HIVE));
    Files.copy(Repository.cli(), folder.resolve("scoredata"));
    assertEquals(wages, scores(example("docs/cli.md", 0)));
  }

  @LongRun
  @Test
  void itsArchiveOfASparkModelWorks() throws IOException {
    Case spark = Case.fixture("sparkml_gbt_one_hot");
    Path model = Files.createDirectory(folder.resolve("churn"));
    Programs.output("python3", "-m", "zipfile", "-e", spark.modelFile(), model);
    Programs.output("tar", "-C", folder, "-czf", folder.resolve("churn.tgz"), "churn");
    register();
    createCustomers(spark);
    assertClose(spark.expected("score"), scores(example("docs/formats.md", 0)), spark.tolerance());
  }

  @LongRun
  @Test
  void itsLevelsFileWorks() throws IOException {
    Case plans = Case.fixture("xgb17_categories");
    Files.copy(plans.modelFile(), folder.resolve("model.json"));
    Files.copy(ReleasedIT.file("levels.json"), folder.resolve("levels.json"));
    register("model.json");
    createCustomers(plans);
    List<String> statements = example("docs/formats.md", 1);
    // This model has two more features, and only its later rows have unknown levels.
    statements.set(1, statements.get(1).replace("age, plan", plans.columns()) + " LIMIT 2");
    assertClose(plans.expected("score").subList(0, 2), scores(statements), plans.tolerance());
  }

  @LongRun
  @Test
  void itsComparisonAndMetricsWork() throws IOException {
    register();
    JsonNode expected = MonitoringIT.loadTrips();
    host.execute(
        "CREATE TABLE scored AS SELECT 'all' AS origin, late, scoredata('late.txt', "
            + MonitoringIT.FEATURES
            + ") AS score FROM trips");
    List<String> queries = example("docs/compare.md", 0);
    assertEquals(
        expected.at("/late_changes/labels_changed").asLong(),
        json(host.value(queries.get(0))).get("labels_changed").asLong());
    assertEquals(expected.at("/late/auc").asDouble(), scores(queries.subList(1, 2)).get(0), 1e-3);
  }
}
