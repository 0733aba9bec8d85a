package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The aggregate {@code scoredata_baseline}: the JSON that the option {@code baseline} takes. */
@Description(
    name = "scoredata_baseline",
    value =
        "_FUNC_(['model?options',] feature, ...) - Sums up sound rows as one line of JSON, against"
            + " which scoredata_audit holds later rows",
    extended =
        "Takes the arguments of scoredata. Write the result to a file, add that, and name it in the"
            + " option baseline.\n"
            + "Example:\n  > INSERT OVERWRITE DIRECTORY '/baselines/churn'"
            + " SELECT _FUNC_('churn.zip', age, plan) FROM customers;")
public class BaselineUDAF extends ModelUDAF {
  /** Hosts create the function by reflection. */
  public BaselineUDAF() {}
}
