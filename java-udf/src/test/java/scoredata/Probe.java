package scoredata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;

/** Scores a fixture through the API. It needs no JUnit, so any class loader or JVM can run it. */
public final class Probe implements Callable<Long> {
  static final Path ROOT = Paths.get(System.getProperty("scoredata.root"));
  static final Path FIXTURE = ROOT.resolve("tests/fixtures/h2o_gbm_challenger_mojo");
  static final Path MODEL = FIXTURE.resolve("model.zip");

  private static final List<String> ROWS = lines("rows.tsv");
  static final Schema SCHEMA = Schema.byPosition(Collections.nCopies(12, Type.TEXT));

  /** Kept open, as hosts leave their calls. */
  private final List<Scorer> calls = new ArrayList<>();

  /** Tests create it by reflection. */
  public Probe() {}

  /** Prints whether scoring works in a JVM of its own. */
  public static void main(String[] arguments) {
    if (arguments.length > 0) {
      System.setProperty(arguments[0], arguments[1]);
    }
    new Probe().call();
    System.out.println("scored");
  }

  /** Checks H2O's scores, and returns the number of calls open in this copy of the library. */
  @Override
  public Long call() {
    Scorer call = open(Function.SCORE, "", files(MODEL));
    calls.add(call);
    check(call);
    return NativeMethods.statistics()[0];
  }

  static ModelFiles files(Path model) {
    ModelFile file = ModelFile.of(model);
    return name -> file;
  }

  static Scorer open(Function function, String options, ModelFiles files) {
    List<ModelArgument> models =
        Collections.singletonList(ModelArgument.read("model.zip?" + options));
    return Plan.of(function, models, SCHEMA, files).open(files);
  }

  static Row put(Scorer call, int row) {
    String[] fields = ROWS.get(row % ROWS.size()).split("\t");
    Row cells = call.row();
    for (int cell = 0; cell < fields.length; cell++) {
      cells.putText(cell, fields[cell]);
    }
    return cells;
  }

  /** Throws unless the call gives H2O's score for every row. */
  static void check(Scorer call) {
    List<Double> scores = new ArrayList<>();
    for (int row = 0; row < ROWS.size(); row++) {
      scores.add(call.run(put(call, row)).column().getDouble(0));
    }
    if (!scores.equals(lines("expected.tsv").stream().map(Double::valueOf).collect(toList()))) {
      throw new AssertionError("these are not H2O's scores: " + scores);
    }
  }

  private static List<String> lines(String file) {
    try {
      List<String> lines = Files.readAllLines(FIXTURE.resolve(file), UTF_8);
      return lines.subList(1, lines.size());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
