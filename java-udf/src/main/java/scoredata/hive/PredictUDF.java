package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The function {@code scoredata_predict}: the score with its label, probabilities and warnings. */
@Description(
    name = "scoredata_predict",
    value =
        "_FUNC_(['model?options',] feature, ...) - Returns a struct of score, label, probabilities, warnings and the model's SHA-256",
    extended =
        "Takes the arguments and options of scoredata. The label follows the trainer's own rule.\n"
            + "Example:\n  > SELECT _FUNC_('churn.zip', age, plan).probabilities['yes'] FROM customers;")
public class PredictUDF extends ModelUDF {
  /** Hosts create the function by reflection. */
  public PredictUDF() {}
}
