package scoredata.hive.vector;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.vector.expressions.VectorExpression;
import org.apache.hadoop.hive.ql.exec.vector.udf.VectorUDFAdaptor;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.ExplainWork;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.plan.MapredWork;
import org.apache.hadoop.hive.ql.plan.TezWork;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFNamedStruct;
import org.apache.hive.common.util.HiveVersionInfo;
import scoredata.Function;
import scoredata.ScoreDataException;
import scoredata.hive.compat.VectorPlans;
import scoredata.hive.planning.Batches;
import scoredata.hive.planning.OwnFunctions;

/**
 * Puts {@link ScoreDataBatches} into a finished plan. Hive gives a function a vector expression of
 * its own only up to three arguments, and has no interface for replacing one. So this visits the
 * fields that hold them: in each operator, in its descriptor, and in the expressions themselves.
 */
public final class BatchRoute {
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  /** An expression that several fields share stays shared. */
  private final Map<Object, Object> replacements = new IdentityHashMap<>();

  private final Configuration settings;

  private BatchRoute(Configuration settings) {
    this.settings = settings;
  }

  /** Rewrites a statement's tasks, and logs why any call is left to take one row at a time. */
  public static void arrange(Collection<? extends Task<?>> tasks, Configuration settings) {
    // Hive 2's vectorized operators keep their expressions in other ways.
    if (HiveVersionInfo.getVersion().startsWith("2.") || !Batches.areOn(settings)) {
      return;
    }
    try {
      new BatchRoute(settings).rewrite(tasks);
    } catch (LinkageError | ScoreDataException e) {
      // A vendor's Hive may differ within. Each replacement stands alone, so the plan is sound.
      Batches.explain(settings, "the plans of this Hive cannot be changed (" + e + ")");
    }
    if (tasks.isEmpty() && Batches.areAsked(settings)) {
      Batches.explain(
          settings,
          "Hive runs this query inside the server, as a fetch task. For a large table, 'SET"
              + " hive.fetch.task.conversion=none'");
    }
  }

  /** Rewrites these tasks, and those that follow them. */
  private void rewrite(Collection<? extends Task<?>> tasks) {
    for (Task<?> task : tasks == null ? Collections.<Task<?>>emptyList() : tasks) {
      if (seen.add(task)) {
        rewriteWork(task.getWork());
        rewrite(task.getDependentTasks());
      }
    }
  }

  private void rewriteWork(Object work) {
    if (work instanceof ExplainWork) {
      rewrite(VectorPlans.explained((ExplainWork) work));
    } else if (work instanceof MapredWork) {
      rewriteWork(((MapredWork) work).getMapWork());
      rewriteWork(((MapredWork) work).getReduceWork());
    } else if (work instanceof TezWork) {
      for (BaseWork part : ((TezWork) work).getAllWork()) {
        rewriteWork(part);
      }
    } else if (work instanceof BaseWork && ((BaseWork) work).getVectorMode()) {
      for (Operator<?> operator : ((BaseWork) work).getAllOperators()) {
        Object descriptor = VectorPlans.descriptorOf(operator);
        if (descriptor != null) {
          visitFields(operator);
          visitFields(descriptor);
        }
      }
    } else if (work instanceof BaseWork && Batches.areAsked(settings)) {
      RowWork.explain((BaseWork) work, settings);
    }
  }

  private void visitFields(Object owner) {
    if (owner != null && seen.add(owner)) {
      VectorPlans.replaceExpressions(owner, this::visit);
      if (owner instanceof VectorExpression) {
        UnusedRows.arrange((VectorExpression) owner);
      }
    }
  }

  /** Returns what should stand in a value's place. */
  private Object visit(Object value) {
    if (value instanceof Object[]) {
      Arrays.asList((Object[]) value).replaceAll(this::visit);
      return value;
    }
    visitFields(value);
    if (isAdaptor(value) && !replacements.containsKey(value)) {
      replacements.put(value, replacement((VectorUDFAdaptor) value));
    }
    return replacements.getOrDefault(value, value);
  }

  private static boolean isAdaptor(Object value) {
    return value != null && value.getClass() == VectorUDFAdaptor.class;
  }

  private static Object replacement(VectorUDFAdaptor adaptor) {
    ExprNodeGenericFuncDesc call = VectorPlans.functionOf(adaptor);
    Function function = OwnFunctions.of(call.getGenericUDF().getClass());
    if (function == null) {
      return adaptor;
    }
    try {
      VectorUDFAdaptor batches =
          new ScoreDataBatches(
              call,
              VectorPlans.outputOf(adaptor),
              adaptor.getArgDescs(),
              skipsStruct(call, adaptor.getChildExpressions()),
              !function.reportsFailures());
      VectorPlans.copy(adaptor, batches);
      return batches;
    } catch (HiveException e) {
      throw new ScoreDataException(e.toString(), e);
    }
  }

  /** Whether a call's only computed argument is its last, a {@code named_struct}. */
  private static boolean skipsStruct(ExprNodeGenericFuncDesc call, VectorExpression[] computed) {
    if (computed == null || computed.length != 1 || !isAdaptor(computed[0])) {
      return false;
    }
    ExprNodeGenericFuncDesc child = VectorPlans.functionOf((VectorUDFAdaptor) computed[0]);
    List<ExprNodeDesc> given = call.getChildren();
    return child.getGenericUDF() instanceof GenericUDFNamedStruct
        && given.get(given.size() - 1).isSame(child);
  }
}
