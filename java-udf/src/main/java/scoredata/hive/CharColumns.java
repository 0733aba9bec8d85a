package scoredata.hive;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Tells which of a statement's expressions hold the values of CHAR columns, which can reach a
 * function as padded STRINGs. A name counts only if all that go by it agree.
 */
final class CharColumns {
  private final Set<String> columns = new HashSet<>();
  private final Set<String> chars = new HashSet<>();
  private final Set<String> otherTexts = new HashSet<>();
  private final Map<String, List<Expression>> aliases = new HashMap<>();

  /** Adds a column of a table or a view. The type is in Hive's notation. */
  void addColumn(String name, String type) {
    columns.add(fold(name));
    if (type.startsWith("char(")) {
      chars.add(fold(name));
    } else if (type.contains("string") || type.contains("varchar") || type.equals("binary")) {
      otherTexts.add(fold(name));
    }
  }

  void addAlias(String name, Expression expression) {
    aliases.computeIfAbsent(fold(name), it -> new ArrayList<>()).add(expression);
  }

  boolean isEmpty() {
    return chars.isEmpty();
  }

  /** Whether trailing spaces in an expression's value can only be the padding of a CHAR. */
  boolean isPadded(Expression expression) {
    Set<String> read = new HashSet<>();
    Deque<Expression> waiting = new ArrayDeque<>();
    for (Expression next = expression; next != null; next = waiting.poll()) {
      String name = fold(next.column);
      if (next.literal != null && next.literal.endsWith(" ")) {
        return false;
      } else if (next == Expression.STAR) {
        columns.forEach(it -> waiting.add(Expression.column(it)));
        aliases.keySet().forEach(it -> waiting.add(Expression.column(it)));
      } else if (name.isEmpty()) {
        waiting.addAll(next.values());
      } else if (otherTexts.contains(name)
          || !columns.contains(name) && !aliases.containsKey(name)) {
        return false;
      } else if (read.add(name)) {
        waiting.addAll(aliases.getOrDefault(name, Collections.emptyList()));
      }
    }
    return !Collections.disjoint(read, chars);
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
