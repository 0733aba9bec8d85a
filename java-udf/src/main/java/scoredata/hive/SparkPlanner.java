package scoredata.hive;

import static scoredata.hive.Reflection.call;
import static scoredata.hive.Reflection.callAlone;
import static scoredata.hive.Scala.list;
import static scoredata.hive.Scala.orNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import scoredata.bridge.ScoreDataException;

/**
 * Spark's analyzer, on the driver. It is reached by reflection, as Hive has none of its classes.
 */
final class SparkPlanner implements Planner {
  private final Object session;
  private final SparkText text;
  private CharColumns columns;

  private SparkPlanner(Object session) {
    this.session = session;
    text = new SparkText(session);
  }

  static Planner current() {
    Object session = Spark.session();
    return session == null ? null : new SparkPlanner(session);
  }

  @Override
  public List<WrittenCall> calls() {
    WrittenCall written = text.written();
    return written == null ? Collections.emptyList() : Collections.singletonList(written);
  }

  @Override
  public boolean hidesNames() {
    return text.isAbsent();
  }

  /** From release 3.5 on, Spark keeps the files of each client apart. */
  @Override
  public List<URI> sourcesOf(File copy) {
    Object context = call(session, "sparkContext");
    String client = SparkFiles.clientOf(copy);
    Object own =
        orNull(call(call(context, "addedFiles"), "get", client.isEmpty() ? "default" : client));
    List<URI> sources = new ArrayList<>();
    for (Object file : list(own == null ? call(context, "listFiles") : call(own, "keys"))) {
      URI source = URI.create(file.toString());
      if (source.getPath() != null && source.getPath().endsWith("/" + copy.getName())) {
        sources.add(source);
      }
    }
    return sources;
  }

  /** On a cluster, the driver itself serves the files that were added from its disk. */
  @Override
  public InputStream open(URI source) throws IOException {
    Object context = call(session, "sparkContext");
    if ("spark".equals(source.getScheme())) {
      Object server = callAlone(call(context, "env"), "rpcEnv", "org.apache.spark.rpc.RpcEnv");
      return Channels.newInputStream(
          (ReadableByteChannel) call(server, "openChannel", source.toString()));
    }
    Configuration settings = (Configuration) call(context, "hadoopConfiguration");
    return new Path(source).getFileSystem(settings).open(new Path(source));
  }

  @Override
  public CharColumns columns() {
    columns = columns == null ? text.columns() : columns;
    return columns;
  }

  /** Spark passes every CHAR as a padded STRING, and no text shows a DataFrame's tables. */
  @Override
  public boolean mayPad(List<Expression> sources) {
    return true;
  }

  @Override
  public void protect(ObjectInspector[] columns) {
    HiveDecimal constant = LongDecimals.among(columns);
    if (constant != null) {
      throw new ScoreDataException(
          "Spark passes a function no DECIMAL constant with more than 20 digits before the point"
              + " or 18 after it; write CAST("
              + constant
              + " AS DOUBLE)");
    }
  }

  /** Spark keeps only the results that it is told to. */
  @Override
  public void forbidReuse() {}
}
