package scoredata.hive;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** The host while it plans a statement, as far as a function can reach it from there. */
interface Planner {
  /** The planner on this thread, or null in a task. */
  static Planner current() {
    return Spark.isHost() ? SparkPlanner.current() : HivePlanner.current();
  }

  /** The calls in the statement's text that may be the one at hand. */
  List<WrittenCall> calls();

  /** Whether a program made the call from columns whose names no text shows. */
  boolean hidesNames();

  /** Where the host took its copy of an added file or JAR from, as far as that is known. */
  List<URI> sourcesOf(File copy);

  /** Reads one of {@link #sourcesOf}. */
  InputStream open(URI source) throws IOException;

  /** The columns that the statement is known to read. */
  CharColumns columns();

  /**
   * Whether a STRING from one of these may be a padded CHAR, though {@link #columns} cannot tell.
   */
  boolean mayPad(List<Expression> sources);

  /** Keeps the host from changing these columns' values, or refuses those that it would change. */
  void protect(ObjectInspector[] columns);

  /** Keeps the host from giving a replaced model's result again, or refuses the statement. */
  void forbidReuse();
}
