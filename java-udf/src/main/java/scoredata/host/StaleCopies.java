package scoredata.host;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import scoredata.ModelFile;
import scoredata.ScoreDataException;

/**
 * Hosts keep the first copy that they make under a file name, even when another file of that name
 * is added, or the same one after it was replaced. Only the source shows that.
 */
final class StaleCopies {
  private StaleCopies() {}

  /** Fails if a file came with a permanent function, and the metastore now gives none that file. */
  static void checkDefinitions(String title, AddedFile file, Sources sources) {
    List<String> functions = sources.functions().thatBrought(file);
    if (!functions.isEmpty()
        && functions.stream().noneMatch(it -> file.isFrom(sources.addressesOf(it)))) {
      throw new ScoreDataException(
          String.format(
              "%s is left over from an earlier definition of the function %s, which no longer has"
                  + " %s. A new version must keep the model's name: pack it under that name with"
                  + " 'scoredata bundle'. If it does, %s",
              title, functions.get(0), file.holder().getName(), sources.remedy()));
    }
  }

  /** Fails if the copy that holds a file, which may be a JAR, differs from one of its sources. */
  static void check(AddedFile file, Sources sources) {
    if (!file.isLocal()) {
      return;
    }
    File copy = file.holder();
    if (file.isPart) {
      sources.of(copy.getParentFile()).forEach(source -> checkPart(file, source, sources));
      return;
    }
    for (URI source : sources.of(copy)) {
      String original;
      try {
        original = ModelFile.of(copy.getName(), () -> sources.open(source)).sha256();
      } catch (ScoreDataException e) {
        // A source that was removed after it was added has no content to differ in.
        if (e.getCause() instanceof IOException) {
          continue;
        }
        throw e;
      }
      String copied = (file.isInJar() ? ModelFile.of(copy.toPath()) : file.content).sha256();
      if (!original.equals(copied)) {
        throw new ScoreDataException(
            String.format(
                "'%s' could be either of two different files: %s (SHA-256 %.12s), and the copy that"
                    + " the host made earlier under that name, %s (SHA-256 %.12s). Give each model"
                    + " its own file name; after replacing one, %s",
                copy.getName(), source, original, copy, copied, sources.remedy()));
      }
    }
  }

  /** Spark names each part anew, so one that has gone from its source was replaced. */
  private static void checkPart(AddedFile file, URI folder, Sources sources) {
    String name = file.holder().getName();
    URI part = URI.create(folder + "/" + new File("/" + name).toURI().getRawPath().substring(1));
    boolean isSame;
    try {
      isSame = ModelFile.of(name, () -> sources.open(part)).sha256().equals(file.content.sha256());
    } catch (ScoreDataException e) {
      isSame = false;
    }
    if (!isSame) {
      throw new ScoreDataException(
          folder + " has changed since the host made its copy of it; " + sources.remedy());
    }
  }
}
