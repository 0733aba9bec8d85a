package scoredata.spark.expressions;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.types.DataType;
import scoredata.Aggregation;
import scoredata.Results;
import scoredata.ScoreDataException;
import scoredata.spark.compat.Trees;
import scoredata.spark.data.ResultValues;
import scoredata.spark.data.Types;

/** A call of an aggregate function. */
@SuppressWarnings("serial") // Scala's lists are serializable, though their interface is not.
public final class ScoreAggregate extends TypedImperativeAggregate<Aggregation>
    implements Calling, Serializable {
  private static final long serialVersionUID = 1L;

  private final Call call;
  private final scala.collection.immutable.List<Expression> arguments;
  private final int ownOffset;
  private final int inputOffset;
  private transient RowScorer.Scorers scorers;

  /**
   * Takes an argument for each of the plan's used columns, and where its buffers lie in Spark's.
   */
  public ScoreAggregate(
      Call call, scala.collection.Seq<Expression> arguments, int ownOffset, int inputOffset) {
    this.call = call;
    this.arguments = Trees.seq(Trees.list(arguments));
    this.ownOffset = ownOffset;
    this.inputOffset = inputOffset;
  }

  @Override
  public Call call() {
    return call;
  }

  @Override
  public Expression with(Call other) {
    return new ScoreAggregate(other, arguments, ownOffset, inputOffset);
  }

  @Override
  public DataType dataType() {
    return Types.toSpark(call.function().resultType());
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public Aggregation createAggregationBuffer() {
    return new Aggregation(call.function());
  }

  @Override
  public Aggregation update(Aggregation state, InternalRow input) {
    if (scorers == null) {
      scorers = RowScorer.perThread(call, Trees.list(arguments));
    }
    RowScorer scorer = scorers.get();
    scorer.read(input);
    try {
      state.add(scorer.write());
      return state;
    } catch (ScoreDataException e) {
      throw e.in(prettyName());
    }
  }

  @Override
  public Aggregation merge(Aggregation state, Aggregation other) {
    return named(
        () -> {
          state.merge(other.toBytes());
          return state;
        });
  }

  /** Like SQL's own aggregates, that of no rows is NULL. */
  @Override
  public Object eval(Aggregation state) {
    Results report = named(state::result);
    return report == null ? null : ResultValues.of(report.column(), 0);
  }

  @Override
  public byte[] serialize(Aggregation state) {
    return named(state::toBytes);
  }

  @Override
  public Aggregation deserialize(byte[] bytes) {
    Aggregation state = createAggregationBuffer();
    state.merge(bytes);
    return state;
  }

  private <T> T named(Supplier<T> action) {
    try {
      return action.get();
    } catch (ScoreDataException e) {
      throw e.in(prettyName());
    }
  }

  @Override
  public int mutableAggBufferOffset() {
    return ownOffset;
  }

  @Override
  public int inputAggBufferOffset() {
    return inputOffset;
  }

  @Override
  public ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
    return new ScoreAggregate(call, arguments, offset, inputOffset);
  }

  @Override
  public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return new ScoreAggregate(call, arguments, ownOffset, offset);
  }

  @Override
  public String prettyName() {
    return call.function().sqlName();
  }

  @Override
  public String sql(boolean isDistinct) {
    return (isDistinct ? "DISTINCT " : "")
        + call.spell(Trees.<Expression>list(arguments).stream().map(Expression::sql));
  }

  @Override
  public String toAggString(boolean isDistinct) {
    return (isDistinct ? "distinct " : "")
        + call.spell(Trees.list(arguments).stream().map(Object::toString));
  }

  /** The narrower type gives it the signatures of both Scalas. */
  @Override
  public scala.collection.immutable.Seq<Expression> children() {
    return arguments;
  }

  @Override
  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> others) {
    return new ScoreAggregate(call, others, ownOffset, inputOffset);
  }

  /** The same under its signature in Scala 2.13. */
  public TreeNode<Expression> withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> others) {
    return withNewChildrenInternal((scala.collection.IndexedSeq<Expression>) others);
  }

  @Override
  public int productArity() {
    return elements().length;
  }

  @Override
  public Object productElement(int position) {
    return elements()[position];
  }

  /** What Spark copies it from, in the order of the constructor. */
  private Object[] elements() {
    return new Object[] {call, arguments, ownOffset, inputOffset};
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof ScoreAggregate;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ScoreAggregate
        && Arrays.equals(elements(), ((ScoreAggregate) other).elements());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(elements());
  }

  /**
   * Spark would find the fields of its JSON through Scala's reflection, which sees no Java class.
   */
  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // The items' class differs between releases.
  public scala.collection.immutable.List jsonFields() {
    return Trees.seq(Collections.emptyList());
  }
}
