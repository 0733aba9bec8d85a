package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The function {@code scoredata_outputs}: the score of each of a model's outputs. */
@Description(
    name = "scoredata_outputs",
    value =
        "_FUNC_(['model?options',] feature, ...) - Scores a row for each output of a model, as a map by name",
    extended = "Example:\n  > SELECT _FUNC_('quantiles.json', age, plan)['0.9'] FROM customers;")
public class OutputsUDF extends ModelUDF {
  /** Hosts create the function by reflection. */
  public OutputsUDF() {}
}
