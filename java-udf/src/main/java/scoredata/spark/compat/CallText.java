package scoredata.spark.compat;

import static scoredata.host.Reflection.call;
import static scoredata.spark.compat.Scala.is;
import static scoredata.spark.compat.Scala.list;
import static scoredata.spark.compat.Scala.orNull;

import scoredata.ScoreDataException;
import scoredata.host.Reflection;

/** The SQL in which the call stands that Spark is resolving, read with Spark's own parser. */
public final class CallText {
  private final Object state;
  private final Object origin =
      call(Reflection.find("org.apache.spark.sql.catalyst.trees.CurrentOrigin"), "get");

  /** Spark keeps the text from release 3.3 on. */
  private final boolean isKept = Reflection.has(origin, "sqlText", 0);

  private final String text = isKept ? textOf(origin) : null;

  /** Reads what this thread is resolving for a session. */
  public CallText(Object session) {
    state = call(session, "sessionState");
  }

  /** From release 4.1 on, positions count in the text that has the parameters' values in it. */
  private static String textOf(Object origin) {
    Object mapper =
        Reflection.has(origin, "positionMapper", 0) ? orNull(call(origin, "positionMapper")) : null;
    return (String)
        (mapper == null ? orNull(call(origin, "sqlText")) : call(mapper, "substitutedText"));
  }

  /** Whether the DataFrame API made the call. */
  public boolean isAbsent() {
    return isKept && text == null;
  }

  /** The unresolved call, or null. */
  public Object function() {
    Integer start = text == null ? null : (Integer) orNull(call(origin, "startIndex"));
    Integer stop = text == null ? null : (Integer) orNull(call(origin, "stopIndex"));
    Object function = start == null || stop == null ? null : parse(start, stop);
    if (is(function, "WindowExpression") || is(function, "UnresolvedWindowExpression")) {
      function = list(call(function, "children")).get(0);
    }
    if (is(function, "ExpressionWithUnresolvedIdentifier")) {
      function = underAnyName(function);
    }
    return is(function, "UnresolvedFunction") ? function : null;
  }

  /**
   * The call that {@code IDENTIFIER(name)(...)} becomes. From release 4 on, it takes its arguments.
   */
  private Object underAnyName(Object call) {
    Object name = call(parse("parseExpression", "no_function"), "nameParts");
    Object builder = call(call, "exprBuilder");
    return Reflection.has(call, "otherExprs", 0)
        ? Scala.apply(builder, name, call(call, "otherExprs"))
        : Scala.apply(builder, name);
  }

  /** Spark counts code points. */
  private Object parse(int start, int stop) {
    if (stop >= text.codePointCount(0, text.length()) || start < 0 || start > stop) {
      return null;
    }
    int from = text.offsetByCodePoints(0, start);
    int to = text.offsetByCodePoints(from, stop + 1 - start);
    return parse("parseExpression", text.substring(from, to));
  }

  /** Null for text of another kind than the parser's method takes. */
  public Object parse(String method, String part) {
    try {
      return call(call(state, "sqlParser"), method, part);
    } catch (ScoreDataException unreadable) {
      return null;
    }
  }

  /** The unresolved plan of the whole text, or null. */
  public Object statement() {
    return text == null ? null : parse("parsePlan", text);
  }
}
