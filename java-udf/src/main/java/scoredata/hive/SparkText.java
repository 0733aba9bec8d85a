package scoredata.hive;

import static scoredata.hive.Reflection.call;
import static scoredata.hive.Scala.is;
import static scoredata.hive.Scala.list;
import static scoredata.hive.Scala.orNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import scoredata.bridge.ScoreDataException;

/** The SQL in which the call stands that Spark is resolving, read with Spark's own parser. */
final class SparkText {
  private static final String CATALYST = "org.apache.spark.sql.catalyst.";
  private static final String CHAR_TYPE = "__CHAR_VARCHAR_TYPE_STRING";

  private final Object state;
  private final Object origin = call(Reflection.find(CATALYST + "trees.CurrentOrigin"), "get");

  /** Spark keeps the text from release 3.3 on. */
  private final boolean isKept = Reflection.has(origin, "sqlText", 0);

  private final String text = isKept ? textOf(origin) : null;

  SparkText(Object session) {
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
  boolean isAbsent() {
    return isKept && text == null;
  }

  /** The call, or null. */
  WrittenCall written() {
    Integer start = text == null ? null : (Integer) orNull(call(origin, "startIndex"));
    Integer stop = text == null ? null : (Integer) orNull(call(origin, "stopIndex"));
    Object function = start == null || stop == null ? null : parse(start, stop);
    if (is(function, "WindowExpression") || is(function, "UnresolvedWindowExpression")) {
      function = list(call(function, "children")).get(0);
    }
    if (is(function, "ExpressionWithUnresolvedIdentifier")) {
      function = underAnyName(function);
    }
    return is(function, "UnresolvedFunction")
        ? new WrittenCall(expressions(call(function, "arguments")), resources(function), false)
        : null;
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
  private Object parse(String method, String part) {
    try {
      return call(call(state, "sqlParser"), method, part);
    } catch (ScoreDataException unreadable) {
      return null;
    }
  }

  private static List<Expression> expressions(Object nodes) {
    return list(nodes).stream().map(SparkText::expression).collect(Collectors.toList());
  }

  private static Expression expression(Object node) {
    if (is(node, "UnresolvedStar") || is(node, "UnresolvedStarExceptOrReplace")) {
      return Expression.STAR;
    } else if (is(node, "UnresolvedAttribute")) {
      return Expression.column(lastName(node));
    } else if (is(node, "Literal") && is(call(node, "value"), "UTF8String")) {
      return Expression.literal(call(node, "value").toString());
    }
    String function =
        is(node, "UnresolvedFunction") ? lastName(node) : is(node, "CaseWhen") ? "when" : "";
    return Expression.of(function, expressions(call(node, "children")));
  }

  private static String lastName(Object node) {
    return call(call(node, "nameParts"), "last").toString();
  }

  /** What the called function was created with. None if it is temporary, or may be another. */
  private List<String> resources(Object function) {
    List<String> resources = new ArrayList<>();
    Object catalog = call(state, "catalog");
    try {
      Object plain = parse("parseFunctionIdentifier", Syntax.quoted(lastName(function)));
      List<Object> parts = list(call(function, "nameParts"));
      Object searchesPath =
          call(call(state, "conf"), "getConfString", "spark.sql.path.enabled", "false");
      if (parts.size() > 1
          || !(Boolean) call(catalog, "isTemporaryFunction", plain)
              && !"true".equalsIgnoreCase(searchesPath.toString())) {
        Object name = parse("parseFunctionIdentifier", qualified(parts));
        for (Object it : list(call(call(catalog, "getFunctionMetadata", name), "resources"))) {
          resources.add(call(it, "uri").toString());
        }
      }
    } catch (ScoreDataException notInCatalog) {
      return Collections.emptyList();
    }
    return resources;
  }

  /** A name of Spark's own catalog as SQL. Within a view, a bare one is of the view's database. */
  private static String qualified(List<Object> parts) {
    List<Object> names = new ArrayList<>();
    if (parts.size() == 1) {
      Object context = call(Reflection.find(CATALYST + "analysis.AnalysisContext"), "get");
      names.addAll(list(call(context, "catalogAndNamespace")));
    }
    names.addAll(parts);
    return names.stream()
        .skip(names.size() > 2 && names.get(0).equals("spark_catalog") ? 1 : 0)
        .map(it -> Syntax.quoted(it.toString()))
        .collect(Collectors.joining("."));
  }

  /** The columns of the tables and views that the text names, and its aliases. */
  CharColumns columns() {
    CharColumns columns = new CharColumns();
    List<Object> nodes = Scala.parts(text == null ? null : parse("parsePlan", text));
    for (Object node : nodes) {
      if (is(node, "UnresolvedRelation")) {
        addColumns(list(call(node, "multipartIdentifier")), columns);
      }
    }
    for (Object node : nodes) {
      if (is(node, "Alias") && !columns.isEmpty()) {
        columns.addAlias(call(node, "name").toString(), expression(call(node, "child")));
      }
    }
    return columns;
  }

  private void addColumns(List<Object> table, CharColumns columns) {
    Object catalog = call(state, "catalog");
    Object schema;
    try {
      boolean isTemporary =
          table.size() == 1 && orNull(call(catalog, "getRawTempView", table.get(0))) != null;
      String sql = isTemporary ? Syntax.quoted(table.get(0).toString()) : qualified(table);
      Object name = parse("parseTableIdentifier", sql);
      schema = call(call(catalog, "getTempViewOrPermanentTableMetadata", name), "schema");
    } catch (ScoreDataException noTable) {
      return;
    }
    for (Object field : (Object[]) call(schema, "fields")) {
      Object metadata = call(field, "metadata");
      Object type =
          (Boolean) call(metadata, "contains", CHAR_TYPE)
              ? call(metadata, "getString", CHAR_TYPE)
              : call(call(field, "dataType"), "catalogString");
      columns.addColumn(call(field, "name").toString(), type.toString());
    }
  }
}
