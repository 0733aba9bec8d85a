package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The function {@code scoredata_prepared}: what a pipeline's final estimator is fed. */
@Description(
    name = "scoredata_prepared",
    value =
        "_FUNC_(['model?options',] feature, ...) - What a pipeline's steps make of a row, as a map by name",
    extended = "Example:\n  > SELECT _FUNC_('churn.pkl', age, plan)['num__age'] FROM customers;")
public class PreparedUDF extends ModelUDF {
  /** Hosts create the function by reflection. */
  public PreparedUDF() {}
}
