package scoredata.spark.execution;

import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import scoredata.spark.compat.DriverLog;
import scoredata.spark.compat.Trees;
import scoredata.spark.expressions.ScoreCall;

/** Logs the operators in which {@link LiftCalls} has left a call. It changes nothing. */
public final class ExplainRows extends Rule<SparkPlan> {
  /** Spark makes one for each session. */
  public ExplainRows() {}

  @Override
  public SparkPlan apply(SparkPlan plan) {
    // A scan only lists the filters that are above it.
    if (!(plan instanceof ScoreExec)
        && !Trees.children(plan).isEmpty()
        && Trees.holds(plan, it -> it instanceof ScoreCall)) {
      DriverLog.explainRows(
          "a call in the operator "
              + plan.nodeName()
              + " cannot be computed ahead of it. That is so in a join's condition, a generator, a"
              + " lambda or a try_ function, under a random condition, beside input_file_name(),"
              + " and in a continuous stream");
    }
    Trees.children(plan).forEach(this::apply);
    return plan;
  }
}
