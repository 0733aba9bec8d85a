package scoredata.spark.analysis;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scoredata.Function;
import scoredata.spark.compat.Trees;

/** Expands the stars of our calls in WHERE, as Spark itself does from release 4 on. */
public final class StarsInFilters extends Rule<LogicalPlan> {
  /** Spark makes one for each session. */
  public StarsInFilters() {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.resolved()) {
      return plan;
    }
    LogicalPlan node = Trees.mapChildren(plan, this::apply);
    return node instanceof Filter && node.childrenResolved()
        ? Trees.mapExpressions(node, it -> expand(it, ((Filter) node).child()))
        : node;
  }

  private static Expression expand(Expression expression, LogicalPlan input) {
    boolean isOurs =
        expression instanceof UnresolvedFunction && isOurs(Trees.listOf(expression, "nameParts"));
    return Trees.mapChildren(
        expression,
        it ->
            isOurs && star(it) != null
                ? Trees.structOf(star(it), input).orElse(it)
                : expand(it, input));
  }

  private static boolean isOurs(List<String> name) {
    return name.size() == 1
        && Stream.of(Function.values()).anyMatch(it -> it.sqlName().equalsIgnoreCase(name.get(0)));
  }

  /** The star that an argument is, or that is all of its struct; or null. */
  private static Star star(Expression argument) {
    List<Expression> fields = Collections.singletonList(argument);
    if (argument instanceof CreateNamedStruct) {
      fields = Trees.listOf(argument, "valExprs");
    } else if (argument instanceof UnresolvedFunction
        && Trees.listOf(argument, "nameParts").equals(Collections.singletonList("struct"))) {
      fields = Trees.children(argument);
    }
    return fields.size() == 1 && fields.get(0) instanceof Star ? (Star) fields.get(0) : null;
  }
}
