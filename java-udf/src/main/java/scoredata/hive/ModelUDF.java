package scoredata.hive;

import java.util.Arrays;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import scoredata.Function;
import scoredata.ScoreDataException;
import scoredata.hive.compat.OwnClasses;
import scoredata.hive.compat.Spark;
import scoredata.hive.planning.AddedFiles;
import scoredata.hive.planning.Arguments;
import scoredata.hive.planning.OwnFunctions;
import scoredata.hive.planning.Planned;
import scoredata.hive.rows.ResultReader;
import scoredata.hive.rows.RowCall;
import scoredata.hive.vector.VectorCall;
import scoredata.host.PerThread;
import scoredata.host.PlannedCall;

/**
 * The life cycle that the functions share. The name in a subclass's {@code Description} says which
 * function it is.
 *
 * <p>Hosts repeat {@code initialize}, copy and serialize the object, and may never call {@code
 * configure} or {@code close}. So the only state that travels is what was {@link Planned}.
 *
 * <p>A model can be replaced between two queries of the same text, so the annotation keeps Hive
 * from answering one from its result cache or from a materialized view.
 */
@UDFType(runtimeConstant = true)
public abstract class ModelUDF extends GenericUDF
    implements java.util.function.Function<Object[], Predicate<VectorizedRowBatch>>,
        Supplier<PlannedCall> {
  private Planned planned = new Planned();

  /** Set only in a Hive task. */
  private transient MapredContext task;

  private transient PerThread<RowCall> calls;

  private transient PlannedCall latest;

  /** The object that this one is a copy of, or null. */
  private transient ModelUDF original;

  ModelUDF() {
    OwnClasses.loadAll();
    AddedFiles.noteSources();
  }

  private Function function() {
    return OwnFunctions.of(getClass());
  }

  /** Whether the options default to the behaviour of H2O's tutorial template. */
  protected boolean followsTemplate() {
    return false;
  }

  @Override
  public void configure(MapredContext context) {
    task = context;
  }

  @Override
  public ObjectInspector initialize(ObjectInspector[] inspectors) throws UDFArgumentException {
    try {
      Arguments arguments =
          new Arguments(function(), followsTemplate(), inspectors, planned, task != null);
      planned = arguments.planned();
      latest = arguments;
      // Spark 4.3 plans with a copy, and ships the original, of which each call has its own.
      if (original != null && Spark.isPlanning()) {
        original.planned = planned;
        original.latest = arguments;
      }
      calls = new PerThread<>(() -> new RowCall(arguments, task), it -> it.scorer.close());
      return ResultReader.inspectorOf(function().resultType());
    } catch (ScoreDataException e) {
      throw Arguments.refusal(function(), e);
    }
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) throws HiveException {
    try {
      return calls.get().evaluate(arguments);
    } catch (ScoreDataException e) {
      ScoreDataException failure = e.in(function().sqlName());
      if (inFetchTask()) {
        throw new HiveException(failure.getMessage(), failure);
      }
      throw failure;
    }
  }

  /** For {@code ScoreDataBatches}: what scores a batch, or answers that it must go row by row. */
  @Override
  public final Predicate<VectorizedRowBatch> apply(Object[] setting) {
    return new VectorCall(this::currentCall, setting);
  }

  /** For Spark's extension: the call with which this object was last initialized. */
  @Override
  public final PlannedCall get() {
    return latest;
  }

  private RowCall currentCall() {
    return calls.get();
  }

  /**
   * A fetch task tells the client the message of a {@link HiveException}, and hides any other.
   * Everywhere else the exception must be unchecked, so that no vector adaptor turns it into NULL.
   */
  private static boolean inFetchTask() {
    return Arrays.stream(new Throwable().getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals("org.apache.hadoop.hive.ql.exec.FetchTask"));
  }

  @Override
  public void close() {
    if (calls != null) {
      calls.close();
    }
  }

  @Override
  public void copyToNewInstance(Object copy) throws UDFArgumentException {
    super.copyToNewInstance(copy);
    ((ModelUDF) copy).planned = planned;
    ((ModelUDF) copy).original = this;
  }

  /**
   * Names no file, because Hive would add it with no privilege check. An answer that is not null
   * still keeps Hive from folding a call into a constant, which not every result survives.
   */
  @Override
  public String[] getRequiredFiles() {
    return new String[0];
  }

  /** Hive takes expressions with equal text to be equal, and may compute only one of them. */
  @Override
  public String getDisplayString(String[] children) {
    String name = function().sqlName() + (followsTemplate() ? "_as_template" : "");
    return name + "(" + String.join(", ", children) + ")";
  }
}
