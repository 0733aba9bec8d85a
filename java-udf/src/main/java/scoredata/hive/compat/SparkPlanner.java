package scoredata.hive.compat;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import scoredata.Function;
import scoredata.Plan;
import scoredata.ScoreDataException;
import scoredata.hive.statement.CharColumns;
import scoredata.hive.statement.Expression;
import scoredata.hive.statement.Planner;
import scoredata.hive.statement.WrittenCall;
import scoredata.host.Sources;
import scoredata.spark.compat.CachedCalls;
import scoredata.spark.compat.DriverLog;
import scoredata.spark.compat.HiveCalls;
import scoredata.spark.compat.SparkFiles;
import scoredata.spark.compat.SparkSources;

/**
 * Spark's analyzer, on the driver. It is reached by reflection, as Hive has none of its classes.
 */
public final class SparkPlanner implements Planner {
  private final Object session;
  private final SparkText text;
  private final WrittenCall written;
  private CharColumns columns;

  private SparkPlanner(Object session) {
    this.session = session;
    text = new SparkText(session);
    written = text.written();
  }

  /** The one on this thread, or null in a task. */
  public static Planner current() {
    Object session = SparkFiles.session();
    return session == null ? null : new SparkPlanner(session);
  }

  @Override
  public List<WrittenCall> calls() {
    return written == null ? Collections.emptyList() : Collections.singletonList(written);
  }

  @Override
  public boolean hidesNames() {
    return text.isAbsent();
  }

  @Override
  public Sources sources() {
    return new SparkSources(session, written == null ? Collections.emptyList() : written.resources);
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

  @Override
  public void askForBatches(Function function) {
    if (function.isAggregate()) {
      DriverLog.explainRows("Spark hands a Hive aggregate no batches");
    } else if (!HiveCalls.areAdopted(session)) {
      DriverLog.explainRows(
          "batches need scoredata's JAR in spark.jars, and"
              + " spark.sql.extensions=scoredata.spark.Extensions, when the application starts");
    }
  }

  @Override
  public void forbidReuse(Plan plan) {
    if (written != null) {
      CachedCalls.dropOutdated(session, text.functionName(), plan);
    }
  }
}
