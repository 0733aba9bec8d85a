package scoredata;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/**
 * Finds the native library, and loads it unless this JVM has it already.
 *
 * <p>The JAR's library is loaded from a temporary copy, which is deleted as soon as it is mapped.
 */
final class NativeLoader {
  /** The system property that names a library to use instead of the JAR's own. */
  static final String PATH_PROPERTY = "scoredata.library.path";

  /** The system property that names the folder for the copy, instead of java.io.tmpdir. */
  static final String FOLDER_PROPERTY = "scoredata.tmpdir";

  private static boolean loaded;

  private NativeLoader() {}

  /** Loads the library unless that is done. A failure is not remembered, so it can be mended. */
  static synchronized void load() {
    if (!loaded) {
      String installed = startedWith(PATH_PROPERTY, "");
      if (installed.isEmpty()) {
        ModelFile.Source library = ModelFile.Source.of(packed(Platform.current()));
        SharedLibrary.join(library, () -> loadCopy(library));
      } else {
        Path library = Paths.get(installed).toAbsolutePath();
        SharedLibrary.join(installedAt(library), () -> loadInstalled(library));
      }
      loaded = true;
    }
  }

  /** Only the JVM's command line counts, because any Hive user can set a system property. */
  private static String startedWith(String property, String otherwise) {
    String prefix = "-D" + property + "=";
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith(prefix))
        .reduce(otherwise, (earlier, option) -> option.substring(prefix.length()));
  }

  private static URL packed(Platform platform) {
    URL library = NativeLoader.class.getResource("/" + platform.libraryResource());
    if (library == null) {
      throw new ScoreDataException(
          String.format(
              "this JAR has no native library for %s. Build it on that platform, or for Linux with"
                  + " 'mvn package -Prelease', or start the JVM with -D%s=LIBRARY",
              platform, PATH_PROPERTY));
    }
    return library;
  }

  private static ModelFile.Source installedAt(Path library) {
    if (!Files.isRegularFile(library)) {
      throw new ScoreDataException(PATH_PROPERTY + " names " + library + ", which is not a file");
    }
    return () -> Files.newInputStream(library);
  }

  /** Loads in place, which needs no temporary folder, unless an earlier file there was loaded. */
  private static void loadInstalled(Path library) {
    try {
      System.load(library.toString());
    } catch (UnsatisfiedLinkError takenOrUnfit) {
      loadCopy(installedAt(library));
    }
  }

  private static void loadCopy(ModelFile.Source library) {
    Path folder = Paths.get(startedWith(FOLDER_PROPERTY, startedWith("java.io.tmpdir", "/tmp")));
    try {
      Path copy =
          Files.createTempFile(folder, "libscoredata_jni-", Platform.current().librarySuffix());
      try {
        copy(library, copy);
        System.load(copy.toAbsolutePath().toString());
      } finally {
        Files.deleteIfExists(copy);
      }
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new ScoreDataException(advice(folder, e), e);
    }
  }

  /** Writes into the file that exists, so that it keeps its owner-only permissions. */
  private static void copy(ModelFile.Source library, Path target) throws IOException {
    try (InputStream in = library.open();
        OutputStream out = Files.newOutputStream(target)) {
      byte[] chunk = new byte[1 << 16];
      for (int read = in.read(chunk); read >= 0; read = in.read(chunk)) {
        out.write(chunk, 0, read);
      }
    }
  }

  static String advice(Path folder, Throwable failure) {
    String problem = "cannot load the native library through " + folder + " (" + failure + "). ";
    if (String.valueOf(failure.getMessage()).contains("GLIBC")) {
      return problem + "Build the JAR with 'mvn package -Prelease', which needs only glibc 2.17";
    }
    return problem
        + "The folder must be writable and not mounted noexec: start the JVM with -D"
        + FOLDER_PROPERTY
        + "=FOLDER, or install the library and start it with -D"
        + PATH_PROPERTY
        + "=LIBRARY";
  }
}
