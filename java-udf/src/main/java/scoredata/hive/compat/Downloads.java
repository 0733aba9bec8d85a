package scoredata.hive.compat;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.ql.util.ResourceDownloader;
import scoredata.ScoreDataException;
import scoredata.host.Reflection;

/**
 * Notes where a connection's copies of remote files come from. Hive keeps its first copy of each
 * name, but not its source. So this stands in for the connection's downloader, and passes all on.
 *
 * <p>It is asked as a {@link Function}, because the asking class may be of another loader.
 */
public final class Downloads extends ResourceDownloader implements Function<File, URI> {
  private final ResourceDownloader original;
  private final Map<File, URI> sources = new ConcurrentHashMap<>();

  private Downloads(SessionState session, ResourceDownloader original) {
    super(session.getConf(), Reflection.field(original, "resourceDir").toString());
    this.original = original;
  }

  /** Starts noting for this thread's connection, unless that has begun. */
  public static void watch(SessionState session) {
    try {
      Field field = SessionState.class.getDeclaredField("resourceDownloader");
      ResourceDownloader current = session.getResourceDownloader();
      if (current.getClass() == ResourceDownloader.class) {
        Reflection.set(session, field, new Downloads(session, current));
      }
    } catch (NoSuchFieldException | ScoreDataException otherHive) {
      // A vendor's Hive may differ within. What it remembers of its sources still counts.
    }
  }

  /**
   * The addresses from which a copy may come: the one that was last added under its name or, if it
   * was added before the noting began, all on HDFS that Hive 4 remembers.
   */
  @SuppressWarnings("unchecked") // It is what this class implements.
  public static Collection<?> sourcesOf(File copy) {
    SessionState session = SessionState.get();
    Object current = session.getResourceDownloader();
    URI noted = current instanceof Function ? ((Function<File, URI>) current).apply(copy) : null;
    List<Object> found = new ArrayList<>();
    if (noted != null) {
      found.add(noted);
    } else if (Reflection.has(session, "list_hdfs_resource", 1)) {
      for (SessionState.ResourceType type : SessionState.ResourceType.values()) {
        Object added = Reflection.call(session, "list_hdfs_resource", type);
        found.addAll(added == null ? Collections.emptyList() : (Collection<?>) added);
      }
    }
    return found;
  }

  @Override
  public URI apply(File copy) {
    return sources.get(copy);
  }

  /** What Hive calls before release 4.1. */
  public List<URI> resolveAndDownload(String source, boolean convertToUnix)
      throws URISyntaxException, IOException {
    return download(new Class<?>[] {String.class, boolean.class}, source, convertToUnix);
  }

  /** What Hive calls from release 4.1 on. */
  public List<URI> resolveAndDownload(String source) throws URISyntaxException, IOException {
    return download(new Class<?>[] {String.class}, source);
  }

  @SuppressWarnings("unchecked") // It is what the method declares.
  private List<URI> download(Class<?>[] types, Object... arguments)
      throws URISyntaxException, IOException {
    URI source = new URI(arguments[0].toString());
    List<URI> copies;
    try {
      copies =
          (List<URI>)
              ResourceDownloader.class
                  .getMethod("resolveAndDownload", types)
                  .invoke(original, arguments);
    } catch (InvocationTargetException e) {
      Throwable cause = e.getCause();
      throw cause instanceof IOException ? (IOException) cause : new IOException(cause);
    } catch (ReflectiveOperationException e) {
      throw new IOException(e);
    }
    if (source.getScheme() != null && !source.getScheme().matches("(?i)file|ivy")) {
      sources.put(new File(copies.get(0).getPath()), source);
    }
    return copies;
  }
}
