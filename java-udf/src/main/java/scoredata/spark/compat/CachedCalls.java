package scoredata.spark.compat;

import static scoredata.host.Reflection.call;

import java.util.Locale;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scoredata.Plan;
import scoredata.host.PlannedCall;
import scoredata.host.Reflection;

/**
 * Spark takes two calls of a Hive function to be equal if their names and arguments are. So it
 * would answer a query from a table that was cached while the function had another model.
 */
public final class CachedCalls {
  private final String function;
  private final Plan present;

  private CachedCalls(String function, Plan present) {
    this.function = "." + function.toLowerCase(Locale.ROOT);
    this.present = present;
  }

  /** Uncaches what a function of this bare name computed with other files than it has now. */
  public static void dropOutdated(Object session, String function, Plan present) {
    Object cache = call(call(session, "sharedState"), "cacheManager");
    if ((Boolean) call(cache, "isEmpty")) {
      return;
    }
    for (Object entry : Scala.list(Reflection.field(cache, "cachedData"))) {
      LogicalPlan plan = (LogicalPlan) call(entry, "plan");
      if (new CachedCalls(function, present).isOutdated(plan)) {
        call(cache, "uncacheQuery", session, plan, true, false);
      }
    }
  }

  private boolean isOutdated(LogicalPlan plan) {
    return Trees.exists(
        plan,
        node ->
            Trees.holds(node, this::isOutdatedCall)
                || Trees.<LogicalPlan>listOf(node, "subqueries").stream()
                    .anyMatch(this::isOutdated));
  }

  private boolean isOutdatedCall(Expression expression) {
    PlannedCall cached = HiveCalls.planOf(expression);
    return cached != null
        && ("." + call(expression, "name")).toLowerCase(Locale.ROOT).endsWith(function)
        && cached.plan().digests().keySet().equals(present.digests().keySet())
        && !cached.plan().digests().equals(present.digests());
  }
}
