package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The function {@code scoredata_explain}: what each feature adds to the margin (TreeSHAP). */
@Description(
    name = "scoredata_explain",
    value =
        "_FUNC_(['model?options',] feature, ...) - Returns each feature's value and exact TreeSHAP contribution, largest first, the bias last",
    extended =
        "Takes the arguments and options of scoredata, and top=N for the N largest. It explains the predicted class unless class=LABEL is given.\n"
            + "Example:\n  > SELECT _FUNC_('churn.zip?top=3', age, plan) FROM customers;")
public class ExplainUDF extends ModelUDF {
  /** Hosts create the function by reflection. */
  public ExplainUDF() {}
}
