package scoredata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A baseline from one aggregation, as the option of another. */
class BaselineTest {
  private static final String MODEL =
      "<PMML xmlns='http://www.dmg.org/PMML-4_4' version='4.4'><Header/><DataDictionary>"
          + "<DataField name='age' optype='continuous' dataType='double'/></DataDictionary>"
          + "<RegressionModel functionName='regression'><MiningSchema><MiningField name='age'/>"
          + "</MiningSchema><RegressionTable intercept='0'>"
          + "<NumericPredictor name='age' coefficient='1'/></RegressionTable></RegressionModel>"
          + "</PMML>";

  @Test
  void theBaselineHoldsTheMeanAndShowsAChangedSign(@TempDir Path folder) throws IOException {
    Path model = Files.write(folder.resolve("age.pmml"), MODEL.getBytes(UTF_8));
    String json = run(model, "", Function.BASELINE, row -> row % 100).column().get(0).toString();
    assertTrue(json.contains("\"mean\":49.5"), json);
    Files.write(folder.resolve("baseline.json"), json.getBytes(UTF_8));
    assertEquals("[]", findings(model, row -> row % 100));
    assertTrue(findings(model, row -> -(row % 100)).contains("changed its sign"));
  }

  private static String findings(Path model, IntToDoubleFunction age) {
    Results audit = run(model, "baseline=baseline.json", Function.AUDIT, age);
    return audit.column("findings").get(0).toString();
  }

  private static Results run(Path path, String query, Function function, IntToDoubleFunction age) {
    Aggregation aggregation = new Aggregation(function);
    Schema schema = Schema.of(Field.of("age", Type.FLOAT64));
    try (Model model = Model.load(path, Options.parse(query));
        Scorer scorer = model.plan(function, schema).open(model.files())) {
      Batch batch = scorer.batch(500);
      batch.column(0).putDoubles(IntStream.range(0, 500).mapToDouble(age).toArray(), null);
      aggregation.add(batch);
    }
    return aggregation.result();
  }
}
