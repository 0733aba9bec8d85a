package scoredata.hive.rows;

import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import scoredata.Results;
import scoredata.Scorer;
import scoredata.hive.planning.Arguments;

/** One thread's use of a function: Hive's objects in, one native call, Hive's objects out. */
public final class RowCall {
  /** What the function was initialized with. */
  public final Arguments arguments;

  /** The open scorer. */
  public final Scorer scorer;

  private final RowWriter writer;
  private final ResultReader reader;
  private final RowCounters counters;

  /** Opens a scorer. {@code task} is null outside a Hive task. */
  public RowCall(Arguments arguments, MapredContext task) {
    this.arguments = arguments;
    scorer = arguments.open();
    writer = new RowWriter(arguments, scorer);
    reader = ResultReader.of(scorer.plan().function().resultType());
    counters = task == null ? null : new RowCounters(task);
  }

  /** The result of a row, which holds until the next. */
  public Object evaluate(DeferredObject[] values) throws HiveException {
    Results results = writer.run(values);
    count(results);
    return reader.read(results.column(), 0);
  }

  /** Adds to the task's counters. */
  public void count(Results results) {
    if (results.hasFlags() && counters != null) {
      counters.add(results);
    }
  }
}
