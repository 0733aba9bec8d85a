package scoredata.spark.compat;

import static scoredata.host.Reflection.call;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import scoredata.host.Reflection;

/** The driver's log. Spark's shells show only its warnings. */
public final class DriverLog {
  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  private DriverLog() {}

  /** Says why a call gets no batches. Only the first line with a reason is a warning. */
  public static void explainRows(String reason) {
    Object log = call(Reflection.find("org.apache.log4j.Logger"), "getLogger", "scoredata");
    call(log, WARNED.add(reason) ? "warn" : "info", "scoredata takes one row at a time: " + reason);
  }
}
