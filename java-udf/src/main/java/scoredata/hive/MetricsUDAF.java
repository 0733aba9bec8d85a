package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The aggregate {@code scoredata_metrics}: how well any scores agree with their labels. */
@Description(
    name = "scoredata_metrics",
    value =
        "_FUNC_(label, score [, weight]) - Measures scores against labels: AUC, log loss, RMSE,"
            + " deciles and more",
    extended =
        "A measure that does not apply is NULL.\n"
            + "Example:\n  > SELECT _FUNC_(churned, score).auc FROM scored;")
public class MetricsUDAF extends ModelUDAF {
  /** Hosts create the function by reflection. */
  public MetricsUDAF() {}
}
