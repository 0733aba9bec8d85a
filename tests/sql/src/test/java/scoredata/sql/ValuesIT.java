package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.Collections.nCopies;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static scoredata.sql.Checks.assertClose;
import static scoredata.sql.Checks.assertMentions;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The model's feature type decides how a value converts, whatever the column's type. */
class ValuesIT extends SqlTest {
  /** One split on the levels basic, plus and pro. */
  private final Case plan = Case.fixture("h2o_gbm_stump_level_mojo");

  /** One split of a number, at 52.2. */
  private final Case spend = Case.fixture("h2o_gbm_stump_number_mojo");

  @BeforeAll
  void load() {
    registerFunctions();
    host.addFile(Wage.MOJO);
    host.addFile(plan.modelFile(), "plan.zip");
    host.addFile(spend.modelFile(), "spend.zip");
    Wage.createTable(host, "wage", 100);
    host.table("one", "n INT", "1");
    String types =
        "id INT, AGEP TINYINT, COW INT, SCHL SMALLINT, MAR CHAR(8), INDP BIGINT, RELP VARCHAR(9),"
            + " RAC1P DECIMAL(5,2), SEX FLOAT, WKHP STRING, POBP DOUBLE, LOG_CAPGAIN DECIMAL(20,12),"
            + " LOG_CAPLOSS VARCHAR(30), h2o DOUBLE";
    host.table("typed", types, Wage.lines());
    host.table(
        "times",
        "d DATE, t TIMESTAMP, b BOOLEAN",
        "2024-02-29\t2024-07-01 23:59:58.125\ttrue",
        "1969-12-31\t1969-12-31 23:59:59.5\tfalse",
        "\\N\t\\N\t\\N");
  }

  @EveryMode
  void columnsOfEveryTypeGiveH2osScores(Mode mode) {
    host.use(mode);
    Wage.assertAgree(host, "SELECT h2o, scoredata('wage.zip', " + Wage.COLUMNS + ") FROM typed");
  }

  @EveryMode
  void timesAndBooleansArriveAsTheyAreWritten(Mode mode) {
    host.use(mode);
    String warning = "scoredata_predict('plan.zip?unseen=missing', %s).warnings";
    List<List<String>> rows = host.rows("SELECT " + each(warning, "d", "t", "b") + " FROM times");
    assertMentions(rows.get(0).toString(), "'2024-02-29'", "'2024-07-01 23:59:58.125'", "'true'");
    assertMentions(rows.get(1).toString(), "'1969-12-31'", "'1969-12-31 23:59:59.5'", "'false'");
    assertEquals(nCopies(3, "[]"), rows.get(2));
  }

  @Test
  void sparksTimestampsAreReadInTheSessionsZone() {
    assume(Capability.SPARK);
    List<String> times = asList("2020-01-01 00:00:00", "1500-03-01 12:00:00.5");
    host.table("instants", "t STRING", times);
    host.execute("SET spark.sql.session.timeZone=Pacific/Chatham");
    try {
      String warnings =
          "scoredata_predict('plan.zip?unseen=missing', CAST(t AS TIMESTAMP)).warnings";
      String found = host.column("SELECT " + warnings + " FROM instants").toString();
      times.forEach(time -> assertMentions(found, "'" + time + "'"));
    } finally {
      host.execute("RESET spark.sql.session.timeZone");
    }
  }

  @Test
  void aDecimalKeepsAllItsPlaces() {
    String tiny = "0.00000000000000000001";
    host.table("tiny", "d DECIMAL(38,25)", tiny);
    assertMentions(host.failure("SELECT scoredata('plan.zip', d) FROM tiny"), "'" + tiny + "'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT", "BIGINT", "DOUBLE", "DECIMAL(10,3)", "VARCHAR(8)"})
  void aNumberIsTheLevelThatSpellsItAndNeverAPosition(String type) {
    String arguments =
        Wage.arguments(c -> Wage.isNumeric(c) ? c : "CAST(" + c + " AS " + type + ")");
    Wage.assertAgree(host, "SELECT h2o, scoredata('wage.zip', " + arguments + ") FROM wage");
  }

  /** OpenCSVSerde makes every column a STRING, whatever the table declares. */
  @Test
  void aTableOfStringsNeedsNoCasts() {
    String columns = "id STRING, " + Wage.arguments(name -> name + " STRING") + ", h2o STRING";
    host.table("csv", columns, Wage.lines().subList(0, 100));
    host.execute(
        "ALTER TABLE csv SET SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
            + " WITH SERDEPROPERTIES ('separatorChar' = '\\t')");
    Wage.assertAgree(host, "SELECT h2o, scoredata('wage.zip', " + Wage.COLUMNS + ") FROM csv");
  }

