package scoredata.sql;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * A running Hive or Spark. The property {@code scoredata.server} names the class, which starts in
 * its constructor, once in a JVM.
 */
public interface Server extends AutoCloseable {
  /** One connection's means to run SQL. */
  interface Session extends AutoCloseable {
    /** The rows of a statement as text, with null for NULL; none if it returns none. */
    List<List<String>> run(String sql) throws SQLException;

    /** Another session of the same Spark application, which ends with this one. */
    default Session sibling() {
      throw new UnsupportedOperationException();
    }

    @Override
    void close() throws SQLException;
  }

  /** What this host has. */
  Set<Capability> capabilities();

  /** The ways it runs a query. Tests start in the first. */
  List<Mode> modes();

  /** Opens a connection that has no added files and no temporary functions. */
  Session open() throws SQLException;

  /** The same, with Spark's own functions. Needs {@link Capability#SPARK}. */
  default Session openWithExtension(boolean hiveSupport) {
    throw new UnsupportedOperationException();
  }

  /** Puts a local file or folder where this host's users would keep it, and returns its URI. */
  default String publish(Path local) throws IOException {
    return "file://" + local.toAbsolutePath();
  }

  @Override
  void close() throws IOException;
}
