package scoredata.hive.planning;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import scoredata.ModelArgument;
import scoredata.ModelFiles;
import scoredata.ScoreDataException;
import scoredata.hive.statement.Expression;
import scoredata.hive.statement.WrittenCall;

/** A call, in the syntax tree, that has a star among its arguments. */
final class StarCall {
  /** Once the columns are in the model's order, the demand for names is met. */
  private static final Pattern BIND_BY_NAME =
      Pattern.compile("(?<=[?&])\\s*bind\\s*=\\s*name", Pattern.CASE_INSENSITIVE);

  private final ASTNode call;

  /** The model arguments that are written out: none for the default model, or two to compare. */
  private final List<ModelArgument> models = new ArrayList<>();

  /** The arguments after the models; none for {@code f(*)}. */
  private final List<ASTNode> data = new ArrayList<>();

  /** The models' inputs, and the column for each. */
  private final List<String> inputs = new ArrayList<>();

  private final List<String> columns = new ArrayList<>();

  private final WrittenCall written;

  StarCall(ASTNode call) throws SemanticException {
    this.call = call;
    written = HiveStatement.written(call);
    for (int i = 1; i < call.getChildCount(); i++) {
      if (!Syntax.is(Syntax.child(call, i), "TOK_WINDOWSPEC")) {
        data.add(Syntax.child(call, i));
      }
    }
    while (!data.isEmpty() && model(data.get(0)) != ModelArgument.ABSENT) {
      models.add(model(data.remove(0)));
    }
  }

  /** Makes a statement's tree what the hook, which has accepted it, made of it. */
  static void expandAll(ASTNode statement, Hive metastore) throws HiveException {
    for (ASTNode node : HiveStatement.callsIn(statement)) {
      StarCall call = HiveStatement.hasStar(node) ? new StarCall(node) : null;
      if (call != null && !call.bindsByPosition()) {
        call.resolve(new ColumnNames(statement, metastore));
        call.expand();
      }
    }
  }

  private static ModelArgument model(ASTNode argument) {
    return Syntax.is(argument, "StringLiteral")
        ? ModelArgument.read(BaseSemanticAnalyzer.unescapeSQLString(argument.getText()))
        : ModelArgument.ABSENT;
  }

  boolean bindsByPosition() {
    long count = models.stream().filter(it -> it.options().bindsByPosition()).count();
    if (count > 0 && count < models.size()) {
      throw new ScoreDataException("with a star, give bind=position to both models or to neither");
    }
    return count > 0;
  }

  boolean demandsNames() {
    return models.stream().anyMatch(it -> it.options().bindsByName());
  }

  /** Finds the columns that the star stands for. */
  void resolve(ColumnNames known) {
    if (data.size() > 1) {
      throw new ScoreDataException(
          "to bind by name, a star must be the only argument, or follow a model that is named by a"
              + " plain string literal. Select the columns in a subquery and pass its star, or ask"
              + " for bind=position");
    }
    if (models.isEmpty()) {
      addInputs(ModelArgument.ABSENT, known);
    }
    models.forEach(model -> addInputs(model, known));
  }

  private void addInputs(ModelArgument argument, ColumnNames known) {
    List<WrittenCall> calls = Collections.singletonList(written);
    ModelFiles files = AddedFiles.locator(new Planned(), false, new HiveSources(calls), calls);
    for (String input : argument.columns(files)) {
      String column = known.columnFor(input);
      if (models.size() < 2 || columns.stream().noneMatch(column::equalsIgnoreCase)) {
        inputs.add(input);
        columns.add(column);
      }
    }
  }

  /** Replaces the call, in its parent, by one that lists the columns. */
  void expand() {
    ASTNode expanded = Syntax.node("TOK_FUNCTION", "TOK_FUNCTION", Syntax.child(call, 0));
    if (models.size() > 1) {
      for (int i = 1; i <= models.size(); i++) {
        expanded.addChild(Syntax.node("StringLiteral", call.getChild(i).getText()));
      }
      expanded.addChild(struct());
    } else {
      models.forEach(model -> expanded.addChild(Syntax.node("StringLiteral", literal())));
      columns.forEach(column -> expanded.addChild(Syntax.column(table(), column)));
    }
    ASTNode last = Syntax.child(call, call.getChildCount() - 1);
    if (Syntax.is(last, "TOK_WINDOWSPEC")) {
      expanded.addChild(last);
    }
    expanded.setTokenStartIndex(call.getTokenStartIndex());
    expanded.setTokenStopIndex(call.getTokenStopIndex());
    call.getParent().setChild(call.getChildIndex(), expanded);
  }

  /** No list is in the order of two models, so they take their columns with names. */
  private ASTNode struct() {
    ASTNode struct =
        Syntax.node("TOK_FUNCTION", "TOK_FUNCTION", Syntax.node("Identifier", "named_struct"));
    for (int i = 0; i < inputs.size(); i++) {
      struct.addChild(Syntax.node("StringLiteral", Syntax.literal(inputs.get(i))));
      struct.addChild(Syntax.column(table(), columns.get(i)));
    }
    return struct;
  }

  /** A call that binds by name without the hook, as SQL. */
  String toSql() {
    String prefix = table() == null ? "" : Expression.quoted(table()) + ".";
    Set<String> fields = new LinkedHashSet<>();
    for (int i = 0; i < inputs.size(); i++) {
      fields.add(Syntax.literal(inputs.get(i)) + ", " + prefix + Expression.quoted(columns.get(i)));
    }
    StringBuilder model = new StringBuilder();
    for (int i = 1; i <= models.size(); i++) {
      model.append(call.getChild(i).getText()).append(", ");
    }
    return String.format(
        "%s(%snamed_struct(%s))", call.getChild(0).getText(), model, String.join(", ", fields));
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
