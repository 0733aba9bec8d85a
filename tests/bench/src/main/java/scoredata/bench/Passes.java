package scoredata.bench;

import hex.genmodel.MojoModel;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Scanner;

/**
 * Runs timed passes on request: {@code Passes SUBJECT MODEL ROWS.tsv SCORES}.
 *
 * <p>Each number on stdin asks for a pass over that many rows. The answer is a line with the pass's
 * CPU nanoseconds and the milliseconds that the JIT compiler has worked so far. The file SCORES
 * then holds the results as big-endian doubles.
 */
public final class Passes {
  private Passes() {}

  /** Serves requests until stdin ends. */
  public static void main(String[] arguments) throws Exception {
    String[][] fields = Rows.read(arguments[2]);
    Subject subject = subject(arguments[0], arguments[1], fields);
    int width = arguments[0].equals("mojo-shap") ? fields[0].length + 1 : 1;
    double[] scores = new double[fields.length * width];
    Scanner requests = new Scanner(System.in, "UTF-8");
    while (requests.hasNextInt()) {
      int count = requests.nextInt();
      long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      subject.pass(count, scores);
      long elapsed = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start;
      ByteBuffer bytes = ByteBuffer.allocate(count * width * Double.BYTES);
      bytes.asDoubleBuffer().put(scores, 0, count * width);
      Files.write(Paths.get(arguments[3]), bytes.array());
      long compiling = ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
      System.out.println(elapsed + " " + compiling);
    }
  }

  private static Subject subject(String name, String model, String[][] fields) throws Exception {
    switch (name) {
      case "pojo":
        return H2oSubjects.scoring(H2oSubjects.pojo(model), fields);
      case "mojo":
        return H2oSubjects.scoring(MojoModel.load(model), fields);
      case "mojo-shap":
        return H2oSubjects.explaining(model, fields);
      case "map":
        return MapSubjects.ours(model, fields);
      case "easy-pojo":
        return MapSubjects.h2os(H2oSubjects.pojo(model), fields);
      case "easy-mojo":
        return MapSubjects.h2os(MojoModel.load(model), fields);
      case "catboost-row":
        return CatBoostSubjects.rowByRow(model, fields);
      case "catboost-batch":
        return CatBoostSubjects.inBlocks(model, fields);
      default:
        return new FunctionSubject(name, model, fields);
    }
  }
}
