package scoredata.hive.rows;

import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.mapred.Counters.Counter;
import org.apache.hadoop.mapred.Reporter;
import scoredata.Results;

/** A Hive task's counts of the rows that an option let through or turned to NULL. */
final class RowCounters {
  private static final String GROUP = "scoredata";
  private static final Results.Flag[] FLAGS = {
    Results.Flag.UNSEEN, Results.Flag.INVALID, Results.Flag.NULL
  };
  private static final String[] NAMES = {"UNSEEN_ROWS", "INVALID_ROWS", "NULL_RESULT_ROWS"};

  private final MapredContext task;
  private final Counter[] counters = new Counter[FLAGS.length];

  RowCounters(MapredContext task) {
    this.task = task;
  }

  void add(Results results) {
    for (int kind = 0; kind < FLAGS.length; kind++) {
      int rows = results.count(FLAGS[kind]);
      if (rows > 0 && find(kind)) {
        counters[kind].increment(rows);
      }
    }
  }

  /** A task gets its reporter with its first row, and a local one may get none. */
  private boolean find(int index) {
    if (counters[index] == null) {
      Reporter reporter = task.getReporter();
      counters[index] = reporter == null ? null : reporter.getCounter(GROUP, NAMES[index]);
    }
    return counters[index] != null;
  }
}
