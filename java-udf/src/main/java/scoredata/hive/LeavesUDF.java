package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The function {@code scoredata_leaves}: the leaf that a row reaches in each tree. */
@Description(
    name = "scoredata_leaves",
    value =
        "_FUNC_(['model?options',] feature, ...) - Returns the leaf reached in each tree, in the trainer's order and numbering",
    extended =
        "Takes the arguments and options of scoredata.\n"
            + "Example:\n  > SELECT _FUNC_('churn.zip', age, plan) FROM customers;")
public class LeavesUDF extends ModelUDF {
  /** Hosts create the function by reflection. */
  public LeavesUDF() {}
}
