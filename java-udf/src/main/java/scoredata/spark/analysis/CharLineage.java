package scoredata.spark.analysis;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import scoredata.spark.compat.Trees;
import scoredata.spark.data.Types;

/**
 * The columns of a plan whose values may come from a CHAR. Spark marks a CHAR column itself, but an
 * expression over one is a plain STRING that still has the padding.
 */
final class CharLineage {
  private final Set<ExprId> doubted = new HashSet<>();

  CharLineage(List<LogicalPlan> plans) {
    plans.forEach(this::visit);
  }

  /** Returns whether any column of a plan, or of one below it, is doubted. */
  private boolean visit(LogicalPlan plan) {
    // What a common table expression reads may lie outside the plan at hand.
    boolean any = plan instanceof CTERelationRef;
    Set<ExprId> traced = new HashSet<>();
    for (LogicalPlan child : Trees.children(plan)) {
      any |= visit(child);
      if (!(plan instanceof Union)) {
        Trees.output(child).forEach(it -> traced.add(it.exprId()));
      }
    }
    boolean isOpaque = any;
    for (Expression expression : Trees.expressions(plan)) {
      if (expression instanceof Alias) {
        traced.add(((Alias) expression).exprId());
        if (mayPad(expression)) {
          doubted.add(((Alias) expression).exprId());
          any = true;
        }
      }
    }
    for (Attribute column : Trees.output(plan)) {
      if (Types.holdsChar(column.dataType(), column.metadata())
          || isOpaque && !traced.contains(column.exprId())) {
        doubted.add(column.exprId());
        any = true;
      }
    }
    return any;
  }

  /** Whether an expression's value may hold the padding of a CHAR. */
  boolean mayPad(Expression value) {
    return value.dataType().catalogString().matches("(?s).*(string|char).*")
        && Trees.exists(
            value,
            it ->
                it instanceof OuterReference
                    || it instanceof PlanExpression
                    || it instanceof Attribute && doubted.contains(((Attribute) it).exprId()));
  }
}
