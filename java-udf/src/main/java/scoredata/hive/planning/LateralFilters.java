package scoredata.hive.planning;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.hadoop.hive.ql.parse.ASTNode;

/**
 * Hive 4.0 and 4.1 can lose a filter that compares a table's column with a LATERAL VIEW's when they
 * push it down (HIVE-29084). Without pushdown no partition is pruned, so it goes only where needed.
 */
final class LateralFilters {
  private LateralFilters() {}

  static boolean areAtRisk(HiveStatement statement) {
    if (statement.findAll("TOK_LATERAL_VIEW", "TOK_LATERAL_VIEW_OUTER").isEmpty()) {
      return false;
    }
    Deque<ASTNode> conditions = new ArrayDeque<>();
    statement.findAll("TOK_WHERE", "TOK_HAVING").forEach(it -> conditions.add(Syntax.child(it, 0)));
    // Through a subquery, one name can stand for several columns.
    if (!conditions.isEmpty() && statement.findAll("TOK_QUERY").size() > 1) {
      return true;
    }
    for (ASTNode condition = conditions.poll(); condition != null; condition = conditions.poll()) {
      if (Syntax.is(condition, "KW_AND")) {
        for (int i = 0; i < condition.getChildCount(); i++) {
          conditions.add(Syntax.child(condition, i));
        }
      } else if (countColumns(condition) > 1) {
        return true;
      }
    }
    return false;
  }

  private static long countColumns(ASTNode condition) {
    List<ASTNode> names = Syntax.findAll(condition, "TOK_TABLE_OR_COL");
    return names.stream()
        .map(name -> Syntax.is((ASTNode) name.getParent(), "DOT") ? name.getParent() : name)
        .map(column -> column.toStringTree())
        .distinct()
        .count();
  }
}
