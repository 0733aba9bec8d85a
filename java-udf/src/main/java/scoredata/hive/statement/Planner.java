package scoredata.hive.statement;

import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import scoredata.Function;
import scoredata.Plan;
import scoredata.host.Sources;

/** The host while it plans a statement, as far as a function can reach it from there. */
public interface Planner {
  /** The calls in the statement's text that may be the one at hand. */
  List<WrittenCall> calls();

  /** Whether a program made the call from columns whose names no text shows. */
  boolean hidesNames();

  /** Where the host took its copies of added files from. */
  Sources sources();

  /** The columns that the statement is known to read. */
  CharColumns columns();

  /**
   * Whether a STRING from one of these may be a padded CHAR, though {@link #columns} cannot tell.
   */
  boolean mayPad(List<Expression> sources);

  /** Keeps the host from changing these columns' values, or refuses those that it would change. */
  void protect(ObjectInspector[] columns);

  /** Asks that a call of this function get whole batches, or logs why it cannot. */
  void askForBatches(Function function);

  /** Keeps the host from giving a replaced model's result again, or refuses the statement. */
  void forbidReuse(Plan plan);
}
