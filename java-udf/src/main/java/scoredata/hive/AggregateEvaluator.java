package scoredata.hive;

import java.io.Serializable;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BinaryObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.io.BytesWritable;
import scoredata.Aggregation;
import scoredata.Function;
import scoredata.Results;
import scoredata.ScoreDataException;
import scoredata.Scorer;
import scoredata.hive.compat.OwnClasses;
import scoredata.hive.compat.Spark;
import scoredata.hive.planning.Arguments;
import scoredata.hive.planning.OwnFunctions;
import scoredata.hive.planning.Planned;
import scoredata.hive.rows.ResultReader;
import scoredata.hive.rows.RowWriter;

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
  private transient Arguments arguments;
  private transient Scorer scorer;
  private transient RowWriter writer;
  private transient BinaryObjectInspector partials;

  /** Hive creates the evaluator by reflection too. */
  public AggregateEvaluator() {}

  AggregateEvaluator(ModelUDAF resolver) {
    this.resolver = resolver;
    name = OwnFunctions.of(resolver.getClass()).name();
    planned = resolver.planned;
  }

  private Function function() {
    return Function.valueOf(name);
  }

  @Override
  public ObjectInspector init(Mode mode, ObjectInspector[] inspectors) throws HiveException {
    super.init(mode, inspectors);
    close();
    OwnClasses.loadAll();
    try {
      if (mode == Mode.PARTIAL1 || mode == Mode.COMPLETE) {
        // Hive does not call configure on the evaluator of a window function.
        arguments =
            new Arguments(function(), false, inspectors, planned, MapredContext.get() != null);
        planned = arguments.planned();
        if (resolver != null && Spark.isPlanning()) {
          resolver.planned = planned;
          resolver.latest = arguments;
        }
      } else {
        partials = (BinaryObjectInspector) inspectors[0];
      }
      return mode == Mode.PARTIAL1 || mode == Mode.PARTIAL2
          ? PrimitiveObjectInspectorFactory.writableBinaryObjectInspector
          : ResultReader.inspectorOf(function().resultType());
    } catch (ScoreDataException e) {
      throw Arguments.refusal(function(), e);
    }
  }

  @Override
  public AggregationBuffer getNewAggregationBuffer() {
    return new Buffer(function());
  }

  @Override
  public void reset(AggregationBuffer buffer) {
    ((Buffer) buffer).state = new Aggregation(function());
  }

  @Override
  public void iterate(AggregationBuffer buffer, Object[] values) {
    if (arguments.standForNoRows(values)) {
      return;
    }
    ((Buffer) buffer).feeder = this;
    try {
      open();
      ((Buffer) buffer).state.add(writer.writeValues(values));
    } catch (ScoreDataException e) {
      throw e.in(function().sqlName());
    }
  }

  @Override
  public Object terminatePartial(AggregationBuffer buffer) {
    return new BytesWritable(((Buffer) buffer).settled().toBytes());
  }

  @Override
  public void merge(AggregationBuffer buffer, Object partial) {
    if (partial != null) {
      try {
        ((Buffer) buffer).state.merge(partials.getPrimitiveWritableObject(partial).copyBytes());
      } catch (ScoreDataException e) {
        throw e.in(function().sqlName());
      }
    }
  }

  /** Like SQL's own aggregates, that of no rows is NULL. */
  @Override
  public Object terminate(AggregationBuffer buffer) {
    Results report = ((Buffer) buffer).settled().result();
    // A new reader each time, because a window function keeps the results of many calls.
    return report == null
        ? null
        : ResultReader.of(function().resultType()).read(report.column(), 0);
  }

  @Override
  public void close() {
    if (scorer != null) {
      scorer.close();
      scorer = null;
    }
  }

  private void open() {
    if (scorer == null) {
      scorer = arguments.open();
      writer = new RowWriter(arguments, scorer);
    }
  }

  /** One class for every mode, because Spark passes buffers between its evaluators. */
  @AggregationType(estimable = true)
  static final class Buffer extends AbstractAggregationBuffer {
    private Aggregation state;

    /** The evaluator that saw the rows, and so knows the model. Another may finish the buffer. */
    private AggregateEvaluator feeder;

    Buffer(Function function) {
      state = new Aggregation(function);
    }

    private Aggregation settled() {
      if (state.hasWaitingRows()) {
        feeder.open();
        state.flush(feeder.scorer);
      }
      return state;
    }

    @Override
    public int estimate() {
      return state.size();
    }
  }
}
