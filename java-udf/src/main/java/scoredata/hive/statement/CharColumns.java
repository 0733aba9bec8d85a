package scoredata.hive.statement;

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
public final class CharColumns {
  /** Stands for a literal that ends in a space. No column has this name. */
  private static final String SPACED_LITERAL = "";

  private final Set<String> columns = new HashSet<>();
  private final Set<String> chars = new HashSet<>();
  private final Set<String> otherTexts = new HashSet<>();
  private final Map<String, List<Expression>> aliases = new HashMap<>();

  /** Starts with no columns. */
  public CharColumns() {}

  /** Adds a column of a table or a view. The type is in Hive's notation. */
  public void addColumn(String name, String type) {
    columns.add(fold(name));
    if (type.startsWith("char(")) {
      chars.add(fold(name));
    } else if (type.contains("string") || type.contains("varchar") || type.equals("binary")) {
      otherTexts.add(fold(name));
    }
  }

  public void addAlias(String name, Expression expression) {
    aliases.computeIfAbsent(fold(name), it -> new ArrayList<>()).add(expression);
  }

  public boolean isEmpty() {
    return chars.isEmpty();
  }

  /** Whether trailing spaces in an expression's value can only be the padding of a CHAR. */
  public boolean isPadded(Expression expression) {
    Set<String> read = readBy(expression);
    return !Collections.disjoint(read, chars)
        && Collections.disjoint(read, otherTexts)
        && read.stream().allMatch(this::isKnown);
  }

  /** Whether an expression's value is known to come from no CHAR. */
  public boolean isPlain(Expression expression) {
    Set<String> read = readBy(expression);
    read.remove(SPACED_LITERAL);
    return Collections.disjoint(read, chars) && read.stream().allMatch(this::isKnown);
  }

  private boolean isKnown(String name) {
    return columns.contains(name) || aliases.containsKey(name);
  }

  /** The names whose values can reach an expression's, also through aliases. */
  private Set<String> readBy(Expression expression) {
    Set<String> read = new HashSet<>();
    Deque<Expression> waiting = new ArrayDeque<>();
    for (Expression next = expression; next != null; next = waiting.poll()) {
      if (next.literal != null && next.literal.endsWith(" ")) {
        read.add(SPACED_LITERAL);
      } else if (next == Expression.STAR) {
        columns.forEach(it -> waiting.add(Expression.column(it)));
        aliases.keySet().forEach(it -> waiting.add(Expression.column(it)));
      } else if (next.column.isEmpty()) {
        waiting.addAll(next.values());
      } else if (read.add(fold(next.column))) {
        waiting.addAll(aliases.getOrDefault(fold(next.column), Collections.emptyList()));
      }
    }
    return read;
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
