package scoredata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static scoredata.Fixture.assertFails;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns in every layout, and their results. */
class BatchTest {
  private final Fixture churn = new Fixture("h2o_gbm_bernoulli_mojo");
  private final Model model = churn.load("");
  private final int rows = 1300;

  /** The features follow a spare column, which is never put. */
  private final Schema schema =
      Schema.of(
          Stream.concat(
                  Stream.of(Field.of("spare", Type.other("geometry"))),
                  model.columns().stream()
                      .map(it -> Field.of(it, isText(it) ? Type.TEXT : Type.FLOAT64)))
              .collect(toList()));

  private static boolean isText(String column) {
    return column.matches("plan|store|region");
  }

  @AfterEach
  void close() {
    model.close();
  }

  private Batch fill(Scorer scorer, String layout) {
    Batch batch = scorer.batch(rows);
    for (int column = 1; column < schema.columns().size(); column++) {
      String name = schema.columns().get(column).name();
      String[] values =
          IntStream.range(0, rows)
              .mapToObj(it -> churn.rows.get(it % churn.rows.size()).get(name))
              .toArray(String[]::new);
      boolean[] nulls = new boolean[rows];
      IntStream.range(0, rows).forEach(it -> nulls[it] = values[it] == null);
      if (isText(name)) {
        putTexts(batch.column(column), values, nulls, layout);
      } else {
        batch
            .column(column)
            .putDoubles(
                Stream.of(values)
                    .mapToDouble(it -> it == null ? 7 : Double.parseDouble(it))
                    .toArray(),
                nulls);
      }
    }
    return batch;
  }

  private void putTexts(Batch.Column column, String[] values, boolean[] nulls, String layout) {
    byte[] bytes =
        Stream.of(values)
            .map(String::valueOf)
            .collect(Collectors.joining("", "...", ""))
            .getBytes(UTF_8);
    int[] offsets = new int[rows + 1];
    Arrays.setAll(
        offsets,
        it ->
            it == 0 ? 3 : offsets[it - 1] + String.valueOf(values[it - 1]).getBytes(UTF_8).length);
    List<String> distinct = Stream.of(values).filter(Objects::nonNull).distinct().collect(toList());
    if (layout.equals("offsets")) {
      column.putTexts(bytes, offsets, nulls);
    } else if (layout.equals("ranges")) {
      column.putTexts(
          bytes,
          IntStream.range(0, rows).map(it -> nulls[it] ? -9 : offsets[it]).toArray(),
          Arrays.copyOfRange(offsets, 1, rows + 1),
          nulls);
    } else if (layout.equals("dictionary")) {
      column
          .putDictionary(
              Stream.of(values).mapToInt(distinct::indexOf).toArray(), nulls, distinct.size())
          .putTexts(distinct.toArray(new String[0]));
    } else {
      column.putTexts(values);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"offsets", "ranges", "dictionary", "strings"})
  void eachRowHasTheTrainersScoreOrItsOwnProblem(String layout) {
    try (Scorer scorer = model.plan(Function.PREDICT, schema).open(model.files())) {
      Results results = scorer.run(fill(scorer, layout));
      ResultColumn scores = results.column("score");
      for (int row = 0; row < rows; row++) {
        int at = row;
        assertEquals(
            churn.rows.get(row % churn.rows.size()).containsValue("never seen"),
            results.isFailed(row));
        if (results.isFailed(row)) {
          assertFails("'never seen'", () -> scores.getDouble(at));
          assertFails(results.problem(row), () -> results.column().isNull(at));
        } else {
          assertEquals(churn.score(row % churn.rows.size()), scores.getDouble(row), 1e-12);
          assertEquals(
              model.call(Function.PREDICT, churn.rows.get(row % churn.rows.size())),
              results.column().get(row));
        }
      }
      assertTrue(results.count(Results.Flag.FAILED) > 0);
      assertFails("'never seen'", () -> scores.getDoubles(new double[rows]));
    }
  }

  @Test
  void anAggregationTakesBatchesAndMerges() {
    Aggregation audit = new Aggregation(Function.AUDIT);
    assertNull(audit.result());
    try (Scorer scorer = model.plan(Function.AUDIT, schema).open(model.files())) {
      audit.add(fill(scorer, "dictionary"));
    }
    audit.merge(audit.toBytes());
    assertEquals(2 * rows, audit.result().column("row_count").getLong(0));
  }

  @Test
  void aMistakeIsAnExceptionAndNeverAnotherRowsValue() {
    try (Scorer scorer = model.plan(Function.SCORE, schema).open(model.files())) {
      ResultColumn scores = scorer.run(fill(scorer, "strings")).column();
      assertThrows(IndexOutOfBoundsException.class, () -> scores.getDouble(rows));
      assertThrows(IllegalStateException.class, () -> scores.getString(0));
      Batch empty = scorer.batch(rows);
      assertThrows(IndexOutOfBoundsException.class, () -> scores.getDouble(0));
      assertEquals(
          "column 1 was not put",
          assertThrows(IllegalStateException.class, () -> scorer.run(empty)).getMessage());
      assertThrows(
          IndexOutOfBoundsException.class, () -> empty.column(1).putDoubles(new double[3], null));
      assertThrows(IllegalStateException.class, () -> scorer.run(scorer.row()));
      Batch partly = fill(scorer, "strings");
      partly.column(2).putEach().putText(0, "basic");
      assertFails("a value was not put", () -> scorer.run(partly));
      Batch none = scorer.batch(0);
      IntStream.range(0, 7).forEach(it -> none.column(it).putTexts(new byte[0], new int[1], null));
      assertEquals(0, scorer.run(none).rows());
    }
  }

  @Test
  void aDecimalIsSpelledAsJavaSpellsIt() {
    try (Scorer scorer = model.plan(Function.PROBLEM, schema).open(model.files())) {
      for (long unscaled : new long[] {0, 5, -5, 1200, -123456, Long.MIN_VALUE, Long.MAX_VALUE}) {
        for (int scale : new int[] {-2, 0, 1, 2, 6, 25, 40}) {
          Row row = scorer.row();
          IntStream.range(0, 7).forEach(row::putNull);
          row.putDecimal(2, unscaled, scale);
          String spelled = BigDecimal.valueOf(unscaled, scale).stripTrailingZeros().toPlainString();
          String problem = scorer.run(row).column().getString(0);
          assertTrue(problem.contains("level '" + spelled + "'"), problem);
        }
      }
    }
  }

  @Test
  void aPlanTravelsAndOpensOnlyWithItsOwnFiles() throws Exception {
    Plan plan = model.plan(Function.SCORE, schema);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(plan);
    }
    Plan copy =
        (Plan) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    assertEquals(plan, copy);
    assertArrayEquals(new int[] {1, 2, 3, 4, 5, 6}, copy.usedColumns());
    ModelFile same =
        ModelFile.of("model.zip", Files.readAllBytes(churn.folder.resolve("model.zip")));
    try (Scorer scorer = copy.open(ModelFiles.of(same))) {
      assertEquals(
          churn.score(0), scorer.run(fill(scorer, "offsets")).column().getDouble(0), 1e-12);
    }
    assertFails("has changed since it was planned", () -> copy.open(Probe.files(Probe.MODEL)));
  }
}
