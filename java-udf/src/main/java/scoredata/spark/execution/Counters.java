package scoredata.spark.execution;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scoredata.Results;

/** The metrics of a {@link ScoreExec}. Each call counts, so two calls count a row twice. */
final class Counters implements Serializable {
  private static final long serialVersionUID = 1L;

  private final SQLMetric scored;
  private final SQLMetric unseen;
  private final SQLMetric invalid;
  private final SQLMetric nulls;

  Counters(SparkContext context) {
    scored = SQLMetrics.createMetric(context, "rows scored");
    unseen = SQLMetrics.createMetric(context, "rows with an unseen level");
    invalid = SQLMetrics.createMetric(context, "rows with an invalid number");
    nulls = SQLMetrics.createMetric(context, "rows with a NULL result");
  }

  Map<String, SQLMetric> byName() {
    Map<String, SQLMetric> all = new LinkedHashMap<>();
    all.put("scoredRows", scored);
    all.put("unseenRows", unseen);
    all.put("invalidRows", invalid);
    all.put("nullResultRows", nulls);
    return all;
  }

  void add(Results results) {
    scored.add(results.rows());
    unseen.add(results.count(Results.Flag.UNSEEN));
    invalid.add(results.count(Results.Flag.INVALID));
    nulls.add(results.count(Results.Flag.NULL));
  }
}
