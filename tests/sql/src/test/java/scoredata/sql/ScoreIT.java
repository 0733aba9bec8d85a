package scoredata.sql;

import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static scoredata.sql.Checks.assertClose;
import static scoredata.sql.Checks.assertMentions;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The function scoredata in every kind of plan, its outputs, and the template's class. */
class ScoreIT extends SqlTest {
  private static final String SCORE = "scoredata('wage.zip', " + Wage.COLUMNS + ")";

  private final Case binary = Case.fixture("h2o_gbm_platt_mojo");
  private final Case multiclass = Case.fixture("h2o_gbm_multinomial_mojo");

  @BeforeAll
  void load() {
    registerFunctions();
    host.execute("CREATE TEMPORARY FUNCTION template AS 'ai.h2o.hive.udf.ScoreDataUDF'");
    host.addFile(Wage.MOJO);
    host.addFile(Wage.POJO);
    host.addFile(binary.modelFile(), "binary.zip");
    host.addFile(multiclass.modelFile(), "multiclass.zip");
    Wage.createTable(host, "wage", 2000);
    binary.createTable(host);
    multiclass.createTable(host);
  }

  @EveryMode
  void theMojoAndThePojoGiveH2osBits(Mode mode) {
    host.use(mode);
    String pojo = SCORE.replace("wage.zip", "GBMModel.java");
    Wage.assertAgree(host, "SELECT h2o, " + SCORE + ", " + pojo + " FROM wage");
  }

  @EveryMode
  void aBadValueFailsTheQueryAndNeverBecomesNull(Mode mode) {
    host.use(mode);
    String arguments = Wage.with("INDP", "IF(id = 2000, '75900', INDP)");
    assertMentions(
        host.failure("SELECT scoredata('wage.zip', " + arguments + ") FROM wage"),
        "scoredata: feature 'INDP' has the unseen level '75900' (did you mean '7590'?)",
        "unseen=missing");
  }

  @EveryMode
  void tasksCountTheRowsThatOptionsAccept(Mode mode) {
    assume(Capability.COUNTERS);
    host.use(mode);
    String arguments =
        Wage.with("COW", "IF(id <= 7, 'new', COW)").replace("AGEP", "IF(id > 1997, 'x', '40')");
    host.execute(
        "SELECT scoredata('wage.zip?unseen=missing&invalid=null', " + arguments + ") FROM wage");
    List<Long> counts =
        asList("UNSEEN_ROWS", "INVALID_ROWS", "NULL_RESULT_ROWS").stream()
            .map(name -> host.counter("scoredata", name))
            .collect(toList());
    assertEquals(mode.runsTasks() ? asList(7L, 3L, 3L) : asList(0L, 0L, 0L), counts);
  }

  @Test
  void columnarFilesScoreLikeText() {
    host.use(modes().get(Math.min(2, modes().size() - 1)));
    host.execute("CREATE TABLE packed STORED AS ORC AS SELECT * FROM wage");
    Wage.assertAgree(host, "SELECT h2o, " + SCORE + " FROM packed");
  }

  /** The optimizer pushes the filter into both branches, one of which has a constant age. */
  @Test
  void copiesOfACallDoNotDisturbEachOther() {
    String union =
        String.format(
            "SELECT h2o, %s FROM wage WHERE AGEP <> 48 UNION ALL SELECT h2o, %s FROM wage"
                + " WHERE AGEP = 48",
            Wage.COLUMNS, Wage.with("AGEP", "CAST(48 AS DOUBLE) AS AGEP"));
    String query = "SELECT h2o, s FROM (SELECT h2o, " + SCORE + " AS s FROM (" + union + ") u) v";
    List<List<String>> rows = host.rows(query + " WHERE s > 10.5");
    rows.forEach(row -> assertEquals(row.get(0), row.get(1)));
    assertEquals(host.rows("SELECT id FROM wage WHERE h2o > 10.5").size(), rows.size());
  }

  @Test
  void aCallOfConstantsIsScored() {
    String row = "48, '1', '21', '1', '7590', '0', '1', '2', 40, '1', 0.0, 0.0";
    Wage.assertAgree(host, "SELECT h2o, scoredata('wage.zip', " + row + ") FROM wage WHERE id = 1");
  }

