package scoredata.hive.vector;

import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.exec.vector.udf.VectorUDFAdaptor;
import org.apache.hadoop.hive.ql.exec.vector.udf.VectorUDFArgDesc;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;

/**
 * A function on whole batches, in the place of the adaptor with which Hive would unpack each row.
 * That adaptor is its base, since its constructor alone is the same in every release.
 *
 * <p>Hive's serializer remembers each class by name, with the loader of the connection that first
 * used it. So this class and its function may come from two loaders, of which this one's may be
 * closed. It therefore uses no other class of this JAR, and leaves the work to the function's own.
 */
public final class ScoreDataBatches extends VectorUDFAdaptor {
  private static final long serialVersionUID = 1L;

  private ExprNodeGenericFuncDesc function;
  private int output;
  private boolean canFail;

  /** Whether the only child is a {@code named_struct}, whose arguments are read in its place. */
  private boolean skipsStruct;

  /** Columns, each followed by the value for which a row's result is not used. */
  private int[] guards = {};

  private transient Predicate<VectorizedRowBatch> scorer;

  /** Hive's serializer creates it by reflection. */
  public ScoreDataBatches() {}

  ScoreDataBatches(
      ExprNodeGenericFuncDesc function,
      int output,
      VectorUDFArgDesc[] given,
      boolean skipsStruct,
      boolean canFail)
      throws HiveException {
    super(function, output, function.getTypeString(), given);
    this.function = function;
    this.output = output;
    this.skipsStruct = skipsStruct;
    this.canFail = canFail;
  }

  boolean canFail() {
    return canFail;
  }

  void addGuard(int column, int value) {
    guards = IntStream.concat(IntStream.of(guards), IntStream.of(column, value)).toArray();
  }

  @Override
  public void evaluate(VectorizedRowBatch batch) {
    try {
      if (scorer == null) {
        scorer = open();
      }
      if (!scorer.test(batch)) {
        super.evaluate(batch);
      }
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  @SuppressWarnings("unchecked") // It is what ModelUDF implements.
  private Predicate<VectorizedRowBatch> open() {
    Object[] setting = {this, output, skipsStruct, guards};
    return ((Function<Object[], Predicate<VectorizedRowBatch>>) function.getGenericUDF())
        .apply(setting);
  }
}
