package scoredata.spark.execution;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;
import scoredata.spark.compat.Trees;
import scoredata.spark.expressions.ScoreCall;

/**
 * Moves an aggregate's inputs and a sort's keys that hold calls into a projection below it, where
 * {@link LiftCalls} finds them.
 */
public final class ProjectCalls extends Rule<LogicalPlan> {
  /** Spark makes one for each session. */
  public ProjectCalls() {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    LogicalPlan node = Trees.mapChildren(plan, this::apply);
    if (!(node instanceof Aggregate || node instanceof Sort)
        || !Trees.holds(node, it -> it instanceof ScoreCall)) {
      return node;
    }
    List<Alias> moved = new ArrayList<>();
    LogicalPlan changed = Trees.mapExpressions(node, it -> moveFrom(it, moved));
    if (moved.isEmpty()) {
      return node;
    }
    LogicalPlan input = Trees.children(node).get(0);
    List<Expression> columns = new ArrayList<>(Trees.output(input));
    columns.addAll(moved);
    changed =
        Trees.withChildren(
            changed, Collections.singletonList(Trees.make(Project.class, columns, input)));
    return node instanceof Sort ? Trees.make(Project.class, Trees.output(node), changed) : changed;
  }

  private static Expression moveFrom(Expression expression, List<Alias> moved) {
    if (expression instanceof SortOrder) {
      return Trees.mapChildren(expression, it -> move(it, null, moved));
    } else if (!(expression instanceof AggregateExpression)) {
      return Trees.mapChildren(expression, it -> moveFrom(it, moved));
    }
    AggregateExpression aggregate = (AggregateExpression) expression;
    Expression filter = aggregate.filter().isDefined() ? aggregate.filter().get() : null;
    if (filter != null && !filter.deterministic()) {
      return expression;
    }
    return Trees.mapChildren(
        expression,
        it ->
            it == filter
                ? move(it, null, moved)
                : Trees.mapChildren(it, input -> move(input, filter, moved)));
  }

  /**
   * The column for a value, which is computed only in rows that pass the filter, if there is one.
   */
  private static Expression move(Expression given, Expression filter, List<Alias> moved) {
    if (!Lifter.hasCall(given) || !given.deterministic() || given instanceof SortOrder) {
      return given;
    }
    Expression value =
        filter == null ? given : new If(filter, given, new Literal(null, given.dataType()));
    Alias column =
        moved.stream().filter(it -> it.child().semanticEquals(value)).findAny().orElse(null);
    if (column == null) {
      moved.add(column = Trees.alias(value, "_scored"));
    }
    return column.toAttribute();
  }
}
