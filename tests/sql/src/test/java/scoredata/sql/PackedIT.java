package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static scoredata.sql.Checks.assertClose;
import static scoredata.sql.Checks.assertMentions;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Features that come in one ARRAY or MAP, and results that go in one. */
class PackedIT extends SqlTest {
  private static final String ARRAY = "array(age, income, balance, ratio)";
  private static final String MAP =
      "map('Ratio', ratio, 'spare', 1.0, 'age', age, 'income', income, 'balance', balance)";

  private final Case model = Case.fixture("xgb_squarederror");

  @BeforeAll
  void load() {
    registerFunctions();
    host.addFile(model.modelFile(), "packed.json");
    model.createTable(host);
    host.execute(
        String.format(
            "CREATE TABLE packed STORED AS ORC AS SELECT %s a, %s m FROM %s", ARRAY, MAP, model));
  }

  private void assertScores(String query) {
    List<List<String>> rows = host.rows(query);
    for (int call = 0; call < rows.get(0).size(); call++) {
      assertClose(model.expected("score"), Checks.numbers(Checks.column(rows, call)), 1e-5);
    }
  }

  @EveryMode
  void anArrayGoesByPositionAndAMapByName(Mode mode) {
    host.use(mode);
    assertScores("SELECT scoredata('packed.json', a), scoredata('packed.json', m) FROM packed");
  }

  @Test
  void anAbsentKeyIsMissingAndTheAuditCountsIt() {
    String query =
        "SELECT scoredata('packed.json', map('age', age)), scoredata('packed.json', age, NULL, NULL, NULL)";
    Wage.assertAgree(host, query + " FROM " + model);
    String audit = "SELECT scoredata_audit('packed.json', map('age', 1)).features[1].`nulls`";
    assertEquals(
        model.expected("score").size(), Integer.parseInt(host.value(audit + " FROM packed")));
  }

  @Test
  void whatDoesNotFitIsRefused() {
    String query = "SELECT scoredata('packed.json', %s) FROM packed";
    assertMentions(host.failure(String.format(query, "array(a[0])")), "takes 4 values", "has 1");
    assertMentions(host.failure(String.format(query, "map('age', a[0], 'AGE', a[1])")), "the key");
    assertMentions(host.failure(String.format(query, "array(a)")), "array<double>");
  }

  @Test
  void aMisspeltKeyIsRefusedUnlessItsFeatureIsThere() {
    String query = "SELECT scoredata('packed.json', %s) FROM " + model;
    String misspelt = MAP.replace("'income'", "'incmoe'");
    assertMentions(host.failure(String.format(query, misspelt)), "'income'", "'incmoe'");
    assertScores(String.format(query, MAP.replace("'spare'", "'incmoe'")));
  }

  @Test
  void aMapWithNoKnownKeyIsRefusedAndItsRowCanBeSetAside() {
    String call = "('packed.json', map('height', age)) FROM " + model + " LIMIT 1";
    assertMentions(host.failure("SELECT scoredata" + call), "no key of the MAP", "'height'");
    assertMentions(host.value("SELECT scoredata_problem" + call), "no key of the MAP");
  }

  /** A sparse vector leaves out its zeros, which only one of these models was trained to miss. */
  @ParameterizedTest
  @CsvSource({"sparse,xgb_squarederror", "dense,xgb_squarederror", "sparse,xgb_missing_zero"})
  void sparkMlsVectorsGoByPosition(String kind, String fixture) throws Exception {
    assumeTrue(modes().contains(Mode.SPARK));
    Case trained = Case.fixture(fixture);
    List<List<String>> table = trained.table("rows.tsv");
    List<String> lines = new ArrayList<>();
    for (List<String> row : table.subList(1, table.size())) {
      lines.add(
          IntStream.range(0, row.size())
              .filter(it -> kind.equals("dense") || !row.get(it).matches("-?0.0"))
              .mapToObj(it -> " " + (it + 1) + ":" + row.get(it).replace("\\N", "NaN"))
              .collect(joining("", "0", "")));
    }
    host.execute(
        String.format(
            "CREATE OR REPLACE TEMPORARY VIEW vectors USING libsvm"
                + " OPTIONS (path '%s', numFeatures '%d', vectorType '%s')",
            host.uri(Files.write(Scratch.folder().resolve("rows.txt"), lines)),
            table.get(0).size(),
            kind));
    assertEquals("vector", host.rows("DESCRIBE vectors").get(1).get(1));
    String call = "('" + trained.addModel(host) + "?" + trained.options() + "', features)";
    String query = "SELECT scoredata" + call + " FROM vectors";
    assertClose(trained.expected("score"), host.doubles(query), 1e-5);
    String audit = "SELECT scoredata_audit" + call + ".row_count FROM vectors";
    assertEquals(lines.size(), Integer.parseInt(host.value(audit)));
  }

  @Test
  void aCallMayHaveTwoThousandFeatures() throws Exception {
    List<String> spare = IntStream.range(4, 2000).mapToObj(it -> "x" + it).collect(toList());
    String wide =
        new String(Files.readAllBytes(model.modelFile()), UTF_8)
            .replace("\"ratio\"]", "\"ratio\",\"" + String.join("\",\"", spare) + "\"]")
            .replaceAll("\"feature_types\":\\[[^]]*]", "\"feature_types\":[]")
            .replaceAll("\"cats\":\\{\"enc\":\\[[^]]*]", "\"cats\":{\"enc\":[]")
            .replace("\"num_feature\":\"4\"", "\"num_feature\":\"2000\"");
    host.addFile(Files.write(Scratch.folder().resolve("wide.json"), wide.getBytes(UTF_8)));
    String list = model.columns() + spare.stream().map(it -> ", age").collect(joining());
    String calls = "scoredata('wide.json?bind=position', %s), scoredata('wide.json', array(%<s))";
    host.use(modes().get(modes().size() - 1));
    assertScores("SELECT " + String.format(calls, list) + " FROM " + model);
  }

  @Test
  void severalOutputsComeAsAMapOrOneByOne() {
    Case quantiles = Case.fixture("xgb_quantiles");
    quantiles.createTable(host);
    String arguments = "('" + quantiles.addModel(host) + "', " + ARRAY + ")";
    for (String name : Arrays.asList("0.1", "0.9")) {
      String query = "SELECT scoredata_outputs" + arguments + "['" + name + "'] FROM " + quantiles;
      assertClose(quantiles.expected("score_" + name), host.doubles(query), 1e-5);
    }
    String failure = host.failure("SELECT scoredata" + arguments + " FROM " + quantiles);
    assertMentions(failure, "3 outputs, '0.1', '0.5', '0.9'", "target=NAME");
  }
}
