package scoredata.spark.compat;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.internal.SQLConf;
import scala.Function1;
import scala.Option;
import scala.runtime.AbstractFunction1;
import scoredata.host.Reflection;

/**
 * Reads and makes Spark's expressions and plans. A {@code Seq} is another class in Scala 2.13 than
 * in 2.12, so whatever takes or returns one goes by reflection. An immutable list is both.
 */
@SuppressWarnings("unchecked") // Reflection loses the types that Spark declares.
public final class Trees {
  /** These are looked up once, because rules visit every node of every query. */
  private static final Method CHILDREN = method(TreeNode.class, "children");

  private static final Method WITH_CHILDREN = method(TreeNode.class, "withNewChildren");
  private static final Method EXPRESSIONS = method(QueryPlan.class, "expressions");
  private static final Method OUTPUT = method(QueryPlan.class, "output");

  private Trees() {}

  private static Method method(Class<?> type, String name) {
    return Stream.of(type.getDeclaredMethods())
        .filter(it -> it.getName().equals(name))
        .findAny()
        .get();
  }

  /** A function that Scala can call. */
  public static <A, B> Function1<A, B> lambda(Function<A, B> function) {
    return new AbstractFunction1<A, B>() {
      @Override
      public B apply(A argument) {
        return function.apply(argument);
      }
    };
  }

  /** The same for one that Scala gives a {@code Seq} of expressions. */
  public static <S> Function1<S, Expression> ofSeq(
      Function<List<Expression>, Expression> function) {
    return lambda(seq -> function.apply(list(seq)));
  }

  /** A new list of the items of any Scala collection. */
  public static <T> List<T> list(Object collection) {
    List<T> items = new ArrayList<>();
    for (scala.collection.Iterator<T> it = ((scala.collection.Iterable<T>) collection).iterator();
        it.hasNext(); ) {
      items.add(it.next());
    }
    return items;
  }

  /** The items as a {@code Seq} of either Scala. */
  public static <T> scala.collection.immutable.List<T> seq(List<? extends T> items) {
    Object all = scala.collection.immutable.Nil$.MODULE$;
    for (int i = items.size() - 1; i >= 0; i--) {
      all =
          new scala.collection.immutable.$colon$colon<T>(
              items.get(i), (scala.collection.immutable.List<T>) all);
    }
    return (scala.collection.immutable.List<T>) all;
  }

  /** The items of the {@code Seq} that a method returns. */
  public static <T> List<T> listOf(Object owner, String method) {
    return list(Reflection.call(owner, method));
  }

  /** A node's children. */
  public static <T extends TreeNode<T>> List<T> children(T node) {
    return list(Reflection.invoke(CHILDREN, node));
  }

  /** The node with other children; itself if they are the same. */
  public static <T extends TreeNode<T>> T withChildren(T node, List<T> children) {
    return (T) Reflection.invoke(WITH_CHILDREN, node, seq(children));
  }

  /** The node with each child changed. */
  public static <T extends TreeNode<T>> T mapChildren(T node, UnaryOperator<T> change) {
    return node.mapChildren(lambda(change));
  }

  /** Whether a node, or one below it, passes a test. */
  public static <T extends TreeNode<T>> boolean exists(T node, Predicate<T> test) {
    return node.find(lambda(it -> (Object) test.test(it))).isDefined();
  }

  /** An operator's own expressions. */
  public static List<Expression> expressions(QueryPlan<?> plan) {
    return list(Reflection.invoke(EXPRESSIONS, plan));
  }

  /** Whether a part of an operator's own expressions passes a test. */
  public static boolean holds(QueryPlan<?> plan, Predicate<Expression> test) {
    return expressions(plan).stream().anyMatch(it -> exists(it, test));
  }

  /** The operator with each of its own expressions changed. */
  public static <T extends QueryPlan<T>> T mapExpressions(
      T plan, UnaryOperator<Expression> change) {
    return plan.mapExpressions(lambda(change));
  }

  /** An operator's columns. */
  public static List<Attribute> output(QueryPlan<?> plan) {
    return list(Reflection.invoke(OUTPUT, plan));
  }

  /** Calls the constructor that takes these arguments, of which each list becomes a {@code Seq}. */
  public static <T> T make(Class<T> type, Object... arguments) {
    return Reflection.make(
        type,
        Stream.of(arguments).map(it -> it instanceof List ? seq((List<?>) it) : it).toArray());
  }

  /** An expression under a name, as a new column. */
  public static Alias alias(Expression value, String name) {
    List<Object> none = Collections.emptyList();
    return make(Alias.class, value, name, NamedExpression.newExprId(), none, Option.empty(), none);
  }

  /**
   * A struct of the columns that a star stands for, in those releases that let it be expanded so.
   */
  public static Optional<Expression> structOf(Star star, LogicalPlan input) {
    if (!Reflection.has(star, "expand", 2)) {
      return Optional.empty();
    }
    Object columns = Reflection.call(star, "expand", input, SQLConf.get().resolver());
    return Optional.of(
        (Expression)
            Reflection.call(
                org.apache.spark.sql.catalyst.expressions.CreateStruct$.MODULE$,
                "create",
                columns));
  }

  /** An immutable Scala map. */
  public static <V> scala.collection.immutable.Map<String, V> map(Map<String, V> entries) {
    Object all = Reflection.call(scala.collection.immutable.Map$.MODULE$, "empty");
    for (Map.Entry<String, V> entry : entries.entrySet()) {
      all = Reflection.call(all, "updated", entry.getKey(), entry.getValue());
    }
    return (scala.collection.immutable.Map<String, V>) all;
  }

  /** What DESCRIBE FUNCTION shows. */
  public static ExpressionInfo describe(Class<?> owner, String name, String usage) {
    return new ExpressionInfo(
        owner.getName(), null, name, usage, "", "", "", "", "", "", "java_udf");
  }
}
