package scoredata.hive.planning;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.parse.ParseUtils;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.session.SessionState;
import scoredata.Function;
import scoredata.hive.statement.CharColumns;
import scoredata.hive.statement.Expression;
import scoredata.hive.statement.WrittenCall;

/** The syntax trees of a statement and of the views that it reads. */
final class HiveStatement {
  /** The statement's own first, unless it cannot be parsed. */
  private final List<ASTNode> trees = new ArrayList<>();

  private final List<Table> tables = new ArrayList<>();
  private CharColumns columns;

  /** Follows the views from {@code statement}, which may be null. */
  HiveStatement(ASTNode statement, Hive metastore) throws HiveException {
    Set<String> seen = new HashSet<>();
    add(statement);
    for (int next = 0; next < trees.size(); next++) {
      for (Table table : tables(trees.get(next), metastore)) {
        tables.add(table);
        if (table.isView() && seen.add(table.getCompleteName())) {
          add(parse(table.getViewExpandedText(), metastore));
        }
      }
    }
  }

  private void add(ASTNode tree) {
    if (tree != null) {
      trees.add(tree);
    }
  }

  /** Null for text that is no HQL, such as that of another engine's view. */
  static ASTNode parse(String text, Hive metastore) {
    try {
      return ParseUtils.parse(text, new Context(metastore.getConf()));
    } catch (Exception unreadable) {
      return null;
    }
  }

  /** The tables and views that a tree names. */
  static List<Table> tables(ASTNode tree, Hive metastore) throws HiveException {
    List<Table> tables = new ArrayList<>();
    for (ASTNode reference : Syntax.findAll(tree, "TOK_TABREF")) {
      ASTNode name = Syntax.child(reference, 0);
      boolean qualified = name.getChildCount() > 1;
      String database = qualified ? Syntax.name(name, 0) : SessionState.get().getCurrentDatabase();
      // Null for a common table expression, and for a mistake that Hive will report itself.
      Table table = metastore.getTable(database, Syntax.name(name, qualified ? 1 : 0), false);
      if (table != null) {
        tables.add(table);
      }
    }
    return tables;
  }

  /** The nodes of the given kinds, in the statement and in its views. */
  List<ASTNode> findAll(String... tokens) {
    return trees.stream()
        .flatMap(tree -> Syntax.findAll(tree, tokens).stream())
        .collect(Collectors.toList());
  }

  /** The tables and views that the statement reads, also through views. */
  List<Table> tables() {
    return tables;
  }

  /** Their columns, and the aliases in the statement and in its views. */
  CharColumns columns() {
    if (columns == null) {
      columns = new CharColumns();
      for (Table table : tables) {
        table.getAllCols().forEach(it -> columns.addColumn(it.getName(), it.getType()));
      }
      for (ASTNode item : findAll("TOK_SELEXPR")) {
        for (int i = 1; !columns.isEmpty() && i < item.getChildCount(); i++) {
          columns.addAlias(Syntax.name(item, i), expression(Syntax.child(item, 0)));
        }
      }
    }
    return columns;
  }

  /** Whether it is a query whose rows go to the client, and not into a table or a folder. */
  boolean returnsRows() {
    return !trees.isEmpty()
        && Syntax.is(trees.get(0), "TOK_QUERY")
        && findAll("TOK_INSERT_INTO").isEmpty()
        && findAll("TOK_DESTINATION").size() == findAll("TOK_TMP_FILE").size();
  }

  boolean callsAggregate() throws SemanticException {
    for (ASTNode call : calls()) {
      if (ownFunction(call).isAggregate() && ownFunction(call).models() > 0) {
        return true;
      }
    }
    return false;
  }

  /** Whether a subquery of a condition has a call, or may reach one by a name. */
  boolean mayCallInCondition() throws SemanticException {
    for (ASTNode subquery : findAll("TOK_SUBQUERY_EXPR")) {
      if (!callsIn(subquery).isEmpty() || trees.size() > 1 || !findAll("TOK_CTE").isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** The calls of our functions, under any names. */
  List<ASTNode> calls() throws SemanticException {
    List<ASTNode> calls = new ArrayList<>();
    for (ASTNode tree : trees) {
      calls.addAll(callsIn(tree));
    }
    return calls;
  }

  /** The calls of our functions in one tree. */
  static List<ASTNode> callsIn(ASTNode tree) throws SemanticException {
    List<ASTNode> calls = new ArrayList<>();
    for (ASTNode call : Syntax.findAll(tree, "TOK_FUNCTION", "TOK_FUNCTIONSTAR")) {
      if (Syntax.is(Syntax.child(call, 0), "Identifier") && ownFunction(call) != null) {
        calls.add(call);
      }
    }
    return calls;
  }

  private static FunctionInfo functionOf(ASTNode call) throws SemanticException {
    return FunctionRegistry.getFunctionInfo(Syntax.name(call, 0));
  }

  private static Function ownFunction(ASTNode call) throws SemanticException {
    FunctionInfo info = functionOf(call);
    return OwnFunctions.of(info == null ? null : info.getFunctionClass());
  }

  static boolean hasStar(ASTNode call) {
    return Syntax.is(call, "TOK_FUNCTIONSTAR") || operands(call, 1).contains(Expression.STAR);
  }

  static WrittenCall written(ASTNode call) throws SemanticException {
    List<String> resources = Definitions.follow(functionOf(call));
    List<Expression> arguments = operands(call, 1);
    if (Syntax.is(call, "TOK_FUNCTIONSTAR")) {
      arguments.add(Expression.STAR);
    }
    return new WrittenCall(arguments, resources, ownFunction(call).takesAnyOrder());
  }

  private static List<Expression> operands(ASTNode node, int first) {
    List<Expression> operands = new ArrayList<>();
    for (int i = first; i < node.getChildCount(); i++) {
      if (!Syntax.is(Syntax.child(node, i), "TOK_WINDOWSPEC")) {
        operands.add(expression(Syntax.child(node, i)));
      }
    }
    return operands;
  }

  private static Expression expression(ASTNode node) {
    if (Syntax.is(node, "TOK_ALLCOLREF")) {
      return Expression.STAR;
    } else if (Syntax.is(node, "StringLiteral")) {
      return Expression.literal(BaseSemanticAnalyzer.unescapeSQLString(node.getText()));
    } else if (Syntax.is(node, "TOK_TABLE_OR_COL") || Syntax.is(node, "DOT")) {
      return Expression.column(Syntax.name(node, node.getChildCount() - 1));
    } else if (Syntax.is(node, "TOK_FUNCTION")) {
      return Expression.of(Syntax.name(node, 0), operands(node, 1));
    }
    return Expression.of("", operands(node, 0));
  }
}
