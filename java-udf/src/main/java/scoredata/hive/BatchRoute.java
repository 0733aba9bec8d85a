package scoredata.hive;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

/**
 * Puts {@link ScoreDataBatches} into a finished plan. Hive gives a function a vector expression of
 * its own only up to three arguments, and has no interface for replacing one. So this visits the
 * fields that hold them: in each operator, in its descriptor, and in the expressions themselves.
 */
final class BatchRoute {
  private static final String AGGREGATION = "VectorAggregationDesc";

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  /** An expression that several fields share stays shared. */
  private final Map<Object, Object> replacements = new IdentityHashMap<>();

  /** Rewrites these tasks, and those that follow them. */
  void rewrite(Collection<? extends Task<?>> tasks) throws HiveException {
    for (Task<?> task : tasks == null ? Collections.<Task<?>>emptyList() : tasks) {
      if (seen.add(task)) {
        rewriteWork(task.getWork());
        rewrite(task.getDependentTasks());
      }
    }
  }

  private void rewriteWork(Object work) throws HiveException {
    if (work instanceof ExplainWork) {
      rewrite(explained(work));
    } else if (work instanceof MapredWork) {
      rewriteWork(((MapredWork) work).getMapWork());
      rewriteWork(((MapredWork) work).getReduceWork());
    } else if (work instanceof TezWork) {
      for (BaseWork part : ((TezWork) work).getAllWork()) {
        rewriteWork(part);
      }
    } else if (work instanceof BaseWork && ((BaseWork) work).getVectorMode()) {
      for (Operator<?> operator : ((BaseWork) work).getAllOperators()) {
        if (Reflection.has(operator, "getVectorDesc", 0)) {
          visitFields(operator);
          visitFields(Reflection.call(operator, "getVectorDesc"));
        }
      }
    }
  }

  /** The method's return type differs between releases. */
  @SuppressWarnings("unchecked")
  private static Collection<Task<?>> explained(Object work) {
    return (Collection<Task<?>>) Reflection.call(work, "getRootTasks");
  }

  private void visitFields(Object owner) throws HiveException {
    if (owner == null || !seen.add(owner)) {
      return;
    }
    for (Field field : fieldsOf(owner)) {
      Class<?> type =
          field.getType().isArray() ? field.getType().getComponentType() : field.getType();
      if (VectorExpression.class.isAssignableFrom(type)
          || type.getSimpleName().equals(AGGREGATION)) {
        Reflection.set(owner, field, visit(Reflection.get(owner, field)));
      }
    }
  }

  /** Returns what should stand in a value's place. */
  private Object visit(Object value) throws HiveException {
    if (value instanceof Object[]) {
      for (int i = 0; i < Array.getLength(value); i++) {
        Array.set(value, i, visit(Array.get(value, i)));
      }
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

  private static Object replacement(VectorUDFAdaptor adaptor) throws HiveException {
    ExprNodeGenericFuncDesc function = functionOf(adaptor);
    List<ExprNodeDesc> given = function.getChildren();
    // Not by its class, which may be another connection's.
    if (!Reflection.has(function.getGenericUDF(), ScoreDataBatches.SCORER, 3)
        || given.get(given.size() - 1).getTypeString().matches("(array|map)<.*")) {
      return adaptor;
    }
    VectorExpression[] children = adaptor.getChildExpressions();
    boolean skipsStruct =
        given.get(given.size() - 1).getTypeString().startsWith("struct<")
            && children != null
            && children.length == 1
            && isAdaptor(children[0])
            && functionOf(children[0]).getGenericUDF() instanceof GenericUDFNamedStruct
            && given.get(given.size() - 1).isSame(functionOf(children[0]));
    int output = (Integer) Reflection.call(adaptor, "getOutputColumnNum");
    Object batches = new ScoreDataBatches(function, output, adaptor.getArgDescs(), skipsStruct);
    for (Field field : fieldsOf(adaptor)) {
      if (!Modifier.isTransient(field.getModifiers())) {
        Reflection.set(batches, field, Reflection.get(adaptor, field));
      }
    }
    return batches;
  }

  private static ExprNodeGenericFuncDesc functionOf(Object adaptor) {
    return (ExprNodeGenericFuncDesc) Reflection.field(adaptor, "expr");
  }

  private static List<Field> fieldsOf(Object owner) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> type = owner.getClass(); type != Object.class; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          fields.add(field);
        }
      }
    }
    return fields;
  }
}
