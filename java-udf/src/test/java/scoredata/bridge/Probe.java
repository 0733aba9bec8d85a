package scoredata.bridge;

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

/**
 * Scores a fixture through the bridge. It needs no JUnit, so any class loader or JVM can run it.
 */
public final class Probe implements Callable<Long> {
  static final Path ROOT = Paths.get(System.getProperty("scoredata.root"));
  static final Path FIXTURE = ROOT.resolve("tests/fixtures/h2o_gbm_challenger_mojo");
  static final Path MODEL = FIXTURE.resolve("model.zip");

  private static final List<String> ROWS = lines("rows.tsv");
  private static final int FEATURES = 12;

  /** Kept open, as hosts leave their calls. */
  private final List<NativeCall> calls = new ArrayList<>();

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
    NativeCall call = open(request("scoredata", "", MODEL));
    calls.add(call);
    check(call);
    return NativeMethods.statistics()[0];
  }

  static Request request(String function, String options, Path model) {
    ModelFile file = new ModelFile("model.zip", ModelFile.urlOf(model.toFile()));
    return request(function, options, name -> file);
  }

  static Request request(String function, String options, ModelFiles files) {
    ModelArgument argument = ModelArgument.read("model.zip?" + options);
    return new Request(
        new SqlFunction(function), false, Collections.singletonList(argument), files);
  }

  static NativeCall open(Request request) {
    return request.open(
        null, Collections.nCopies(FEATURES, "string").toArray(new String[0]), false);
  }

  static void put(NativeCall call, int row) {
    String[] fields = ROWS.get(row % ROWS.size()).split("\t");
    call.row().clear();
    for (int cell = 0; cell < FEATURES; cell++) {
      call.row().putText(cell, fields[cell]);
    }
  }

  /** Throws unless the call gives H2O's score for every row. */
  static void check(NativeCall call) {
    List<Double> scores = new ArrayList<>();
    for (int row = 0; row < ROWS.size(); row++) {
      put(call, row);
      call.evaluate();
      scores.add(call.reply().getDouble(1));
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
