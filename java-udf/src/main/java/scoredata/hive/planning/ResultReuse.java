package scoredata.hive.planning;

import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.session.SessionState;
import scoredata.ScoreDataException;

/**
 * Hive answers a query from its result cache or from a materialized view, and neither knows that a
 * model was replaced. The annotation on {@code ModelUDF} rules both out, but Hive does not look for
 * it on an aggregate, nor Hive 3 in a subquery of a condition.
 */
final class ResultReuse {
  static final String CACHE = "hive.query.results.cache.enabled";

  private static final String[] SWITCHED_OFF = {
    "hive.materializedview.rewriting",
    "hive.materializedview.rewriting.sql",
    "hive.materializedview.rewriting.sql.subquery",
    "hive.query.results.cache.nontransactional.tables.enabled"
  };

  private ResultReuse() {}

  /**
   * Hive reads {@link #CACHE} before it initializes any function, so only the hook can change that
   * in time. Without it, a result stays out of the cache only if a table is not transactional.
   */
  static void forbid(HiveStatement statement, HiveConf settings) {
    for (String setting : SWITCHED_OFF) {
      settings.setBoolean(setting, false);
    }
    boolean runsAsUser =
        SessionState.get().isHiveServerQuery()
            && settings.getBoolean("hive.server2.enable.doAs", true);
    if (settings.getBoolean(CACHE, false)
        && !runsAsUser
        && statement.returnsRows()
        && !statement.tables().isEmpty()
        && statement.tables().stream().allMatch(ResultReuse::mayBeCached)) {
      throw new ScoreDataException(
          "Hive would cache this result, and give it again after a model was replaced. First run"
              + " 'SET hive.semantic.analyzer.hook=scoredata.hive.BindByName' or 'SET "
              + CACHE
              + "=false'");
    }
  }

  /** A storage handler, such as Iceberg's, may tell Hive when its table changes. */
  private static boolean mayBeCached(Table table) {
    return table.isView()
        || table.isNonNative()
        || "true".equalsIgnoreCase(table.getProperty("transactional"));
  }
}
