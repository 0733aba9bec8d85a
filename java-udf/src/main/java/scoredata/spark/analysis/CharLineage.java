package scoredata.spark.analysis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.unsafe.types.UTF8String;
import scoredata.Type;
import scoredata.spark.compat.Trees;
import scoredata.spark.data.Types;

/**
 * Follows the values of CHAR columns through a plan. Spark marks such a column itself, but an
 * expression over one is a plain STRING that still has the padding.
 */
final class CharLineage {
  /** What the trailing spaces of some text are. */
  enum Spaces {
    /** It has none, or is no text. */
    NONE,
    /** Its own. */
    OWN,
    /** The padding of a CHAR. */
    PADDING,
    /** Either. */
    DOUBTFUL;

    /** Those of a text that may be either of two. */
    Spaces or(Spaces other) {
      return this == NONE || this == other ? other : other == NONE ? this : DOUBTFUL;
    }
  }

  private final Map<ExprId, Spaces> columns = new HashMap<>();

  CharLineage(List<LogicalPlan> plans) {
    plans.forEach(this::visit);
  }

  /** Returns whether any column of a plan, or of one below it, may have padding. */
  private boolean visit(LogicalPlan plan) {
    // What a common table expression reads may lie outside the plan at hand.
    boolean mayPad = plan instanceof CTERelationRef;
    List<List<Attribute>> inputs = new ArrayList<>();
    for (LogicalPlan child : Trees.children(plan)) {
      mayPad |= visit(child);
      inputs.add(Trees.output(child));
    }
    for (Expression expression : Trees.expressions(plan)) {
      if (expression instanceof Alias) {
        Spaces spaces = of(expression);
        boolean isChar = spaces != Spaces.DOUBTFUL && isChar((Alias) expression);
        columns.put(((Alias) expression).exprId(), isChar ? Spaces.PADDING : spaces);
      }
    }
    List<Attribute> output = Trees.output(plan);
    Spaces untraced = mayPad ? Spaces.DOUBTFUL : Spaces.OWN;
    for (int i = 0; i < output.size(); i++) {
      Attribute column = output.get(i);
      if (plan instanceof Union) {
        int place = i;
        columns.put(
            column.exprId(),
            inputs.stream().map(it -> of(it.get(place))).reduce(Spaces.NONE, Spaces::or));
      }
      boolean holdsChar = Types.holdsChar(column.dataType(), column.metadata());
      columns.putIfAbsent(
          column.exprId(),
          isChar(column) ? Spaces.PADDING : holdsChar ? Spaces.DOUBTFUL : untraced);
      mayPad |= of(column).compareTo(Spaces.PADDING) >= 0;
    }
    return mayPad;
  }

  private static boolean isChar(NamedExpression column) {
    return Types.of(((Expression) column).dataType(), column.metadata()).equals(Type.CHAR);
  }

  /** What the trailing spaces of an expression's value are. */
  Spaces of(Expression value) {
    if (!value.dataType().catalogString().matches("(?s).*(string|char|binary).*")) {
      return Spaces.NONE;
    } else if (value instanceof Attribute) {
      return columns.getOrDefault(((Attribute) value).exprId(), Spaces.DOUBTFUL);
    } else if (value instanceof OuterReference || value instanceof PlanExpression) {
      return Spaces.DOUBTFUL;
    } else if (value instanceof Literal) {
      Object constant = ((Literal) value).value();
      return constant == null
              || constant instanceof UTF8String && !constant.toString().endsWith(" ")
          ? Spaces.NONE
          : Spaces.OWN;
    }
    Spaces spaces = Trees.children(value).stream().map(this::of).reduce(Spaces.NONE, Spaces::or);
    // A function can make spaces out of nothing, but a cast or a choice cannot.
    boolean onlyPasses =
        value instanceof Cast || value instanceof ConditionalExpression || value instanceof Alias;
    return spaces == Spaces.NONE && !onlyPasses ? Spaces.OWN : spaces;
  }
}
