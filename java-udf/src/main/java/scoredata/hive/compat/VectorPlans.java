package scoredata.hive.compat;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.vector.expressions.VectorExpression;
import org.apache.hadoop.hive.ql.exec.vector.udf.VectorUDFAdaptor;
import org.apache.hadoop.hive.ql.plan.ExplainWork;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import scoredata.host.Reflection;

/** The insides of a vectorized plan, for which Hive has no interface that its releases share. */
public final class VectorPlans {
  private static final String AGGREGATION = "VectorAggregationDesc";

  private VectorPlans() {}

  /** The tasks that an EXPLAIN shows. */
  @SuppressWarnings("unchecked") // The method's return type differs between releases.
  public static Collection<Task<?>> explained(ExplainWork work) {
    return (Collection<Task<?>>) Reflection.call(work, "getRootTasks");
  }

  /** The arguments of all aggregates of a GROUP BY. */
  @SuppressWarnings("unchecked") // The methods' return types differ between releases.
  public static List<ExprNodeDesc> aggregated(GroupByDesc plan) {
    List<ExprNodeDesc> all = new ArrayList<>();
    for (Object aggregate : (List<?>) Reflection.call(plan, "getAggregators")) {
      all.addAll((List<ExprNodeDesc>) Reflection.call(aggregate, "getParameters"));
    }
    return all;
  }

  /** A vectorized operator's descriptor, or null. */
  public static Object descriptorOf(Operator<?> operator) {
    return Reflection.has(operator, "getVectorDesc", 0)
        ? Reflection.call(operator, "getVectorDesc")
        : null;
  }

  /** Changes each field that holds an expression or an aggregation, or an array of them. */
  public static void replaceExpressions(Object owner, UnaryOperator<Object> change) {
    for (Field field : fieldsOf(owner)) {
      Class<?> type =
          field.getType().isArray() ? field.getType().getComponentType() : field.getType();
      if (VectorExpression.class.isAssignableFrom(type)
          || type.getSimpleName().equals(AGGREGATION)) {
        Reflection.set(owner, field, change.apply(Reflection.get(owner, field)));
      }
    }
  }

  /** The call that an adaptor evaluates. */
  public static ExprNodeGenericFuncDesc functionOf(VectorUDFAdaptor adaptor) {
    return (ExprNodeGenericFuncDesc) Reflection.field(adaptor, "expr");
  }

  /** The column that takes an expression's results. */
  public static int outputOf(VectorExpression expression) {
    return (Integer) Reflection.call(expression, "getOutputColumnNum");
  }

  /** The columns of an expression's operands in order, or none if it does not list them. */
  public static int[] inputsOf(VectorExpression expression) {
    for (Field field : fieldsOf(expression)) {
      if (field.getType() == int[].class
          && field.getName().matches("inputColumns|inputColumnNum")) {
        return Optional.ofNullable((int[]) Reflection.get(expression, field)).orElse(new int[0]);
      }
    }
    return new int[0];
  }

  /** Gives an adaptor all that another one was planned with. */
  public static void copy(VectorUDFAdaptor from, VectorUDFAdaptor to) {
    for (Field field : fieldsOf(from)) {
      if (!Modifier.isTransient(field.getModifiers())) {
        Reflection.set(to, field, Reflection.get(from, field));
      }
    }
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
