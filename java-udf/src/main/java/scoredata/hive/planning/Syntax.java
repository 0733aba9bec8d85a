package scoredata.hive.planning;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.antlr.runtime.CommonToken;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import scoredata.hive.compat.Tokens;

/** Reads and makes nodes of Hive's syntax tree, by the names of their tokens. */
final class Syntax {
  private Syntax() {}

  static boolean is(ASTNode node, String token) {
    return node.getToken() != null && node.getType() == Tokens.number(token);
  }

  static ASTNode child(ASTNode node, int index) {
    return (ASTNode) node.getChild(index);
  }

  /** The identifier that is a node's child, without any backticks that old releases leave on. */
  static String name(ASTNode node, int index) {
    return BaseSemanticAnalyzer.unescapeIdentifier(node.getChild(index).getText());
  }

  /** The nodes of the given kinds, the root included, found without recursion. */
  static List<ASTNode> findAll(ASTNode root, String... tokens) {
    List<Integer> wanted = new ArrayList<>();
    for (String name : tokens) {
      wanted.add(Tokens.number(name));
    }
    List<ASTNode> found = new ArrayList<>();
    Deque<ASTNode> waiting = new ArrayDeque<>();
    for (ASTNode node = root; node != null; node = waiting.poll()) {
      if (node.getToken() != null && wanted.contains(node.getType())) {
        found.add(node);
      }
      for (int i = 0; i < node.getChildCount(); i++) {
        waiting.add(child(node, i));
      }
    }
    return found;
  }

  static ASTNode node(String token, String text, ASTNode... children) {
    ASTNode node = new ASTNode(new CommonToken(Tokens.number(token), text));
    for (ASTNode child : children) {
      node.addChild(child);
    }
    return node;
  }

  /** A reference to a column, of the given table unless that is null. Names are never parsed. */
  static ASTNode column(String table, String name) {
    if (table == null) {
      return node("TOK_TABLE_OR_COL", "TOK_TABLE_OR_COL", node("Identifier", name));
    }
    return node("DOT", ".", column(null, table), node("Identifier", name));
  }

  /** A string literal. Clients split at semicolons, and expand variables, even inside quotes. */
  static String literal(String text) {
    StringBuilder literal = new StringBuilder("'");
    for (char letter : text.toCharArray()) {
      boolean isSpecial = letter < ' ' || "'\\$;".indexOf(letter) >= 0;
      literal.append(isSpecial ? String.format("\\%03o", (int) letter) : String.valueOf(letter));
    }
    return literal.append('\'').toString();
  }
}
