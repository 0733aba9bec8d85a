package scoredata.hive;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.session.SessionState;
import scoredata.bridge.ModelFile;
import scoredata.bridge.ScoreDataException;

/**
 * The places where hosts put what a user added, and the only ones that a query can read. Names come
 * here through the library, which lets only bare file names pass.
 */
final class AddedFiles {
  private static final String MODELS = "models/";
  private static final String DEFAULT_MARKER = "META-INF/scoredata/default-model";

  private AddedFiles() {}

  /** From now on, has a Hive connection note where its remote files come from. */
  static void noteSources() {
    if (!Spark.isHost() && SessionState.get() != null) {
      Downloads.watch(SessionState.get());
    }
  }

  /** Every added file of that name, and every entry of that name under models/ in a JAR. */
  static List<ModelFile> named(String name, boolean inTask, String sparkClient) {
    List<File> files = inHiveSession(name);
    files.add(SparkFiles.named(name, sparkClient));
    if (inTask) {
      files.add(new File(name).getAbsoluteFile());
    }
    List<ModelFile> found = new ArrayList<>();
    for (File file : files) {
      if (file != null && file.isFile()) {
        found.add(new ModelFile(name, ModelFile.urlOf(file)));
      }
    }
    for (URL entry : inJars(MODELS + name)) {
      found.add(new ModelFile(name, entry));
    }
    return found;
  }

  /** The default model of each JAR that has one. */
  static List<ModelFile> defaultModels() {
    List<ModelFile> found = new ArrayList<>();
    for (URL marker : inJars(DEFAULT_MARKER)) {
      try (BufferedReader in =
          new BufferedReader(
              new InputStreamReader(ModelFile.open(marker), StandardCharsets.UTF_8))) {
        String name = String.valueOf(in.readLine()).trim();
        String entry = new URI(null, null, "/" + MODELS + name, null).getRawPath();
        found.add(new ModelFile(name, new URL(marker, entry)));
      } catch (IOException | URISyntaxException e) {
        throw new ScoreDataException("cannot read " + marker + " (" + e + ")", e);
      }
    }
    return found;
  }

  /** The file itself, or the JAR that holds it. */
  static File holderOf(ModelFile file) {
    URL location = file.location();
    boolean isInJar = location.getProtocol().equals("jar");
    String holder = isInJar ? location.getPath().replaceFirst("!/.*", "") : location.toString();
    return new File(URI.create(holder.replace(" ", "%20")).getPath());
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

  /** Folders on the class path are left out: they are the server's own. */
  private static List<URL> inJars(String entry) {
    Map<String, URL> found = new LinkedHashMap<>();
    ClassLoader[] loaders = {
      Thread.currentThread().getContextClassLoader(), AddedFiles.class.getClassLoader()
    };
    try {
      for (ClassLoader loader : loaders) {
        if (loader != null) {
          for (URL url : Collections.list(loader.getResources(entry))) {
            if (url.getProtocol().equals("jar")) {
              found.put(url.toString(), url);
            }
          }
        }
      }
    } catch (IOException e) {
      throw new ScoreDataException("cannot search the added JARs (" + e + ")", e);
    }
    return new ArrayList<>(found.values());
  }
}
