package scoredata.hive.vector;

import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.exec.vector.expressions.VectorExpression;
import org.apache.hadoop.hive.ql.exec.vector.udf.VectorUDFAdaptor;
import org.apache.hadoop.hive.ql.exec.vector.udf.VectorUDFArgDesc;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import scoredata.Batch;
import scoredata.Results;
import scoredata.ScoreDataException;
import scoredata.hive.planning.Arguments;
import scoredata.hive.rows.RowCall;

/** The path of a batch: column vectors in, one native call, a vector of results out. */
public final class VectorCall implements Predicate<VectorizedRowBatch> {
  private final Supplier<RowCall> calls;
  private final VectorUDFAdaptor adaptor;
  private final int output;
  private final boolean skipsStruct;
  private final int[] guards;
  private final VectorWriter.Scratch scratch = new VectorWriter.Scratch();
  private final VectorResults reader = new VectorResults();

  private RowCall call;
  private int[] used;
  private VectorWriter[] writers;

  /** For each writer, its argument; that is a struct if {@link #readsFields}. */
  private VectorUDFArgDesc[] sources;

  private boolean readsFields;

  /**
   * Takes a function's batches.
   *
   * @param calls gives this thread's call of the function, once the adaptor has initialized it
   * @param setting what {@link ScoreDataBatches} passes to its function
   */
  public VectorCall(Supplier<RowCall> calls, Object[] setting) {
    this.calls = calls;
    adaptor = (VectorUDFAdaptor) setting[0];
    output = (Integer) setting[1];
    skipsStruct = (Boolean) setting[2];
    guards = (int[]) setting[3];
  }

  /** Returns false, having set no result, for a batch that must go row by row. */
  @Override
  public boolean test(VectorizedRowBatch batch) {
    try {
      if (call == null) {
        open();
      }
      return batch.size == 0 || score(batch);
    } catch (HiveException e) {
      throw new IllegalStateException(e);
    }
  }

  private void open() throws HiveException {
    adaptor.init();
    call = calls.get();
    Arguments arguments = call.arguments;
    used = call.scorer.plan().usedColumns();
    writers = new VectorWriter[used.length];
    sources = new VectorUDFArgDesc[used.length];
    readsFields = arguments.struct != null && !skipsStruct;
    for (int i = 0; i < used.length; i++) {
      writers[i] = new VectorWriter(arguments.columns.get(used[i]), scratch);
      if (skipsStruct) {
        sources[i] = ((VectorUDFAdaptor) struct()).getArgDescs()[2 * used[i] + 1];
      } else {
        sources[i] = adaptor.getArgDescs()[arguments.first + (readsFields ? 0 : used[i])];
      }
      if (sources[i].isConstant()) {
        sources[i].prepareConstant();
      }
    }
  }

  private VectorExpression struct() {
    return adaptor.getChildExpressions()[0];
  }

  private boolean score(VectorizedRowBatch batch) throws HiveException {
    VectorExpression[] children = (skipsStruct ? struct() : adaptor).getChildExpressions();
    for (int i = 0; children != null && i < children.length; i++) {
      children[i].evaluate(batch);
    }
    int[] rows = scratch.select(batch);
    Batch columns = call.scorer.batch(batch.size);
    try {
      for (int i = 0; i < writers.length; i++) {
        if (!write(i, columns.column(used[i]), batch, rows)) {
          return false;
        }
      }
    } catch (ScoreDataException tooLargeOrUnreadable) {
      return false;
    }
    Results results = call.scorer.run(columns);
    for (int i = 0; results.hasFlags() && i < batch.size; i++) {
      if (results.isFailed(i) && !UnusedRows.isUnused(guards, batch, rows[i])) {
        throw new ScoreDataException(results.problem(i))
            .in(call.scorer.plan().function().sqlName());
      }
    }
    call.count(results);
    reader.write(results, batch.cols[output], rows);
    return true;
  }

  private boolean write(int i, Batch.Column column, VectorizedRowBatch batch, int[] rows)
      throws HiveException {
    VectorUDFArgDesc source = sources[i];
    if (source.isConstant()) {
      if (!readsFields) {
        writers[i].writeConstant(column, source.getDeferredJavaObject(0, batch, 0, null).get());
      }
      return !readsFields;
    }
    ColumnVector vector = batch.cols[source.getColumnNum()];
    if (readsFields) {
      if (vector.isRepeating || !vector.noNulls) {
        return false;
      }
      vector = ((StructColumnVector) vector).fields[used[i]];
    }
    writers[i].write(column, vector, rows, batch.size);
    return true;
  }
}
