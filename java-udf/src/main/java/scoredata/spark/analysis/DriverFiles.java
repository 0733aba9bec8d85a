package scoredata.spark.analysis;

import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.internal.SQLConf;
import scoredata.ModelArgument;
import scoredata.ModelFile;
import scoredata.ModelFiles;
import scoredata.ScoreDataException;
import scoredata.host.ModelLocator;
import scoredata.host.OutputFolder;
import scoredata.spark.compat.Session;
import scoredata.spark.compat.SparkFiles;

/**
 * Finds a call's files on the driver: one with a bare name among the added ones, any other by its
 * path.
 */
final class DriverFiles implements ModelFiles {
  private final Session session;
  private final ModelFiles added;
  private final Map<String, ModelFile> byPath = new HashMap<>();

  DriverFiles(Session session) {
    this.session = session;
    String client = SparkFiles.client();
    added =
        new ModelLocator(
            name -> Collections.singletonList(SparkFiles.named(name, client)),
            SparkFiles.addedJars(),
            Collections.emptyMap(),
            session.sources(),
            Collections.emptyList());
  }

  /** Reads a model argument. It may hold paths only where a query may read any file anyway. */
  static ModelArgument argument(String text) {
    return SQLConf.get().runSQLonFile()
        ? ModelArgument.readWithPaths(text)
        : ModelArgument.read(text);
  }

  @Override
  public ModelFile find(String name) {
    boolean isBare = name.matches("[^/\\\\:]*");
    return isBare ? added.find(name) : byPath.computeIfAbsent(name, this::open);
  }

  private ModelFile open(String name) {
    try {
      Path path = new Path(name);
      org.apache.hadoop.fs.FileSystem system = path.getFileSystem(session.hadoopSettings());
      Stream<FileStatus> filled =
          system.getFileStatus(path).isDirectory()
              ? Stream.of(system.listStatus(path)).filter(it -> it.isFile() && it.getLen() > 0)
              : Stream.empty();
      List<String> parts = OutputFolder.parts(filled.map(it -> it.getPath().getName()));
      Path file = parts.size() == 1 ? new Path(path, parts.get(0)) : path;
      return ModelFile.of(name, () -> system.open(file));
    } catch (IOException | IllegalArgumentException e) {
      throw new ScoreDataException("cannot read " + name + " (" + e + ")", e);
    }
  }
}
