package scoredata.spark.compat;

import java.io.File;
import scoredata.host.Reflection;

/**
 * Where Spark keeps added files: those of the application in one folder, and those of each Spark
 * Connect client in a folder below it. Only the driver is told which client it works for.
 */
public final class SparkFiles {
  private static final String ENV = "org.apache.spark.SparkEnv";
  private static final String FILES = "org.apache.spark.SparkFiles";

  private SparkFiles() {}

  /** The session that this thread works for. Null in a task. */
  public static Object session() {
    Class<?> sessions = Reflection.find("org.apache.spark.sql.SparkSession");
    return Scala.orNull(Reflection.call(sessions, "getActiveSession"));
  }

  /**
   * The driver's loader of added JARs, or null in a task. While Spark makes a Hive function, the
   * thread has that function's loader, which sees none of them if our JAR is in spark.jars.
   */
  public static ClassLoader addedJars() {
    Object session = session();
    return session == null
        ? null
        : (ClassLoader) Reflection.call(Reflection.call(session, "sharedState"), "jarClassLoader");
  }

  private static boolean exist() {
    return Reflection.callAlone(Reflection.find(ENV), "get", ENV) != null;
  }

  /** The name of the folder that the current client or session may have, or the empty string. */
  public static String client() {
    String client = exist() ? clientOf(get("any")) : "";
    Object session = session();
    return client.isEmpty() && session != null && Reflection.has(session, "sessionUUID", 0)
        ? Reflection.call(session, "sessionUUID").toString()
        : client;
  }

  /** The name of the client's folder that holds a file, or the empty string. */
  static String clientOf(File file) {
    File folder = file.getParentFile();
    return root().equals(folder.getParentFile()) ? folder.getName() : "";
  }

  /** The client's file of this name, or else the application's. Null if no application runs. */
  public static File named(String name, String client) {
    if (!exist()) {
      return null;
    }
    File own = new File(new File(root(), client), name);
    return own.isFile() ? own : new File(root(), name);
  }

  private static File get(String name) {
    return new File(Reflection.call(Reflection.find(FILES), "get", name).toString());
  }

  private static File root() {
    return new File(Reflection.call(Reflection.find(FILES), "getRootDirectory").toString())
        .getAbsoluteFile();
  }
}
