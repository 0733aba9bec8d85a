package scoredata.spark.execution;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import scoredata.spark.compat.Trees;
import scoredata.spark.expressions.ScoreCall;

/**
 * Gives the calls of projections and filters to {@link ScoreExec}. Applied again, it changes
 * nothing.
 */
public final class LiftCalls extends Rule<SparkPlan> {
  /** Spark makes one for each session. */
  public LiftCalls() {}

  @Override
  public SparkPlan apply(SparkPlan plan) {
    // Such a stream passes each row on at once, so none may wait for a batch.
    boolean isContinuous =
        Trees.exists(
            plan,
            it -> it.nodeName().startsWith("Continuous") || it.nodeName().startsWith("RealTime"));
    return isContinuous || !Trees.exists(plan, LiftCalls::hasCall) ? plan : rewrite(plan, false);
  }

  private static boolean hasCall(SparkPlan plan) {
    return (plan instanceof ProjectExec || plan instanceof FilterExec)
        && Trees.holds(plan, it -> it instanceof ScoreCall);
  }

  /** Such as {@code input_file_name}, which would tell of the last row of a batch. */
  private static boolean asksForFile(SparkPlan plan) {
    return plan != null && Trees.holds(plan, it -> it.nodeName().startsWith("InputFile"));
  }

  /** A projection and the filter below it are taken together, so that they can share a call. */
  private static SparkPlan rewrite(SparkPlan plan, boolean isAskedAbove) {
    ProjectExec projection = plan instanceof ProjectExec ? (ProjectExec) plan : null;
    SparkPlan next = projection == null ? plan : projection.child();
    FilterExec filter = next instanceof FilterExec ? (FilterExec) next : null;
    boolean isAsked = isAskedAbove || asksForFile(plan) || asksForFile(filter);
    if (isAsked || !hasCall(plan) && !hasCall(filter)) {
      return Trees.mapChildren(plan, it -> rewrite(it, isAsked));
    }
    SparkPlan input = rewrite(filter == null ? next : filter.child(), false);
    Lifter lifter = new Lifter(input);
    if (filter != null) {
      conjuncts(filter.condition()).forEach(lifter::filter);
    }
    List<Expression> columns =
        projection == null
            ? new ArrayList<>(Trees.output(plan))
            : Trees.listOf(projection, "projectList");
    columns.replaceAll(lifter::lift);
    if (!lifter.hasLifted()) {
      SparkPlan filtered =
          filter == null ? input : Trees.withChildren(next, Collections.singletonList(input));
      return projection == null
          ? filtered
          : Trees.withChildren(plan, Collections.singletonList(filtered));
    }
    SparkPlan lifted = Trees.make(ProjectExec.class, columns, lifter.finish());
    lifted.copyTagsFrom(plan);
    return lifted;
  }

  /** The conditions of an AND, in their order. */
  private static List<Expression> conjuncts(Expression condition) {
    if (!(condition instanceof And)) {
      return Collections.singletonList(condition);
    }
    return Trees.children(condition).stream()
        .flatMap(it -> conjuncts(it).stream())
        .collect(Collectors.toList());
  }
}
