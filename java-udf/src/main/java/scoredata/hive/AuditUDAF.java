package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The aggregate {@code scoredata_audit}: how well a table's rows fit a model. */
@Description(
    name = "scoredata_audit",
    value =
        "_FUNC_(['model?options',] feature, ...) - Audits rows against a model: findings in words,"
            + " counts for each feature, and a summary of the scores",
    extended =
        "Takes the arguments of scoredata. It counts bad values and never fails on them; findings"
            + " is empty for clean data.\n"
            + "Example:\n  > SELECT _FUNC_('churn.zip', age, plan).findings FROM customers;")
public class AuditUDAF extends ModelUDAF {
  /** Hosts create the function by reflection. */
  public AuditUDAF() {}
}
