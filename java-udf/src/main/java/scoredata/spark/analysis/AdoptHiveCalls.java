package scoredata.spark.analysis;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scoredata.Plan;
import scoredata.ScoreDataException;
import scoredata.host.PlannedCall;
import scoredata.spark.compat.DriverLog;
import scoredata.spark.compat.HiveCalls;
import scoredata.spark.compat.Session;
import scoredata.spark.compat.Trees;

/**
 * Puts our own expression in the place of each call of a scalar Hive function, with the model and
 * the binding that it has planned. So permanent functions and views get whole batches too.
 */
public final class AdoptHiveCalls extends Rule<LogicalPlan> {
  /** Spark makes one for each session. */
  public AdoptHiveCalls() {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    LogicalPlan node = Trees.mapChildren(plan, this::apply);
    return node.resolved() && Trees.holds(node, HiveCalls::isScalar)
        ? Trees.mapExpressions(node, AdoptHiveCalls::adopt)
        : node;
  }

  private static Expression adopt(Expression given) {
    Expression call = Trees.mapChildren(given, AdoptHiveCalls::adopt);
    PlannedCall planned = HiveCalls.isScalar(given) ? HiveCalls.planOf(given) : null;
    if (planned == null) {
      return call;
    }
    Plan plan = planned.plan();
    List<Expression> arguments = Trees.children(call);
    int count = arguments.size();
    List<Expression> columns;
    try {
      columns =
          plan.schema().hasNames()
              ? Binder.fieldsOf(arguments.get(count - 1))
              : arguments.subList(count - plan.schema().columns().size(), count);
    } catch (ScoreDataException e) {
      DriverLog.explainRows(e.getMessage());
      return call;
    }
    return Binder.expression(plan, planned.files(), new Session(), columns::get, false);
  }
}
