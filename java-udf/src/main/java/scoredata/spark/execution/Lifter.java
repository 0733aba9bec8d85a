package scoredata.spark.execution;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import scoredata.spark.compat.Trees;
import scoredata.spark.expressions.RaiseProblem;
import scoredata.spark.expressions.ScoreCall;

/**
 * Takes calls out of expressions, and stacks the operators that compute them on an input.
 *
 * <p>A call within IF, CASE, COALESCE, AND or OR has <i>guards</i>: the conditions, never NULL,
 * under which Spark would reach it. Only rows that pass them have their arguments computed, and are
 * scored.
 */
final class Lifter {
  private final List<Lifted> lifted = new ArrayList<>();

  /** What is not yet in the plan: first these conditions, and then these calls. */
  private final List<Expression> conditions = new ArrayList<>();

  private final List<Lifted> waiting = new ArrayList<>();
  private SparkPlan plan;

  Lifter(SparkPlan input) {
    plan = input;
  }

  static boolean hasCall(Expression expression) {
    return Trees.exists(expression, it -> it instanceof ScoreCall);
  }

  boolean hasLifted() {
    return !lifted.isEmpty();
  }

  /** Adds a filter's next condition. Its calls see only the rows that passed the earlier ones. */
  void filter(Expression condition) {
    Expression rest = lift(condition);
    addWaitingCalls();
    conditions.add(rest);
  }

  /** The expression with columns in the place of its calls. */
  Expression lift(Expression expression) {
    return lift(expression, Collections.emptyList());
  }

  /** The operator that has those columns. */
  SparkPlan finish() {
    addWaitingCalls();
    addConditions();
    return plan;
  }

  private Expression lift(Expression expression, List<Expression> guards) {
    boolean isUnderstood =
        expression instanceof If
            || expression instanceof CaseWhen
            || expression instanceof Coalesce;
    if (!hasCall(expression)
        || !guards.stream().allMatch(Expression::deterministic)
        || expression instanceof LambdaFunction
        || expression instanceof TryEval
        || expression instanceof ConditionalExpression && !isUnderstood) {
      return expression;
    }
    List<Expression> children = Trees.children(expression);
    List<Expression> reached = new ArrayList<>(guards);
    for (int i = 0; i < children.size(); i++) {
      List<Expression> own = new ArrayList<>(reached);
      Expression before = i == 0 ? null : children.get(i - 1);
      if ((expression instanceof If || expression instanceof CaseWhen) && i % 2 == 1) {
        own.add(is(before, true));
        reached.add(new Not(is(before, true)));
      } else if (i > 0
          && (expression instanceof And
              || expression instanceof Or
              || expression instanceof Coalesce)) {
        reached.add(
            expression instanceof Coalesce
                ? new IsNull(before)
                : new Not(is(before, expression instanceof Or)));
        own = reached;
      }
      children.set(i, lift(children.get(i), own));
    }
    Expression rest = Trees.withChildren(expression, children);
    return rest instanceof ScoreCall ? columnFor((ScoreCall) rest, guards) : rest;
  }

  private static Expression truth(boolean value) {
    return new Literal(value, DataTypes.BooleanType);
  }

  private static Expression is(Expression condition, boolean value) {
    return new EqualNullSafe(condition, truth(value));
  }

  private Expression columnFor(ScoreCall call, List<Expression> guards) {
    for (Lifted earlier : lifted) {
      if (earlier.call.semanticEquals(call)
          && earlier.guards.stream().allMatch(it -> guards.stream().anyMatch(it::semanticEquals))) {
        return earlier.result();
      }
    }
    if (Stream.concat(Stream.of(call), guards.stream()).anyMatch(this::needsWaitingCall)) {
      addWaitingCalls();
    }
    Lifted next = new Lifted(call, guards);
    lifted.add(next);
    waiting.add(next);
    return next.result();
  }

  private boolean needsWaitingCall(Expression expression) {
    return waiting.stream().anyMatch(it -> expression.references().contains(it.value));
  }

  private void addConditions() {
    if (!conditions.isEmpty()) {
      plan = new FilterExec(conditions.stream().reduce(And::new).get(), plan);
      conditions.clear();
    }
  }

  private void addWaitingCalls() {
    if (waiting.isEmpty()) {
      return;
    }
    addConditions();
    List<Alias> computed = new ArrayList<>();
    List<Expression> calls = new ArrayList<>();
    List<Expression> guards = new ArrayList<>();
    List<Attribute> results = new ArrayList<>();
    for (Lifted it : waiting) {
      Expression guard = it.guards.stream().reduce(And::new).orElse(truth(true));
      calls.add(
          Trees.<Expression>mapChildren(it.call, argument -> plain(argument, guard, computed)));
      guards.add(plain(guard, truth(true), computed));
      results.add(it.value);
      results.add(it.problem);
    }
    waiting.clear();
    plan = new ScoreExec(Trees.seq(calls), Trees.seq(guards), Trees.seq(results), input(computed));
  }

  /** A column or a constant for a value, which is computed only where a guard holds. */
  private static Expression plain(Expression value, Expression guard, List<Alias> computed) {
    if (value instanceof Attribute || value instanceof Literal) {
      return value;
    }
    Expression guarded =
        guard instanceof Literal
            ? value
            : new If(guard, value, new Literal(null, value.dataType()));
    Alias column =
        computed.stream().filter(it -> it.child().semanticEquals(guarded)).findAny().orElse(null);
    if (column == null) {
      computed.add(column = Trees.alias(guarded, "_given"));
    }
    return column.toAttribute();
  }

  private SparkPlan input(List<Alias> computed) {
    if (!computed.isEmpty()) {
      List<Expression> columns = new ArrayList<>(Trees.output(plan));
      columns.addAll(computed);
      return Trees.make(ProjectExec.class, columns, plan);
    }
    // A projection that only drops columns would turn a scan's batches into rows.
    boolean onlyDrops =
        plan instanceof ProjectExec
            && Trees.expressions(plan).stream().allMatch(it -> it instanceof Attribute);
    return onlyDrops && ((ProjectExec) plan).child().supportsColumnar()
        ? ((ProjectExec) plan).child()
        : plan;
  }

  /** A call, with the two columns that take its place. */
  private static final class Lifted {
    final ScoreCall call;
    final List<Expression> guards;
    final Attribute value;
    final Attribute problem;

    Lifted(ScoreCall call, List<Expression> guards) {
      this.call = call;
      this.guards = new ArrayList<>(guards);
      value = Trees.alias(call, "_result").toAttribute();
      problem = Trees.alias(new Literal(null, DataTypes.StringType), "_problem").toAttribute();
    }

    Expression result() {
      return call.call().function().reportsFailures()
          ? value
          : Trees.make(
              Coalesce.class, Arrays.asList(new RaiseProblem(problem, value.dataType()), value));
    }
  }
}
