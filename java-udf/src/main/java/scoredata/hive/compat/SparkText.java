package scoredata.hive.compat;

import static scoredata.host.Reflection.call;
import static scoredata.spark.compat.Scala.is;
import static scoredata.spark.compat.Scala.list;
import static scoredata.spark.compat.Scala.orNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import scoredata.ScoreDataException;
import scoredata.hive.statement.CharColumns;
import scoredata.hive.statement.Expression;
import scoredata.hive.statement.WrittenCall;
import scoredata.host.Reflection;
import scoredata.spark.compat.CallText;
import scoredata.spark.compat.CatalogFunction;
import scoredata.spark.compat.Scala;

/** What the text of the statement that Spark is resolving says of a call. */
final class SparkText {
  private static final String CATALYST = "org.apache.spark.sql.catalyst.";
  private static final String CHAR_TYPE = "__CHAR_VARCHAR_TYPE_STRING";

  private final Object session;
  private final Object state;
  private final CallText text;
  private String functionName;

  SparkText(Object session) {
    this.session = session;
    state = call(session, "sessionState");
    text = new CallText(session);
  }

  /** Whether the DataFrame API made the call. */
  boolean isAbsent() {
    return text.isAbsent();
  }

  /** The call, or null. */
  WrittenCall written() {
    Object function = text.function();
    if (function == null) {
      CatalogFunction.noteAll(session);
      return null;
    }
    functionName = lastName(function);
    return new WrittenCall(expressions(call(function, "arguments")), resources(function), false);
  }

  /** The name of the function of {@link #written}, without its database. */
  String functionName() {
    return functionName;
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
    Object plain = text.parse("parseFunctionIdentifier", Expression.quoted(lastName(function)));
    List<Object> parts = list(call(function, "nameParts"));
    if (parts.size() == 1
        && !isHiddenFromView(lastName(function))
        && (Boolean) call(call(state, "catalog"), "isTemporaryFunction", plain)) {
      return Collections.emptyList();
    }
    Object searchesPath =
        call(call(state, "conf"), "getConfString", "spark.sql.path.enabled", "false");
    Object name =
        parts.size() == 1 && "true".equalsIgnoreCase(searchesPath.toString())
            ? null
            : text.parse("parseFunctionIdentifier", qualified(parts));
    if (name == null) {
      CatalogFunction.noteAll(session);
      return Collections.emptyList();
    }
    return new CatalogFunction(session, name).follow();
  }

  /** A view sees only the temporary functions that it was created with. */
  private static boolean isHiddenFromView(String function) {
    return !list(call(context(), "catalogAndNamespace")).isEmpty()
        && list(call(context(), "referredTempFunctionNames")).stream()
            .noneMatch(it -> function.equalsIgnoreCase(it.toString()));
  }

  private static Object context() {
    return call(Reflection.find(CATALYST + "analysis.AnalysisContext"), "get");
  }

  /** A name of Spark's own catalog as SQL. Within a view, a bare one is of the view's database. */
  private static String qualified(List<Object> parts) {
    List<Object> names = new ArrayList<>();
    if (parts.size() == 1) {
      names.addAll(list(call(context(), "catalogAndNamespace")));
    }
    names.addAll(parts);
    return names.stream()
        .skip(names.size() > 2 && names.get(0).equals("spark_catalog") ? 1 : 0)
        .map(it -> Expression.quoted(it.toString()))
        .collect(Collectors.joining("."));
  }

  /** The columns of the tables and views that the text names, and its aliases. */
  CharColumns columns() {
    CharColumns columns = new CharColumns();
    List<Object> nodes = Scala.parts(text.statement());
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
      String sql = isTemporary ? Expression.quoted(table.get(0).toString()) : qualified(table);
      Object name = text.parse("parseTableIdentifier", sql);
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
