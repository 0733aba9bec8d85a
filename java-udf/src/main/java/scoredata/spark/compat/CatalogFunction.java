package scoredata.spark.compat;

import static java.util.stream.Collectors.toList;
import static scoredata.host.Reflection.call;
import static scoredata.spark.compat.Scala.list;
import static scoredata.spark.compat.Scala.orNull;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import scoredata.ScoreDataException;
import scoredata.host.PermanentFunctions;
import scoredata.host.Reflection;

/**
 * A permanent function as the metastore has it now. A session loads a function once, and does not
 * learn that another one has since replaced it.
 */
public final class CatalogFunction {
  private final Object session;
  private final Object catalog;

  /** With its database, as SQL. */
  private final String name;

  /** Null if there is no such function. */
  private final List<Object> resources;

  /** Asks the metastore for the function of a {@code FunctionIdentifier}. */
  public CatalogFunction(Object session, Object identifier) {
    this.session = session;
    catalog = call(call(session, "sessionState"), "catalog");
    Object database = orNull(call(identifier, "database"));
    name =
        (quoted(database == null ? call(catalog, "getCurrentDatabase") : database)
                + "."
                + quoted(call(identifier, "funcName")))
            .toLowerCase(Locale.ROOT);
    resources = read(identifier);
  }

  static CatalogFunction named(Object session, String name) {
    Object parser = call(call(session, "sessionState"), "sqlParser");
    return new CatalogFunction(session, call(parser, "parseFunctionIdentifier", name));
  }

  private static String quoted(Object part) {
    return "`" + part.toString().replace("`", "``") + "`";
  }

  private List<Object> read(Object identifier) {
    try {
      return list(call(call(catalog, "getFunctionMetadata", identifier), "resources"));
    } catch (ScoreDataException e) {
      if (e.getCause().getClass().getSimpleName().startsWith("NoSuch")) {
        return null;
      }
      throw e;
    }
  }

  /** Notes the permanent functions that a session has used, where no text shows a call's. */
  public static void noteAll(Object session) {
    Object registry = call(call(session, "sessionState"), "functionRegistry");
    for (Object identifier : list(call(registry, "listFunction"))) {
      if (identifier.toString().startsWith("spark_catalog.")) {
        CatalogFunction function = new CatalogFunction(session, identifier);
        function.inApplication().note(function.name, function.addresses());
      }
    }
  }

  private PermanentFunctions inApplication() {
    return PermanentFunctions.of(call(session, "sparkContext"));
  }

  /** The addresses of its files; none if there is no such function. */
  List<String> addresses() {
    return resources == null
        ? new ArrayList<>()
        : resources.stream().map(CatalogFunction::addressOf).collect(toList());
  }

  private static String addressOf(Object resource) {
    return call(resource, "uri").toString();
  }

  /** Adds those of its files that the session lacks, and returns the addresses of all. */
  public List<String> follow() {
    Set<String> earlier = PermanentFunctions.of(session).noted(name);
    List<Object> lacking = resources == null ? new ArrayList<>() : new ArrayList<>(resources);
    // Before a session's first call, Spark has added them itself.
    lacking.removeIf(it -> earlier.isEmpty() ? isAdded(it) : earlier.contains(addressOf(it)));
    for (Object resource : lacking) {
      Object none = call(call(Reflection.find("scala.Option"), "empty"), "toList");
      call(catalog, "loadFunctionResources", call(none, "$colon$colon", resource));
    }
    PermanentFunctions.of(session).note(name, addresses());
    inApplication().note(name, addresses());
    return addresses();
  }

  private boolean isAdded(Object resource) {
    Object context = call(session, "sparkContext");
    List<Object> added = list(call(context, "listJars"));
    added.addAll(list(call(context, "listFiles")));
    String file = new File(addressOf(resource)).getName();
    return added.stream().anyMatch(it -> it.toString().endsWith("/" + file));
  }
}
