package scoredata.hive;

import java.io.Serializable;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BinaryObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.io.BytesWritable;
import scoredata.bridge.AggregateState;
import scoredata.bridge.NativeCall;
import scoredata.bridge.ScoreDataException;
import scoredata.bridge.SqlFunction;

/**
 * The steps of an aggregate. Only those that see rows see the model argument, so the partial
 * result, a BINARY, carries all that the later steps need.
 *
 * <p>It is serializable so that Hive ships the object, with the planned digests, to the tasks.
 */
@SuppressWarnings("deprecation") // Hive's own signatures use the deprecated AggregationBuffer.
public final class AggregateEvaluator extends GenericUDAFEvaluator implements Serializable {
  private static final long serialVersionUID = 1L;

  private String name;
  private Planned planned = new Planned();

  private transient ModelUDAF resolver;
  private transient SqlFunction function;
  private transient Arguments arguments;
  private transient NativeCall call;
  private transient RowWriter writer;
  private transient BinaryObjectInspector partials;

  /** Hive creates the evaluator by reflection too. */
  public AggregateEvaluator() {}

  AggregateEvaluator(ModelUDAF resolver) {
    this.resolver = resolver;
    name = resolver.name();
    planned = resolver.planned;
  }

  @Override
  public ObjectInspector init(Mode mode, ObjectInspector[] inspectors) throws HiveException {
    super.init(mode, inspectors);
    close();
    try {
      function = new SqlFunction(name);
      if (mode == Mode.PARTIAL1 || mode == Mode.COMPLETE) {
        // Hive does not call configure on the evaluator of a window function.
        arguments =
            new Arguments(function, false, inspectors, planned, MapredContext.get() != null);
        planned = arguments.planned();
        if (resolver != null && Spark.isPlanning()) {
          resolver.planned = planned;
        }
      } else {
        partials = (BinaryObjectInspector) inspectors[0];
      }
      return mode == Mode.PARTIAL1 || mode == Mode.PARTIAL2
          ? PrimitiveObjectInspectorFactory.writableBinaryObjectInspector
          : Result.inspectorOf(function);
    } catch (ScoreDataException e) {
      throw Arguments.refusal(name, e);
    }
  }

  @Override
  public AggregationBuffer getNewAggregationBuffer() {
    return new Buffer();
  }

  @Override
  public void reset(AggregationBuffer buffer) {
    ((Buffer) buffer).state = new AggregateState();
  }

  @Override
  public void iterate(AggregationBuffer buffer, Object[] values) {
    if (arguments.standForNoRows(values)) {
      return;
    }
    ((Buffer) buffer).feeder = this;
    try {
      open();
      writer.writeValues(values);
      ((Buffer) buffer).state.add(call);
    } catch (ScoreDataException e) {
      throw e.in(name);
    }
  }

  @Override
  public Object terminatePartial(AggregationBuffer buffer) {
    return new BytesWritable(((Buffer) buffer).settled().bytes());
  }

  @Override
  public void merge(AggregationBuffer buffer, Object partial) {
    if (partial != null) {
      try {
        ((Buffer) buffer)
            .state.merge(function, partials.getPrimitiveWritableObject(partial).copyBytes());
      } catch (ScoreDataException e) {
        throw e.in(name);
      }
    }
  }

  /** Like SQL's own aggregates, that of no rows is NULL. */
  @Override
  public Object terminate(AggregationBuffer buffer) {
    AggregateState state = ((Buffer) buffer).settled();
    // A new reader each time, because a window function keeps the results of many calls.
    return state.isEmpty() ? null : Result.of(function).read(state.finish(function));
  }

  @Override
  public void close() {
    if (call != null) {
      call.close();
      call = null;
    }
  }

  private void open() {
    if (call == null) {
      call = arguments.open();
      writer = arguments.writerFor(call);
    }
  }

  /** One class for every mode, because Spark passes buffers between its evaluators. */
  @AggregationType(estimable = true)
  static final class Buffer extends AbstractAggregationBuffer {
    private AggregateState state = new AggregateState();

    /** The evaluator that saw the rows, and so knows the model. Another may finish the buffer. */
    private AggregateEvaluator feeder;

    private AggregateState settled() {
      if (state.hasWaitingRows()) {
        feeder.open();
        state.flush(feeder.call);
      }
      return state;
    }

    @Override
    public int estimate() {
      return state.size();
    }
  }
}
