package scoredata.hive.statement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** An expression as a statement's text has it, in either host's syntax. */
public final class Expression {
  public static final Expression STAR = new Expression("", null, "*", Collections.emptyList());

  /** The empty string unless it is a plain column. */
  public final String column;

  /** Null unless it is a string literal. */
  public final String literal;

  private final String function;
  private final List<Expression> operands;

  private Expression(String column, String literal, String function, List<Expression> operands) {
    this.column = column;
    this.literal = literal;
    this.function = function.toLowerCase(Locale.ROOT);
    this.operands = operands;
  }

  public static Expression column(String name) {
    return new Expression(name, null, "", Collections.emptyList());
  }

  public static Expression literal(String text) {
    return new Expression("", text, "", Collections.emptyList());
  }

  /** Any other expression. {@code CASE WHEN} is the function "when", and {@code CASE x} "case". */
  public static Expression of(String function, List<Expression> operands) {
    return new Expression("", null, function, operands);
  }

  /** An identifier as SQL. */
  public static String quoted(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  /** The operands that can become its value, which leaves out conditions. */
  List<Expression> values() {
    int start = function.equals("case") ? 1 : 0;
    if (start == 0 && !function.equals("if") && !function.equals("when")) {
      return operands;
    }
    List<Expression> values = new ArrayList<>();
    for (int i = start; i < operands.size(); i++) {
      if ((i - start) % 2 == 1 || i == operands.size() - 1) {
        values.add(operands.get(i));
      }
    }
    return values;
  }

  /** What fills a field of this struct. */
  public Expression field(String name) {
    for (int i = 0; function.equals("named_struct") && i + 1 < operands.size(); i += 2) {
      if (name.equalsIgnoreCase(operands.get(i).literal)) {
        return operands.get(i + 1);
      }
    }
    return column(name);
  }
}
