package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The function {@code scoredata_info}: what a model is and needs, as JSON. */
@Description(
    name = "scoredata_info",
    value =
        "_FUNC_(['model?options']) - Describes a model as JSON: format, task, features in order, levels, labels, sizes and fingerprint",
    extended = "Example:\n  > SELECT get_json_object(_FUNC_('churn.zip'), '$.features[*].name');")
public class InfoUDF extends ModelUDF {
  /** Hosts create the function by reflection. */
  public InfoUDF() {}
}
