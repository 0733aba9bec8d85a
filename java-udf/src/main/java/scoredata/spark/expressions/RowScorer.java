package scoredata.spark.expressions;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import scoredata.Results;
import scoredata.Row;
import scoredata.ScoreDataException;
import scoredata.Scorer;
import scoredata.host.PerThread;
import scoredata.spark.data.ValueWriter;

/** One thread's scorer for an expression, which it fills a row at a time. */
final class RowScorer {
  private final Scorer scorer;
  private final int[] used;
  private final Expression[] children;
  private final ValueWriter[] writers;
  private final GenericInternalRow values;

  private RowScorer(Call call, List<Expression> arguments) {
    scorer = call.open();
    used = scorer.plan().usedColumns();
    children = arguments.toArray(new Expression[0]);
    writers = arguments.stream().map(call::writerFor).toArray(ValueWriter[]::new);
    values = new GenericInternalRow(used.length);
  }

  static Scorers perThread(Call call, List<Expression> arguments) {
    return new Scorers(call, arguments);
  }

  /** Evaluates the arguments. Their own exceptions are no problem of the row. */
  void read(InternalRow input) {
    for (int i = 0; i < children.length; i++) {
      values.update(i, children[i].eval(input));
    }
  }

  /** Puts the arguments that were last read. */
  Row write() {
    Row row = scorer.row();
    for (int i = 0; i < used.length; i++) {
      writers[i].write(row, used[i], values, i);
    }
    return row;
  }

  Results run() {
    Row row;
    try {
      row = write();
    } catch (ScoreDataException e) {
      return scorer.refuse(e.getMessage());
    }
    return scorer.run(row);
  }

  /** A scorer for each thread, until the end of its task. */
  static final class Scorers {
    private final PerThread<RowScorer> all;

    private Scorers(Call call, List<Expression> arguments) {
      all = new PerThread<>(() -> open(call, arguments), it -> it.scorer.close());
    }

    private RowScorer open(Call call, List<Expression> arguments) {
      Thread owner = Thread.currentThread();
      Call.atTaskEnd(() -> all.close(owner));
      return new RowScorer(call, arguments);
    }

    RowScorer get() {
      return all.get();
    }
  }
}
