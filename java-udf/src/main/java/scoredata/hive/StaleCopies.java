package scoredata.hive;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import scoredata.bridge.ModelFile;
import scoredata.bridge.ScoreDataException;

/**
 * Hosts keep the first copy that they make under a file name, even when another file of that name
 * is added, or the same one after it was replaced. Only the source shows that.
 */
final class StaleCopies {
  private StaleCopies() {}

  /** Fails if the copy that holds a file, which may be a JAR, differs from one of its sources. */
  static void check(ModelFile file, Planner planner) {
    if (!file.location().toString().matches("(jar:)?file:.*")) {
      return;
    }
    boolean isInJar = file.location().getProtocol().equals("jar");
    File copy = AddedFiles.holderOf(file);
    for (URI source : planner.sourcesOf(copy)) {
      String original;
      String copied = file.sha256();
      try (InputStream theirs = planner.open(source);
          InputStream ours = Files.newInputStream(copy.toPath())) {
        original = ModelFile.sha256(copy.getName(), theirs, 0);
        copied = isInJar ? ModelFile.sha256(copy.getName(), ours, 0) : copied;
      } catch (IOException gone) {
        // A source that was removed after it was added has no content to differ in.
        continue;
      }
      if (!original.equals(copied)) {
        throw new ScoreDataException(
            String.format(
                "'%s' could be either of two different files: %s (SHA-256 %.12s), and the copy that"
                    + " the host made earlier under that name, %s (SHA-256 %.12s). Give each model"
                    + " its own file name; after replacing one, %s",
                copy.getName(),
                source,
                original,
                copy,
                copied,
                Spark.isHost() ? "start a new application" : "reconnect"));
      }
    }
  }
}
