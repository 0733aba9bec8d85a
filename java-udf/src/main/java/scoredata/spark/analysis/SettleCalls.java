package scoredata.spark.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.StringType;
import scoredata.Type;
import scoredata.spark.compat.Failures;
import scoredata.spark.compat.Trees;
import scoredata.spark.data.Types;
import scoredata.spark.expressions.Call;
import scoredata.spark.expressions.Calling;

/** Checks what only the whole analyzed plan shows of a call: where its columns come from. */
public final class SettleCalls extends Rule<LogicalPlan> {
  /** Spark makes one for each session. */
  public SettleCalls() {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    LogicalPlan node = Trees.mapChildren(plan, this::apply);
    if (!node.resolved() || !Trees.holds(node, it -> it instanceof Calling)) {
      return node;
    }
    CharLineage lineage = new CharLineage(Trees.children(node));
    return Trees.mapExpressions(node, it -> settle(it, node, lineage));
  }

  private static Expression settle(Expression given, LogicalPlan node, CharLineage lineage) {
    Expression expression = Trees.mapChildren(given, it -> settle(it, node, lineage));
    if (!(expression instanceof Calling)) {
      return expression;
    }
    Call call = ((Calling) expression).call();
    List<Expression> columns = Trees.children(expression);
    if (call.mayBeStar() && Trees.children(node).stream().anyMatch(it -> isStarOf(it, columns))) {
      throw Failures.refuse(
          call.function().sqlName()
              + ": it is given all columns of a DataFrame, as by a star, but their names are not the"
              + " model's features. Rename them, or add bind=position if they are in the model's order");
    }
    List<Type> types = new ArrayList<>();
    boolean isDoubtful = false;
    for (Expression column : columns) {
      CharLineage.Spaces spaces = lineage.of(column);
      Type type = Types.of(column.dataType());
      boolean isChar =
          spaces == CharLineage.Spaces.PADDING && column.dataType() instanceof StringType;
      types.add(isChar ? Type.CHAR : type);
      isDoubtful |= !isChar && spaces.compareTo(CharLineage.Spaces.PADDING) >= 0;
    }
    return ((Calling) expression).with(call.settled(types, isDoubtful));
  }

  private static boolean isStarOf(LogicalPlan source, List<Expression> columns) {
    List<Object> ids =
        columns.stream()
            .map(it -> it instanceof Attribute ? ((Attribute) it).exprId() : it)
            .collect(Collectors.toList());
    return Trees.exists(
        source,
        it ->
            Trees.output(it).stream()
                .map(Attribute::exprId)
                .collect(Collectors.toList())
                .equals(ids));
  }
}
