package scoredata.hive.vector;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.exec.vector.expressions.VectorExpression;
import scoredata.hive.compat.VectorPlans;

/**
 * Keeps a row from failing a call whose result Hive computes but does not use. A vectorized task
 * runs a filter's conditions in the optimizer's order, and every operand of AND, OR and COALESCE.
 */
final class UnusedRows {
  private static final int FALSE = 0;
  private static final int TRUE = 1;
  private static final int NOT_NULL = 2;

  private UnusedRows() {}

  /** Prepares the calls below an expression, once they have taken their adaptors' places. */
  static void arrange(VectorExpression parent) {
    VectorExpression[] children = parent.getChildExpressions();
    switch (children == null ? "" : parent.getClass().getSimpleName()) {
      case "FilterExprAndExpr":
        Arrays.sort(children, Comparator.comparingInt(UnusedRows::rank));
        break;
      case "ColAndCol":
        guard(parent, FALSE);
        break;
      case "ColOrCol":
        guard(parent, TRUE);
        break;
      case "VectorCoalesce":
        guard(parent, NOT_NULL);
        break;
      default:
        break;
    }
  }

  /** Conditions without a call come first, and those with one that can fail come last. */
  private static int rank(VectorExpression condition) {
    return callsIn(condition).mapToInt(it -> it.canFail() ? 2 : 1).max().orElse(0);
  }

  /** Tells each call which earlier operands settle the parent's value, if they have some value. */
  private static void guard(VectorExpression parent, int settling) {
    int[] operands = VectorPlans.inputsOf(parent);
    for (VectorExpression child : parent.getChildExpressions()) {
      int place =
          Arrays.stream(operands)
              .boxed()
              .collect(Collectors.toList())
              .indexOf(VectorPlans.outputOf(child));
      callsIn(child)
          .forEach(
              call ->
                  IntStream.range(0, place).forEach(it -> call.addGuard(operands[it], settling)));
    }
  }

  private static Stream<ScoreDataBatches> callsIn(VectorExpression expression) {
    VectorExpression[] children = expression == null ? null : expression.getChildExpressions();
    return Stream.concat(
        expression instanceof ScoreDataBatches
            ? Stream.of((ScoreDataBatches) expression)
            : Stream.empty(),
        children == null ? Stream.empty() : Stream.of(children).flatMap(UnusedRows::callsIn));
  }

  /** Whether one of a call's guards shows that a row's result is not used. */
  static boolean isUnused(int[] guards, VectorizedRowBatch batch, int row) {
    for (int i = 0; i < guards.length; i += 2) {
      ColumnVector operand = batch.cols[guards[i]];
      int at = operand.isRepeating ? 0 : row;
      if ((operand.noNulls || !operand.isNull[at])
          && (guards[i + 1] == NOT_NULL
              || ((LongColumnVector) operand).vector[at] == guards[i + 1])) {
        return true;
      }
    }
    return false;
  }
}
