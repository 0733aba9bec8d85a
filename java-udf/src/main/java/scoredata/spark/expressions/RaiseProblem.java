package scoredata.spark.expressions;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.types.DataType;
import scoredata.ScoreDataException;
import scoredata.spark.compat.Trees;

/**
 * Throws a row's problem if it has one, and is NULL otherwise. It stands where a result is used, so
 * a row whose result is not used fails nothing.
 */
@SuppressWarnings("serial") // Each of Spark's expressions and types is serializable.
public final class RaiseProblem extends Expression implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Expression problem;
  private final DataType type;

  /** Takes the problem's text, and the type of the result. */
  public RaiseProblem(Expression problem, DataType type) {
    this.problem = problem;
    this.type = type;
  }

  /** The narrower type gives it the signatures of both Scalas. */
  @Override
  public scala.collection.immutable.Seq<Expression> children() {
    return Trees.seq(Collections.singletonList(problem));
  }

  @Override
  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> others) {
    return new RaiseProblem(Trees.<Expression>list(others).get(0), type);
  }

  /** The same under its signature in Scala 2.13. */
  public TreeNode<Expression> withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> others) {
    return withNewChildrenInternal((scala.collection.IndexedSeq<Expression>) others);
  }

  @Override
  public DataType dataType() {
    return type;
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public Object eval(InternalRow input) {
    Object text = problem.eval(input);
    if (text != null) {
      throw new ScoreDataException(text.toString());
    }
    return null;
  }

  /** The code names no class of ours, since its compiler may not see the added JARs. */
  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode text = problem.genCode(context);
    String check =
        "if (!" + text.isNull() + ") throw new RuntimeException(" + text.value() + ".toString());";
    CodeBlock code =
        Trees.make(CodeBlock.class, Collections.singletonList(check), Collections.emptyList());
    return new ExprCode(
        text.code().$plus(code), JavaCode.isNullExpression("true"), JavaCode.defaultLiteral(type));
  }

  @Override
  public String toString() {
    return "raise(" + problem + ")";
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
    return new Object[] {problem, type};
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof RaiseProblem;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RaiseProblem
        && Arrays.equals(elements(), ((RaiseProblem) other).elements());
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
