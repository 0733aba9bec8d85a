package scoredata.spark.expressions;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.types.DataType;
import scoredata.ScoreDataException;
import scoredata.spark.compat.Trees;
import scoredata.spark.data.ResultValues;
import scoredata.spark.data.Types;

/**
 * A call of a function that has a result for each row. It is evaluated a row at a time, where no
 * operator for batches has taken its place.
 */
@SuppressWarnings("serial") // Scala's lists are serializable, though their interface is not.
public final class ScoreCall extends Expression implements Calling, CodegenFallback, Serializable {
  private static final long serialVersionUID = 1L;

  private final Call call;
  private final scala.collection.immutable.List<Expression> arguments;
  private transient RowScorer.Scorers scorers;

  /** Takes an argument for each of the plan's used columns. */
  public ScoreCall(Call call, scala.collection.Seq<Expression> arguments) {
    this.call = call;
    this.arguments = Trees.seq(Trees.list(arguments));
  }

  @Override
  public Call call() {
    return call;
  }

  @Override
  public Expression with(Call other) {
    return new ScoreCall(other, arguments);
  }

  @Override
  public DataType dataType() {
    return Types.toSpark(call.function().resultType());
  }

  @Override
  public boolean nullable() {
    return true;
  }

  /** One that takes no columns is computed once, on the driver. */
  @Override
  public boolean foldable() {
    return Trees.list(arguments).isEmpty();
  }

  @Override
  public Object eval(InternalRow input) {
    if (scorers == null) {
      scorers = RowScorer.perThread(call, Trees.list(arguments));
    }
    RowScorer scorer = scorers.get();
    scorer.read(input);
    try {
      return ResultValues.of(scorer.run().column(), 0);
    } catch (ScoreDataException e) {
      throw e.in(prettyName());
    }
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }

  @Override
  public String prettyName() {
    return call.function().sqlName();
  }

  @Override
  public String sql() {
    return call.spell(Trees.<Expression>list(arguments).stream().map(Expression::sql));
  }

  @Override
  public String toString() {
    return call.spell(Trees.list(arguments).stream().map(Object::toString));
  }

  /** The narrower type gives it the signatures of both Scalas. */
  @Override
  public scala.collection.immutable.Seq<Expression> children() {
    return arguments;
  }

  @Override
  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> others) {
    return new ScoreCall(call, others);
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
    return new Object[] {call, arguments};
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof ScoreCall;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ScoreCall && Arrays.equals(elements(), ((ScoreCall) other).elements());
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
