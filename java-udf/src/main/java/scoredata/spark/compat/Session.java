package scoredata.spark.compat;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import scoredata.ScoreDataException;
import scoredata.host.Reflection;
import scoredata.host.Sources;

/** The session that this thread plans for. Its class is another in Spark 4 than in Spark 3. */
public final class Session {
  private final Object session = SparkFiles.session();

  /** Fails outside a session. */
  public Session() {
    if (session == null) {
      throw new ScoreDataException("no Spark session is active on this thread");
    }
  }

  /** Its application. */
  public SparkContext context() {
    return (SparkContext) Reflection.call(session, "sparkContext");
  }

  /** What opens the paths that its queries name. */
  public Configuration hadoopSettings() {
    return (Configuration)
        Reflection.call(Reflection.call(session, "sessionState"), "newHadoopConf");
  }

  /** Where its added files came from. */
  public Sources sources() {
    return new SparkSources(session, Collections.emptyList());
  }

  /** The unresolved arguments of the call that is being resolved, unless no text shows them. */
  public Optional<List<Expression>> writtenArguments() {
    return Optional.ofNullable(new CallText(session).function())
        .map(it -> Trees.listOf(it, "arguments"));
  }
}
