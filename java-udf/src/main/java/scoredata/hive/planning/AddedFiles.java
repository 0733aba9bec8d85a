package scoredata.hive.planning;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.session.SessionState;
import scoredata.ModelFiles;
import scoredata.hive.compat.Downloads;
import scoredata.hive.compat.Spark;
import scoredata.hive.statement.WrittenCall;
import scoredata.host.ModelLocator;
import scoredata.host.Sources;
import scoredata.spark.compat.SparkFiles;

/** The places where hosts put what a user added, and the only ones that a query can read. */
public final class AddedFiles {
  private AddedFiles() {}

  /** From now on, has a Hive connection note where its remote files come from. */
  public static void noteSources() {
    if (!Spark.isHost() && SessionState.get() != null) {
      Downloads.watch(SessionState.get());
    }
  }

  /**
   * Chooses among them.
   *
   * @param inTask whether this is a Hive task, whose working directory holds the added files
   * @param sources where the added files came from, or null
   * @param calls those in the statement's text that may be this one
   */
  static ModelFiles locator(
      Planned planned, boolean inTask, Sources sources, List<WrittenCall> calls) {
    String client = planned.client;
    return new ModelLocator(
        name -> {
          List<File> files = inHiveSession(name);
          files.add(Spark.isHost() ? SparkFiles.named(name, client) : null);
          files.add(inTask ? new File(name).getAbsoluteFile() : null);
          return files;
        },
        Spark.isHost() ? SparkFiles.addedJars() : null,
        new HashMap<>(planned.digests),
        sources,
        calls.stream().map(it -> it.resources).collect(Collectors.toList()));
  }

  /** Hive lists local paths, and local copies of remote files, in the connection's state. */
  private static List<File> inHiveSession(String name) {
    List<File> files = new ArrayList<>();
    SessionState session = SessionState.get();
    Set<String> added =
        session == null ? null : session.list_resource(SessionState.ResourceType.FILE, null);
    for (String resource : added == null ? Collections.<String>emptySet() : added) {
      File file = new File(resource);
      if (resource.startsWith("file:")) {
        file = new File(new Path(resource).toUri().getPath());
      }
      if (file.getName().equals(name)) {
        files.add(file);
      }
    }
    return files;
  }
}
