package scoredata.spark.execution;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scoredata.Batch;
import scoredata.Results;
import scoredata.ScoreDataException;
import scoredata.Scorer;
import scoredata.spark.compat.Trees;
import scoredata.spark.data.ResultView;
import scoredata.spark.data.RowsWriter;
import scoredata.spark.data.Scratch;
import scoredata.spark.data.ValueWriter;
import scoredata.spark.data.VectorWriter;
import scoredata.spark.expressions.Call;
import scoredata.spark.expressions.ScoreCall;

/** One call of a {@link ScoreExec}, bound to the ordinals of its input, as it is sent to tasks. */
@SuppressWarnings("serial") // Each of Spark's expressions is serializable.
final class Step implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The ordinal of the column that tells which rows to score, or -1 for all. */
  final int guard;

  private final Call call;
  private final Expression[] arguments;

  /** -1 for a constant. */
  private final int[] ordinals;

  private final Counters counters;

  Step(ScoreCall expression, Expression condition, List<Attribute> input, Counters counters) {
    List<ExprId> ids = input.stream().map(Attribute::exprId).collect(Collectors.toList());
    call = expression.call();
    arguments = Trees.<Expression>children(expression).toArray(new Expression[0]);
    ordinals = Stream.of(arguments).mapToInt(it -> ordinal(it, ids)).toArray();
    guard = ordinal(condition, ids);
    this.counters = counters;
  }

  private static int ordinal(Expression value, List<ExprId> ids) {
    int ordinal = value instanceof Attribute ? ids.indexOf(((Attribute) value).exprId()) : -1;
    if (ordinal < 0 && !(value instanceof Literal)) {
      throw new IllegalStateException(value + " is no column of the operator's input");
    }
    return ordinal;
  }

  /** The step in one task. */
  final class Running {
    final ResultView view = new ResultView(call.function());
    private final Scorer scorer = call.open();
    private final int[] used = scorer.plan().usedColumns();
    private final ValueWriter[] values =
        Stream.of(arguments).map(call::writerFor).toArray(ValueWriter[]::new);
    private final Scratch scratch = new Scratch();
    private final VectorWriter[] vectors =
        Stream.of(values).map(it -> new VectorWriter(it, scratch)).toArray(VectorWriter[]::new);
    private final RowsWriter[] fields =
        Stream.of(values).map(it -> new RowsWriter(it, scratch)).toArray(RowsWriter[]::new);
    private final InternalRow constants =
        new GenericInternalRow(
            Stream.of(arguments).map(it -> it instanceof Literal ? it.eval(null) : null).toArray());

    /** Scores every row of a batch. */
    void run(ColumnarBatch input) {
      view.show(
          run(input.numRows(), (column, i) -> vectors[i].write(column, input, ordinals[i])),
          input.numRows(),
          null);
    }

    /** Scores the first {@code count} rows. */
    Results run(UnsafeRow[] rows, int count) {
      return run(count, (column, i) -> fields[i].write(column, rows, count, ordinals[i]));
    }

    private Results run(int count, java.util.function.ObjIntConsumer<Batch.Column> writer) {
      try {
        Batch batch = scorer.batch(count);
        for (int i = 0; i < used.length; i++) {
          if (ordinals[i] < 0) {
            values[i].write(batch.column(used[i]).putConstant(), 0, constants, i);
          } else {
            writer.accept(batch.column(used[i]), i);
          }
        }
        Results results = scorer.run(batch);
        counters.add(results);
        return results;
      } catch (ScoreDataException e) {
        throw e.in(call.function().sqlName());
      }
    }
  }

  /** The result columns of some steps, in order. */
  static Stream<ColumnVector> columnsOf(List<Running> steps) {
    return steps.stream().flatMap(it -> Stream.of(it.view.values(), it.view.problems()));
  }

  static List<Running> start(List<Step> steps) {
    return steps.stream().map(it -> it.new Running()).collect(Collectors.toList());
  }
}
