package scoredata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonMap;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static scoredata.Fixture.assertFails;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows that are maps. */
class ModelTest {
  private final Fixture churn = new Fixture("h2o_gbm_bernoulli_mojo");

  private void assertScores(
      Fixture fixture, Model model, UnaryOperator<Map<String, Object>> change) {
    for (int row = 0; row < fixture.rows.size(); row++) {
      assertEquals(
          fixture.score(row),
          model.score(change.apply(new HashMap<>(fixture.rows.get(row)))),
          1e-12,
          "row " + row);
    }
  }

  @Test
  void moreThreadsThanSlotsShareAModel() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(80);
    try (Model model = churn.load("unseen=missing")) {
      Callable<Object> task = Executors.callable(() -> assertScores(churn, model, it -> it));
      for (Future<Object> outcome : pool.invokeAll(Collections.nCopies(400, task))) {
        outcome.get();
      }
    } finally {
      pool.shutdown();
    }
  }

  @Test
  void aPipelineGivesItsReasonsAndWhatItsEstimatorIsFed() {
    Path folder = Probe.ROOT.resolve("tests/samples/reasons");
    Options options = Options.parse("baseline=baseline.json&groups=reasons.json");
    Map<String, Object> row = new HashMap<>();
    for (String name : new String[] {"age", "income", "debt", "years"}) {
      row.put(name, 25);
    }
    row.put("home", "rent");
    try (Model model = Model.load(folder.resolve("loans.pkl"), options)) {
      Map<?, ?> prepared = (Map<?, ?>) model.call(Function.PREPARED, row);
      assertEquals(1.0, prepared.get("cat__home_rent"));
      assertEquals(0.0, prepared.get("cat__home_own"));
      assertTrue(model.call(Function.EXPLAIN, row).toString().contains("Income and debt"));
    }
  }

  @Test
  void aPredictionHasTheTrainersLabelAndProbabilities() {
    try (Model model = churn.load("unseen=missing")) {
      for (int row = 0; row < churn.rows.size(); row++) {
        Prediction found = model.predict(churn.rows.get(row));
        assertEquals(churn.expected.get(row).get("label"), found.label());
        assertEquals(churn.score(row), found.probabilities().get("yes"), 1e-12);
        assertEquals(churn.rows.get(row).containsValue("never seen"), !found.warnings().isEmpty());
      }
      assertTrue(model.info().contains("\"task\":\"binary\""));
    }
  }

  @Test
  void aThresholdPicksTheLabel() {
    try (Model model = churn.load("unseen=missing&threshold=0.7")) {
      for (int row = 0; row < churn.rows.size(); row++) {
        String wanted = churn.score(row) >= 0.7 ? "yes" : "no";
        assertEquals(wanted, model.predict(churn.rows.get(row)).label());
      }
      assertTrue(model.info().contains("\"threshold\":0.7,"));
    }
  }

  @Test
  void keysBindAsThoseOfAMapInSql() {
    try (Model model = churn.load("unseen=missing")) {
      assertScores(churn, model, it -> with(it, "PLAN ", it.remove("plan")));
      assertScores(
          churn,
          model,
          it -> {
            it.values().removeIf(Objects::isNull);
            return it.isEmpty() ? it : with(it, "spare", new Object());
          });
      assertFails(
          "'regoin'",
          () -> model.score(with(new HashMap<>(singletonMap("age", 3)), "regoin", "east")));
      assertFails("no key of the MAP", () -> model.score(singletonMap("height", 3)));
    }
  }

  private static Map<String, Object> with(Map<String, Object> row, String key, Object value) {
    row.put(key, value);
    return row;
  }

  @Test
  void eachClassOfValueArrivesAsItReads() {
    Object[][] values = {
      {7L, "7"},
      {(short) -7, "-7"},
      {1.5f, "1.5"},
      {true, "true"},
      {'é', "é"},
      {new StringBuilder("ab"), "ab"},
      {Thread.State.NEW, "NEW"},
      {new BigDecimal("1200.50"), "1200.5"},
      {new BigInteger("100000000000000000000"), "100000000000000000000"},
      {LocalDate.of(1969, 7, 21), "1969-07-21"},
      {java.sql.Date.valueOf("2024-02-29"), "2024-02-29"},
      {java.sql.Timestamp.valueOf("1969-07-21 02:56:15.5"), "1969-07-21 02:56:15.5"},
      {Instant.ofEpochSecond(61), "1970-01-01 00:01:01"}
    };
    try (Model model = churn.load("")) {
      for (Object[] value : values) {
        assertFails(
            "the unseen level '" + value[1] + "'",
            () -> model.score(singletonMap("plan", value[0])));
      }
      assertFails(
          "feature 'plan': cannot score this [B",
          () -> model.score(singletonMap("plan", new byte[1])));
      Map<?, ?> tried = (Map<?, ?>) model.call(Function.TRY, singletonMap("plan", new byte[1]));
      assertTrue(
          tried.get("score") == null && tried.get("problem").toString().contains("cannot score"));
    }
  }

  @Test
  void whatAnOptionMakesNullIsNaN() {
    try (Model model = churn.load("unseen=null")) {
      assertEquals(Double.NaN, model.score(singletonMap("plan", "gold")));
      assertTrue(model.predict(singletonMap("plan", "gold")).isNull());
      assertNull(model.call(Function.LEAVES, singletonMap("plan", "gold")));
    }
  }

  @Test
  void mistakesShowAtLoadAndAClosedModelRefuses() {
    assertFails("no class 'maybe'", () -> churn.load("class=maybe"));
    assertFails("cannot read absent.json", () -> churn.load("levels=absent.json"));
    assertFails("given twice", () -> Options.parse("top=1").with("top", "2"));
    assertEquals("class=a%26b", Options.NONE.with("class", "a&b").toString());
    Model model = churn.load("");
    model.score(churn.rows.get(0));
    model.close();
    assertThrows(IllegalStateException.class, () -> model.score(churn.rows.get(0)));
  }

  @Test
  void aLoadedModelNeedsItsFilesNoMore(@TempDir Path folder) throws IOException {
    Path file = Files.copy(churn.folder.resolve("model.zip"), folder.resolve("what: a name?"));
    Path levels = Files.write(folder.resolve("levels.json"), "{}".getBytes(UTF_8));
    try (Model model = Model.load(file, Options.parse("unseen=missing&levels=levels.json"))) {
      Files.delete(file);
      Files.delete(levels);
      assertScores(churn, model, it -> it);
    }
  }

  @Test
  void aFolderIsAModelToo(@TempDir Path folder) throws IOException {
    Fixture spark = new Fixture("sparkml_logistic_scaled");
    try (ZipFile archive = new ZipFile(spark.folder.resolve("model.zip").toFile())) {
      for (ZipEntry entry : Collections.list(archive.entries())) {
        if (!entry.isDirectory()) {
          Files.createDirectories(folder.resolve(entry.getName()).getParent());
          Files.copy(archive.getInputStream(entry), folder.resolve(entry.getName()));
        }
      }
    }
    try (Model model = Model.load(folder)) {
      Map<String, Type> doubles =
          model.columns().stream().collect(Collectors.toMap(it -> it, it -> Type.FLOAT64));
      try (Model typed = model.withTypes(doubles)) {
        assertScores(spark, typed, it -> it);
      }
    }
  }

  @Test
  void aPipelineThatComputesInItsColumnsTypesAsksForThem() {
    try (Model model = new Fixture("sparkml_edges_refused").load("")) {
      assertFails("declare the one of training", () -> model.score(singletonMap("age", 3)));
      assertFails("no column 'years'", () -> model.withTypes(singletonMap("years", Type.INT32)));
    }
  }
}