  @Test
  void numbersInAnotherOrderThanTheModelsAreNotScored() {
    String numericFirst =
        "AGEP, WKHP, LOG_CAPGAIN, LOG_CAPLOSS, COW, SCHL, MAR, INDP, RELP, RAC1P, SEX, POBP";
    String failure =
        host.failure("SELECT scoredata('wage.zip?bind=position', " + numericFirst + ") FROM typed");
    // Tasks run side by side, so any row may be the first to fail.
    assertTrue(
        host.column("SELECT WKHP FROM typed").stream()
            .anyMatch(hours -> failure.contains("'COW' has the unseen level '" + hours + "'")),
        failure);
  }

  /** The two calls share one compiled model. */
  @Test
  void eachCallOfAQueryHasItsOwnLevels() throws Exception {
    Case model = Case.fixture("xgb17_categories");
    model.createTable(host);
    String relabelled = model.facts.get("categories").toString().replace("plus", "gold");
    host.addFile(Files.write(Scratch.folder().resolve("gold.json"), relabelled.getBytes(UTF_8)));
    String call = "scoredata('" + model.addModel(host) + "?unseen=missing&levels=%s', %s)";
    List<List<String>> rows =
        host.rows(
            String.format(
                "SELECT " + call + ", " + call + " FROM " + model,
                model.addLevels(host),
                "age, plan, city, shop",
                "gold.json",
                "age, IF(plan = 'plus', 'gold', plan), city, shop"));
    assertClose(model.expected("score"), Checks.numbers(Checks.column(rows, 0)), model.tolerance());
    assertEquals(Checks.column(rows, 0), Checks.column(rows, 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"99", "-1", "'99'", "'NA'", "1.5"})
  void anImpossibleCodeIsAnUnseenLevel(String code) {
    assertMentions(
        host.failure(wageQuery("", "COW", code)),
        "feature 'COW' has the unseen level '" + code.replace("'", "") + "'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"' 1'", "'01'", "'1.0'"})
  void anotherSpellingNeedsLooseMatching(String level) {
    String failure = host.failure(wageQuery("", "COW", level));
    assertMentions(failure, "did you mean '1'? match=loose accepts it");
    Wage.assertAgree(host, wageQuery("match=loose", "COW", level) + " WHERE COW = '1'");
  }

  @Test
  void wrappingQuotesAreDropped() {
    Wage.assertAgree(host, wageQuery("", "INDP", "concat('\"', INDP, '\"')"));
  }

  @Test
  void aHeaderLineIsNamedAsOne() {
    assertMentions(host.failure(wageQuery("", "COW", "'COW'")), "a header line was read as data");
    assertMentions(host.failure(wageQuery("", "AGEP", "'AGEP'")), "a header line was read as data");
  }

  @Test
  void everyKindOfNullTakesTheMissingBranch() {
    String[] nulls = {"NULL", "CAST(NULL AS INT)", "CAST('NaN' AS DOUBLE)", "''"};
    assertEquals(nCopies(4, plan.scoreOf("\\N")), scores("plan.zip", nulls));
    assertEquals(nCopies(4, spend.scoreOf("\\N")), scores("spend.zip", nulls));
  }

  /** Hive passes it as the text that names the partition's folder. */
  @LongRun
  @Test
  void soDoesANullPartitionValue() {
    host.script(
        "CREATE TABLE parted (n INT) PARTITIONED BY (plan STRING) STORED AS ORC;"
            + "SET hive.exec.dynamic.partition.mode=nonstrict;"
            + "INSERT INTO parted PARTITION (plan) SELECT n, CAST(NULL AS STRING) FROM one");
    assertEquals(
        asList(plan.scoreOf("\\N")),
        host.doubles("SELECT scoredata('plan.zip', plan) FROM parted"));
  }

  @Test
  void aBareNullIsMissingInEveryPosition() {
    Case model = Case.fixture("h2o_gbm_gaussian_mojo");
    String call = "scoredata('" + model.addModel(host) + "', NULL, NULL, NULL, NULL, NULL, NULL)";
    int row = model.table("rows.tsv").indexOf(nCopies(6, "\\N")) - 1;
    assertEquals(
        asList(model.expected("score").get(row)), host.doubles("SELECT " + call + " FROM one"));
  }

  @Test
  void optionsDecideWhatBecomesOfAFlawedValue() {
    List<Double> none = nCopies(1, null);
    assertEquals(none, scores("plan.zip?null=null", "NULL"));
    assertEquals(none, scores("plan.zip?unseen=null", "'gold'"));
    assertEquals(none, scores("spend.zip?invalid=null", "'12 EUR'"));
    assertEquals(asList(plan.scoreOf("never seen")), scores("plan.zip?unseen=missing", "'gold'"));
    assertEquals(asList(spend.scoreOf("\\N")), scores("spend.zip?invalid=missing", "'12 EUR'"));
    assertMentions(failure("plan.zip?null=error", "NULL"), "'plan' is NULL", "null=missing");
    assertMentions(failure("spend.zip", "'12 EUR'"), "'spend'", "'12 EUR'", "invalid=missing");
    assertMentions(failure("spend.zip?missing=-999&null=error", "-999"), "counts as NULL");
  }

  @Test
  void h2oTakesTimesAsEpochMillisecondsAndBooleansAsNumbers() {
    double low = spend.scoreOf("0.0");
    double high = spend.scoreOf("1e+30");
    assertNotEquals(low, high);
    assertEquals(
        asList(low, high, low, high, low),
        scores(
            "spend.zip",
            "CAST('1970-01-01 00:00:00.052' AS TIMESTAMP)",
            "CAST('1970-01-01 00:00:00.053' AS TIMESTAMP)",
            "CAST('1970-01-01' AS DATE)",
            "CAST('1970-01-02' AS DATE)",
            "true"));
  }

  @Test
  void aBooleanIsTheLevelThatSpellsIt() {
    Case model = Case.fixture("lgb_booleans");
    model.createTable(host);
    String call = "scoredata('" + model.addModel(host) + "', member = 'True', ratio)";
    assertClose(model.expected("score"), host.doubles("SELECT " + call + " FROM " + model), 1e-12);
  }

  @Test
  void aTypeThatCannotFitIsRefusedAtPlanningWithItsFeature() {
    String failure = host.failure(wageQuery("", "SCHL", "array(1)") + " WHERE id < 0");
    assertMentions(failure, "feature 'SCHL' (number 3 of 12)", "array<int>", Wage.COLUMNS);
    String model = Case.fixture("xgb_squarederror").addModel(host);
    failure = host.failure("SELECT scoredata('" + model + "', 1, d, 2, 3) FROM times WHERE false");
    assertMentions(failure, "feature 'income'", "cannot take the type date");
  }

  @Test
  void anOffsetFollowsTheFeaturesAndItsNullGivesNull() {
    Case model = Case.fixture("h2o_gbm_offset_mojo");
    model.createTable(host);
    String query =
        String.format(
            "SELECT scoredata('%s?unseen=missing', %s) FROM %s",
            model.addModel(host), model.columns(), model);
    List<Double> expected = model.expected("score");
    assertClose(expected, host.doubles(query), 1e-12);
    assertEquals(nCopies(expected.size(), null), host.doubles(query.replace("`exposure`", "NULL")));
  }

  @Test
  void lostLevelNamesMustBeSupplied() {
    String model = Case.fixture("xgb17_categories").addModel(host);
    assertMentions(failure(model, "1, 2, 3, 4"), "no usable level names", "levels=FILE.json");
  }

  /** The long value outgrows the row's buffer, between two cells that lie in it. */
  @Test
  void longAndForeignTextArrivesWhole() {
    String arguments =
        Wage.with("COW", "'Zürich 東京'")
            .replace("SCHL", "concat(SCHL, space(id * 500))")
            .replace("POBP", "concat(space(20), POBP)");
    String call = "('wage.zip?match=loose&unseen=missing', " + arguments + ")";
    String plain = "('wage.zip', " + Wage.with("COW", "NULL") + ")";
    Wage.assertAgree(host, "SELECT scoredata" + plain + ", scoredata" + call + " FROM wage");
    String warnings = host.value("SELECT scoredata_predict" + call + ".warnings FROM wage LIMIT 1");
    assertMentions(warnings, "'Zürich 東京'");
  }

  private static String wageQuery(String options, String feature, String value) {
    return String.format(
        "SELECT h2o, scoredata('wage.zip?%s', %s) FROM wage", options, Wage.with(feature, value));
  }

  private static String each(String pattern, String... values) {
    return Arrays.stream(values).map(value -> String.format(pattern, value)).collect(joining(", "));
  }

  private static List<Double> scores(String model, String... values) {
    String query = "SELECT " + each("scoredata('" + model + "', %s)", values) + " FROM one";
    return Checks.numbers(new ArrayList<>(host.rows(query).get(0)));
  }

  private static String failure(String model, String value) {
    return host.failure("SELECT scoredata('" + model + "', " + value + ") FROM one");
  }
}
