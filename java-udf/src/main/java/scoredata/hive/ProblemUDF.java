package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The function {@code scoredata_problem}: why {@code scoredata} would fail on a row. */
@Description(
    name = "scoredata_problem",
    value =
        "_FUNC_(['model?options',] feature, ...) - The message with which scoredata would fail on"
            + " this row, or NULL",
    extended =
        "Example:\n  > SELECT * FROM customers WHERE _FUNC_('churn.zip', age, plan) IS NOT NULL;")
public class ProblemUDF extends ModelUDF {
  /** Hosts create the function by reflection. */
  public ProblemUDF() {}
}
