package scoredata.spark.expressions;

import org.apache.spark.sql.catalyst.expressions.Expression;

/** An expression that calls one of our functions. */
public interface Calling {
  /** What it calls. */
  Call call();

  /** The same expression with another call of the same columns. */
  Expression with(Call other);
}
