package scoredata.host;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;

/**
 * The files that permanent functions have brought into a connection or an application. Hosts keep
 * those after a function is created anew with others, and do not tell them from a user's own.
 */
public final class PermanentFunctions {
  private static final Map<Object, PermanentFunctions> BY_KEEPER = new WeakHashMap<>();

  /** The addresses of all definitions so far, by the function's qualified name. */
  private final Map<String, Set<String>> addresses = new TreeMap<>();

  private PermanentFunctions() {}

  /** Those of one of the host's objects, which are forgotten with it. */
  public static synchronized PermanentFunctions of(Object keeper) {
    return BY_KEEPER.computeIfAbsent(keeper, it -> new PermanentFunctions());
  }

  /** Notes the addresses that a function has now. */
  public synchronized void note(String function, List<String> present) {
    addresses.computeIfAbsent(function, it -> new HashSet<>()).addAll(present);
  }

  /** All addresses that were noted for a function. */
  public synchronized Set<String> noted(String function) {
    return new HashSet<>(addresses.getOrDefault(function, Collections.emptySet()));
  }

  /** The functions that have or had a file. */
  synchronized List<String> thatBrought(AddedFile file) {
    List<String> functions = new ArrayList<>(addresses.keySet());
    functions.removeIf(it -> !file.isFrom(addresses.get(it)));
    return functions;
  }
}
