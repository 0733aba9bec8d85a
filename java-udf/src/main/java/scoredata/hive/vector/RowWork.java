package scoredata.hive.vector;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import scoredata.hive.compat.VectorPlans;
import scoredata.hive.planning.Batches;
import scoredata.hive.planning.OwnFunctions;

/** A part of a plan that Hive has not vectorized. */
final class RowWork {
  private static final String VECTORIZED = "hive.vectorized.execution.enabled";

  private RowWork() {}

  /** Logs the reason, if the part has one of our calls. */
  static void explain(BaseWork work, Configuration settings) {
    if (work.getAllOperators().stream().noneMatch(it -> hasCall(expressionsOf(it)))) {
      return;
    }
    Object reason = work.getNotVectorizedReason();
    Batches.explain(
        settings,
        !settings.getBoolean(VECTORIZED, true)
            ? VECTORIZED + " is false for this statement"
            : "Hive did not vectorize a task that calls it ("
                + (reason == null ? "EXPLAIN VECTORIZATION shows why" : reason)
                + ")");
  }

  private static List<ExprNodeDesc> expressionsOf(Operator<?> operator) {
    List<ExprNodeDesc> all = new ArrayList<>();
    if (operator.getColumnExprMap() != null) {
      all.addAll(operator.getColumnExprMap().values());
    }
    Object plan = operator.getConf();
    if (plan instanceof FilterDesc) {
      all.add(((FilterDesc) plan).getPredicate());
    } else if (plan instanceof SelectDesc && ((SelectDesc) plan).getColList() != null) {
      all.addAll(((SelectDesc) plan).getColList());
    } else if (plan instanceof GroupByDesc) {
      all.addAll(VectorPlans.aggregated((GroupByDesc) plan));
    }
    return all;
  }

  private static boolean hasCall(List<ExprNodeDesc> expressions) {
    return expressions != null
        && expressions.stream()
            .anyMatch(it -> it != null && (isCall(it) || hasCall(it.getChildren())));
  }

  private static boolean isCall(ExprNodeDesc expression) {
    return expression instanceof ExprNodeGenericFuncDesc
        && OwnFunctions.of(((ExprNodeGenericFuncDesc) expression).getGenericUDF().getClass())
            != null;
  }
}
