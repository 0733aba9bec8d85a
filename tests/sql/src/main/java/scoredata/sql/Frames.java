package scoredata.sql;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Spark's DataFrame API, for tests that are compiled without Spark. */
public interface Frames {
  /** A query that is planned, but has not run. */
  interface Frame {
    /** Runs it, and gives its rows as text. */
    List<List<String>> collect();
  }

  /** A table's {@code selectExpr}. */
  Frame select(String table, String expression);

  /** Selects a {@code call_function} of a model argument and some of a table's columns. */
  Frame call(String table, String function, String model, List<String> columns);

  /** The {@code selectExpr} of a table that is read as a stream, to its end. */
  Frame stream(String table, String expression);

  /** Runs a query, and adds up the metrics of its operators that score. */
  Map<String, Long> metrics(String sql);

  /** The driver's copy of an added file. */
  Path copyOf(String name);
}