  @Test
  void optionsChooseTheOutputOfABinaryModel() {
    List<Double> positive = binary.expected("p1");
    assertClose(positive, scores("scoredata", binary, ""), 1e-12);
    assertClose(binary.expected("p0"), scores("scoredata", binary, "class=no"), 1e-12);
    List<Double> logits = positive.stream().map(p -> Math.log(p / (1 - p))).collect(toList());
    assertClose(logits, scores("scoredata", binary, "output=margin"), 1e-12);
    assertEquals(classes(binary), scores("scoredata", binary, "output=class"));
    List<Double> calibrated = scores("scoredata", binary, "output=calibrated");
    assertClose(binary.expected("calibrated_p1"), calibrated, 1e-12);
  }

  @Test
  void aMulticlassModelGivesItsClassOrOneProbability() {
    assertEquals(multiclass.expected("score"), scores("scoredata", multiclass, ""));
    assertClose(multiclass.expected("p1"), scores("scoredata", multiclass, "class=gold"), 1e-12);
    String failure = host.failure(query("scoredata", multiclass, "output=margin"));
    assertMentions(failure, "class=LABEL", "'bronze', 'gold', 'silver'");
  }

  @Test
  void theTemplatesClassKeepsItsDefaultsUntilOptionsChangeThem() {
    Wage.assertAgree(host, "SELECT h2o, " + SCORE.replace("scoredata", "template") + " FROM wage");
    assertNull(scores("template", binary, "").get(0), "the first row has a NULL");
    assertEquals(classes(binary), scores("template", binary, "null=missing"));
    List<Double> probabilities = scores("template", binary, "null=missing&output=score");
    assertClose(binary.expected("p1"), probabilities, 1e-12);
  }

  /** Tez merges the grouped sides of a join if their expressions read the same. */
  @Test
  void theTemplatesClassAndOursAreNeverTakenForOneFunction() {
    String side = "(SELECT id, count(%s('wage.zip', %s)) AS n FROM wage GROUP BY id)";
    String arguments = Wage.with("AGEP", "IF(id < 0, AGEP, NULL)");
    List<List<String>> rows =
        host.rows(
            String.format(
                "SELECT sum(a.n), sum(b.n) = count(*) FROM "
                    + side
                    + " a JOIN "
                    + side
                    + " b ON a.id = b.id",
                "template",
                arguments,
                "scoredata",
                arguments));
    assertEquals(asList("0", "true"), rows.get(0));
  }

  @Test
  void aWrongCountIsRefusedAtPlanningWithTheColumnsInOrder() {
    String failure = host.failure("SELECT scoredata('wage.zip', AGEP, COW) FROM wage WHERE id < 0");
    assertMentions(failure, "scoredata: the model takes 12 values but got 2", Wage.COLUMNS);
  }

  @Test
  void aWrongOptionIsRefusedAtPlanning() {
    String query = "SELECT " + SCORE + " FROM wage WHERE id < 0";
    assertMentions(
        host.failure(query.replace(".zip", ".zip?unsen=null")), "unknown option 'unsen'");
    assertMentions(host.failure(query.replace(".zip", ".zip?unseen=skip")), "missing, null, error");
  }

  @Test
  void everyFunctionDescribesItself() {
    assume(Capability.HIVE);
    for (String suffix : asList("", "_predict", "_explain", "_leaves", "_info", "_audit")) {
      String text = host.column("DESCRIBE FUNCTION EXTENDED scoredata" + suffix).toString();
      assertMentions(text, "scoredata" + suffix + "(['model?options'", "Example:");
    }
    assertMentions(host.value("DESCRIBE FUNCTION template"), "template(['model?options'");
  }

  private static List<Double> classes(Case model) {
    List<String> labels = model.texts("expected.tsv", "label");
    return labels.stream().map(label -> label.equals("yes") ? 1.0 : 0.0).collect(toList());
  }

  private List<Double> scores(String function, Case model, String options) {
    return host.doubles(query(function, model, options));
  }

  private String query(String function, Case model, String options) {
    return String.format(
        "SELECT %s('%s.zip?unseen=missing&%s', %s) FROM %s",
        function, model == binary ? "binary" : "multiclass", options, model.columns(), model.name);
  }
}
