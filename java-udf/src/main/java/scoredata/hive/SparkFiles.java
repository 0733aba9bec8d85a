package scoredata.hive;

import java.io.File;

/**
 * Where Spark keeps added files: those of the application in one folder, and those of each Spark
 * Connect client in a folder below it. Only the driver is told which client it works for.
 */
final class SparkFiles {
  private static final String ENV = "org.apache.spark.SparkEnv";
  private static final String FILES = "org.apache.spark.SparkFiles";

  private SparkFiles() {}

  private static boolean exist() {
    return Spark.isHost() && Reflection.callAlone(Reflection.find(ENV), "get", ENV) != null;
  }

  /** The name of the folder that the current client or session may have, or the empty string. */
  static String client() {
    String client = exist() ? clientOf(get("any")) : "";
    Object session = Spark.isHost() ? Spark.session() : null;
    return client.isEmpty() && session != null && Reflection.has(session, "sessionUUID", 0)
        ? Reflection.call(session, "sessionUUID").toString()
        : client;
  }

  /** The name of the client's folder that holds a file, or the empty string. */
  static String clientOf(File file) {
    File folder = file.getParentFile();
    return root().equals(folder.getParentFile()) ? folder.getName() : "";
  }

  /** The client's file of this name, or else the application's. Null unless the host is Spark. */
  static File named(String name, String client) {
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
