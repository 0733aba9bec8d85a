package scoredata;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/**
 * A file of a model, known by its SHA-256. It is immutable. The content is streamed to the native
 * library, and only if that holds no model of this digest. It must then still have the digest.
 */
public final class ModelFile {
  /** Opens a file's content, as often as it is asked. */
  @FunctionalInterface
  public interface Source {
    /** A new stream from the first byte on, which the caller closes. */
    InputStream open() throws IOException;

    /**
     * A file or a JAR's entry. It reads past the JVM's cache, which goes on serving a replaced JAR.
     */
    static Source of(URL location) {
      return () -> {
        URLConnection connection = location.openConnection();
        connection.setUseCaches(false);
        return connection.getInputStream();
      };
    }
  }

  private final String name;
  private final Source source;
  private final Digest digest;

  private ModelFile(String name, Source source, Digest digest) {
    this.name = Objects.requireNonNull(name);
    this.source = Objects.requireNonNull(source);
    this.digest = digest;
  }

  /** A local file, or a folder such as MLflow's or Spark ML's, under its last name. */
  public static ModelFile of(Path path) {
    String name = String.valueOf(path.toAbsolutePath().normalize().getFileName());
    if (Files.isDirectory(path)) {
      NativeLoader.load();
      byte[] archive = NativeMethods.readFolder(path.toString());
      return of(name, () -> new ByteArrayInputStream(archive));
    }
    return of(name, () -> Files.newInputStream(path));
  }

  /** A copy of some bytes. */
  public static ModelFile of(String name, byte[] content) {
    byte[] copy = content.clone();
    return of(name, () -> new ByteArrayInputStream(copy));
  }

  /** Any content, such as a resource of the class path. It is read once now, for its digest. */
  public static ModelFile of(String name, Source source) {
    NativeLoader.load();
    return new ModelFile(name, source, Digest.of(name, source, NativeMethods.mostFileBytes()));
  }

  /** Content whose {@link #sha256} and {@link #size} are known, so that it may never be read. */
  public static ModelFile of(String name, Source source, String sha256, long size) {
    return new ModelFile(name, source, new Digest(Objects.requireNonNull(sha256), size));
  }

  /** The name that messages give it. */
  public String name() {
    return name;
  }

  /** The SHA-256 of the content, in hex. */
  public String sha256() {
    return digest.sha256;
  }

  /** The number of bytes. */
  public long size() {
    return digest.size;
  }

  /** Opens the content. The caller closes the stream. */
  public InputStream open() {
    return Digest.open(name, source);
  }

  @Override
  public String toString() {
    return String.format("%s (SHA-256 %.12s)", name, sha256());
  }
}
