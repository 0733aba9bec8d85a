package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The function {@code scoredata_try}: a row's score, or else its problem. */
@Description(
    name = "scoredata_try",
    value =
        "_FUNC_(['model?options',] feature, ...) - Returns a struct of score, label, problem and the model's SHA-256. No row makes it fail",
    extended =
        "Takes the arguments and options of scoredata.\n"
            + "Example:\n  > SELECT id, _FUNC_('churn.zip', age, plan) AS r FROM customers;")
public class TryUDF extends ModelUDF {
  /** Hosts create the function by reflection. */
  public TryUDF() {}
}
