package scoredata.hive.compat;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import scoredata.ScoreDataException;
import scoredata.hive.statement.CharColumns;
import scoredata.hive.statement.Expression;
import scoredata.hive.statement.Planner;
import scoredata.hive.statement.WrittenCall;
import scoredata.host.Sources;
import scoredata.spark.compat.SparkFiles;
import scoredata.spark.compat.SparkSources;

/**
 * Spark's analyzer, on the driver. It is reached by reflection, as Hive has none of its classes.
 */
public final class SparkPlanner implements Planner {
  private final Object session;
  private final SparkText text;
  private CharColumns columns;

  private SparkPlanner(Object session) {
    this.session = session;
    text = new SparkText(session);
  }

  /** The one on this thread, or null in a task. */
  public static Planner current() {
    Object session = SparkFiles.session();
    return session == null ? null : new SparkPlanner(session);
  }

  @Override
  public List<WrittenCall> calls() {
    WrittenCall written = text.written();
    return written == null ? Collections.emptyList() : Collections.singletonList(written);
  }

  @Override
  public boolean hidesNames() {
    return text.isAbsent();
  }

  @Override
  public Sources sources() {
    return new SparkSources(session);
  }

  @Override
  public CharColumns columns() {
    columns = columns == null ? text.columns() : columns;
    return columns;
  }

  /** Spark passes every CHAR as a padded STRING, and no text shows a DataFrame's tables. */
  @Override
  public boolean mayPad(List<Expression> sources) {
    return true;
  }

  @Override
  public void protect(ObjectInspector[] columns) {
    HiveDecimal constant = LongDecimals.among(columns);
    if (constant != null) {
      throw new ScoreDataException(
          "Spark passes a function no DECIMAL constant with more than 20 digits before the point"
              + " or 18 after it; write CAST("
              + constant
              + " AS DOUBLE)");
    }
  }

  /** Spark keeps only the results that it is told to. */
  @Override
  public void forbidReuse() {}
}
