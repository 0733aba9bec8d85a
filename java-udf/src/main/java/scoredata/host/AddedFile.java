package scoredata.host;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import scoredata.ModelFile;
import scoredata.ScoreDataException;

/** A file that a user added to a host, or an entry under models/ in an added JAR. */
final class AddedFile {
  private static final String MODELS = "models/";
  private static final String DEFAULT_MARKER = "META-INF/scoredata/default-model";

  final ModelFile content;
  final URL location;

  /** Whether what was added is the {@link OutputFolder} that holds it. */
  final boolean isPart;

  private AddedFile(String name, URL location) {
    this(name, location, false);
  }

  private AddedFile(String name, URL location, boolean isPart) {
    this.location = location;
    this.isPart = isPart;
    content = ModelFile.of(name, ModelFile.Source.of(location));
  }

  /** Those of some files that exist, and every entry of that name in a JAR. */
  static List<AddedFile> named(String name, List<File> files, ClassLoader jars) {
    List<AddedFile> found = new ArrayList<>();
    for (File file : files) {
      try {
        if (file != null && file.isFile()) {
          found.add(new AddedFile(name, file.toURI().toURL()));
        } else if (file != null && file.isDirectory()) {
          File[] filled = file.listFiles(it -> it.isFile() && it.length() > 0);
          Stream<File> all = filled == null ? Stream.empty() : Stream.of(filled);
          for (String part : OutputFolder.parts(all.map(File::getName))) {
            found.add(new AddedFile(name, new File(file, part).toURI().toURL(), true));
          }
        }
      } catch (MalformedURLException e) {
        throw new ScoreDataException("cannot address " + file, e);
      }
    }
    inJars(MODELS + name, jars).forEach(entry -> found.add(new AddedFile(name, entry)));
    return found;
  }

  /** The default model of each JAR that has one. */
  static List<AddedFile> defaultModels(ClassLoader jars) {
    List<AddedFile> found = new ArrayList<>();
    for (URL marker : inJars(DEFAULT_MARKER, jars)) {
      try (BufferedReader in =
          new BufferedReader(
              new InputStreamReader(ModelFile.Source.of(marker).open(), StandardCharsets.UTF_8))) {
        String name = String.valueOf(in.readLine()).trim();
        String entry = new URI(null, null, "/" + MODELS + name, null).getRawPath();
        found.add(new AddedFile(name, new URL(marker, entry)));
      } catch (IOException | URISyntaxException e) {
        throw new ScoreDataException("cannot read " + marker + " (" + e + ")", e);
      }
    }
    return found;
  }

  boolean isInJar() {
    return location.getProtocol().equals("jar");
  }

  /** The file itself, or the JAR that holds it. */
  File holder() {
    String holder = isInJar() ? location.getPath().replaceFirst("!/.*", "") : location.toString();
    return new File(URI.create(holder.replace(" ", "%20")).getPath());
  }

  /** Whether the holder is on this machine's disk. Spark reads a remote JAR where it lies. */
  boolean isLocal() {
    return location.toString().matches("(jar:)?file:.*");
  }

  /**
   * Whether the holder is the file at one of some addresses, or goes by its name as a copy does.
   */
  boolean isFrom(Collection<String> addresses) {
    File holder = holder();
    String ending = isLocal() ? "/" + holder.getName() : holder.getPath();
    return addresses.stream().anyMatch(it -> ("/" + it).replace("%20", " ").endsWith(ending));
  }

  /** Folders on the class path are left out: they are the server's own. */
  private static List<URL> inJars(String entry, ClassLoader jars) {
    Map<String, URL> found = new LinkedHashMap<>();
    ClassLoader[] loaders = {
      Thread.currentThread().getContextClassLoader(), AddedFile.class.getClassLoader(), jars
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

  @Override
  public String toString() {
    return String.format("%s (SHA-256 %.12s)", location, content.sha256());
  }
}
