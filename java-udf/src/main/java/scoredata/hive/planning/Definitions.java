package scoredata.hive.planning;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hive.metastore.api.Function;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.ResourceUri;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionInfo.FunctionResource;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.FunctionUtils;
import org.apache.hadoop.hive.ql.exec.Registry;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.ql.session.SessionState.ResourceType;
import scoredata.ScoreDataException;
import scoredata.host.PermanentFunctions;

/**
 * What a function was created with. A server reads permanent functions when it starts, and does not
 * learn that another one has since replaced them. So the metastore is asked for each statement.
 */
final class Definitions {
  private Definitions() {}

  /** The addresses of a function's files. A permanent one is first brought up to date. */
  static List<String> follow(FunctionInfo function) {
    List<String> known = addressesOf(function);
    if (!function.isPersistent()) {
      return known;
    }
    String name = function.getDisplayName().toLowerCase(Locale.ROOT);
    PermanentFunctions.of(SessionState.get()).note(name, known);
    Function stored = stored(name);
    if (stored == null) {
      throw new ScoreDataException(
          "the function "
              + name
              + " has been dropped. If it is being created anew, run the statement again");
    }
    List<String> present = addressesOf(stored);
    boolean isSameClass = stored.getClassName().equals(function.getFunctionClass().getName());
    if (!isSameClass || !new HashSet<>(present).equals(new HashSet<>(known))) {
      reload(name, stored);
      PermanentFunctions.of(SessionState.get()).note(name, present);
    }
    if (!isSameClass) {
      throw new ScoreDataException(
          "the function " + name + " now has another class; run the statement again");
    }
    return present;
  }

  /** Does for one function what RELOAD FUNCTIONS does for all, and adds its files. */
  private static void reload(String name, Function stored) {
    FunctionResource[] resources =
        resourcesOf(stored).stream()
            .map(
                it ->
                    new FunctionResource(
                        ResourceType.valueOf(it.getResourceType().name()), it.getUri()))
            .toArray(FunctionResource[]::new);
    Exception cause = null;
    try {
      if (FunctionRegistry.registerPermanentFunction(name, stored.getClassName(), true, resources)
          != null) {
        return;
      }
    } catch (Exception e) {
      // Only some releases declare one.
      cause = e;
    }
    throw new ScoreDataException(
        "the function " + name + " was created anew, and Hive cannot load " + addressesOf(stored),
        cause);
  }

  /** Notes our permanent functions that the connection has used, where no text shows a call's. */
  static void noteAll() throws HiveException {
    Registry registry = SessionState.getRegistryForWrite();
    for (String name : registry.getCurrentFunctionNames()) {
      FunctionInfo function = name.contains(".") ? registry.getFunctionInfo(name) : null;
      if (function != null && OwnFunctions.of(function.getFunctionClass()) != null) {
        PermanentFunctions.of(SessionState.get())
            .note(function.getDisplayName(), addressesOf(function));
      }
    }
  }

  /** The addresses that the metastore has for a function; none if it was dropped. */
  static List<String> storedAddresses(String name) {
    Function stored = stored(name);
    return stored == null ? new ArrayList<>() : addressesOf(stored);
  }

  private static Function stored(String name) {
    try {
      String[] parts = FunctionUtils.getQualifiedFunctionNameParts(name);
      return Hive.get().getFunction(parts[0], parts[1]);
    } catch (HiveException e) {
      if (e.getCause() instanceof NoSuchObjectException) {
        return null;
      }
      throw new ScoreDataException("cannot ask the metastore for " + name + " (" + e + ")", e);
    }
  }

  private static List<String> addressesOf(FunctionInfo function) {
    FunctionResource[] resources = function.getResources();
    return resources == null
        ? new ArrayList<>()
        : Arrays.stream(resources).map(FunctionResource::getResourceURI).collect(toList());
  }

  private static List<String> addressesOf(Function stored) {
    return resourcesOf(stored).stream().map(ResourceUri::getUri).collect(toList());
  }

  private static List<ResourceUri> resourcesOf(Function stored) {
    return stored.isSetResourceUris() ? stored.getResourceUris() : new ArrayList<>();
  }
}
