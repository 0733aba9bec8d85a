package scoredata.hive.compat;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/** The numbers of Hive's tokens differ between releases, and the compiler would inline them. */
public final class Tokens {
  private static final Map<String, Integer> NUMBERS = new ConcurrentHashMap<>();

  private Tokens() {}

  /** A token's number. One that this release lacks gets a number that no node has. */
  public static int number(String name) {
    return NUMBERS.computeIfAbsent(name, Tokens::lookUp);
  }

  private static int lookUp(String name) {
    try {
      return HiveParser.class.getField(name).getInt(null);
    } catch (ReflectiveOperationException absent) {
      return Integer.MIN_VALUE;
    }
  }
}
