package scoredata.hive;

import java.util.function.Supplier;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFParameterInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import scoredata.hive.compat.OwnClasses;
import scoredata.hive.planning.AddedFiles;
import scoredata.hive.planning.Planned;
import scoredata.host.PlannedCall;

/** What the aggregates share. The name in a subclass's {@code Description} says which it is. */
@SuppressWarnings("deprecation") // Hive deprecates the base class, and Spark requires it.
public abstract class ModelUDAF
    extends org.apache.hadoop.hive.ql.udf.generic.AbstractGenericUDAFResolver
    implements Supplier<PlannedCall> {
  /**
   * Spark has one such object for each call, and ships it in place of the evaluator that planned.
   * Hive has one for all calls, so there this stays empty.
   */
  Planned planned = new Planned();

  transient PlannedCall latest;

  ModelUDAF() {
    OwnClasses.loadAll();
    AddedFiles.noteSources();
  }

  /** In Spark, the call for which an evaluator was last initialized. */
  @Override
  public final PlannedCall get() {
    return latest;
  }

  @Override
  public GenericUDAFEvaluator getEvaluator(GenericUDAFParameterInfo call) {
    return new AggregateEvaluator(this);
  }

  @Override
  public GenericUDAFEvaluator getEvaluator(TypeInfo[] types) {
    return new AggregateEvaluator(this);
  }
}
