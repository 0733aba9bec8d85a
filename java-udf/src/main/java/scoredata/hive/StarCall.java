package scoredata.hive;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import scoredata.bridge.ModelArgument;
import scoredata.bridge.NativeCall;
import scoredata.bridge.Request;
import scoredata.bridge.ScoreDataException;
import scoredata.bridge.SqlFunction;

/** A call, in the syntax tree, that has a star among its arguments. */
final class StarCall {
  /** Once the columns are in the model's order, the demand for names is met. */
  private static final Pattern BIND_BY_NAME =
      Pattern.compile("(?<=[?&])\\s*bind\\s*=\\s*name", Pattern.CASE_INSENSITIVE);

  private final ASTNode call;
  private final ModelArgument argument;

  /** The arguments after the model argument; none for {@code f(*)}. */
  private final List<ASTNode> data = new ArrayList<>();

  StarCall(ASTNode call) {
    this.call = call;
    for (int i = 1; i < call.getChildCount(); i++) {
      if (!Syntax.is(Syntax.child(call, i), "TOK_WINDOWSPEC")) {
        data.add(Syntax.child(call, i));
      }
    }
    argument =
        !data.isEmpty() && Syntax.is(data.get(0), "StringLiteral")
            ? ModelArgument.read(BaseSemanticAnalyzer.unescapeSQLString(data.get(0).getText()))
            : ModelArgument.ABSENT;
    if (argument != ModelArgument.ABSENT) {
      data.remove(0);
    }
  }

  static boolean hasStar(ASTNode call) {
    for (int i = 1; i < call.getChildCount(); i++) {
      if (Syntax.is(Syntax.child(call, i), "TOK_ALLCOLREF")) {
        return true;
      }
    }
    return Syntax.is(call, "TOK_FUNCTIONSTAR");
  }

  boolean bindsByPosition() {
    return argument.bindsByPosition();
  }

  boolean demandsNames() {
    return argument.bindsByName();
  }

  /** The columns that the star stands for, in the model's order. */
  List<String> columns(ColumnNames known) {
    if (data.size() > 1) {
      throw new ScoreDataException(
          "to bind by name, a star must be the only argument, or follow a model that is named by a"
              + " plain string literal. Select the columns in a subquery and pass its star, or ask"
              + " for bind=position");
    }
    Request request =
        new ModelLocator(Collections.emptyMap(), false)
            .request(SqlFunction.INPUTS, false, argument);
    List<String> columns = new ArrayList<>();
    try (NativeCall inputs = request.open(null, new String[0])) {
      inputs.evaluate();
      for (Object feature : (List<?>) Result.of(SqlFunction.INPUTS).read(inputs.reply())) {
        columns.add(known.columnFor(feature.toString()));
      }
    }
    return columns;
  }

  /** Replaces the call, in its parent, by one that lists the columns. */
  void expand(List<String> columns) {
    ASTNode expanded = Syntax.node("TOK_FUNCTION", "TOK_FUNCTION", Syntax.child(call, 0));
    if (argument != ModelArgument.ABSENT) {
      expanded.addChild(Syntax.node("StringLiteral", literal()));
    }
    for (String column : columns) {
      expanded.addChild(Syntax.column(table(), column));
    }
    ASTNode last = Syntax.child(call, call.getChildCount() - 1);
    if (Syntax.is(last, "TOK_WINDOWSPEC")) {
      expanded.addChild(last);
    }
    expanded.setTokenStartIndex(call.getTokenStartIndex());
    expanded.setTokenStopIndex(call.getTokenStopIndex());
    call.getParent().setChild(call.getChildIndex(), expanded);
  }

  /** The same call as {@link #expand} makes, as SQL. */
  String toSql(List<String> columns) {
    List<String> arguments = new ArrayList<>();
    if (argument != ModelArgument.ABSENT) {
      arguments.add(literal());
    }
    String prefix = table() == null ? "" : Syntax.quoted(table()) + ".";
    columns.forEach(column -> arguments.add(prefix + Syntax.quoted(column)));
    return call.getChild(0).getText() + "(" + String.join(", ", arguments) + ")";
  }

  private String literal() {
    return BIND_BY_NAME.matcher(call.getChild(1).getText()).replaceAll("bind=position");
  }

  /** The {@code t} of {@code t.*}, or null for a bare star. */
  private String table() {
    if (data.isEmpty() || data.get(0).getChildCount() == 0) {
      return null;
    }
    ASTNode name = Syntax.child(data.get(0), 0);
    return name.getChild(name.getChildCount() - 1).getText();
  }
}
