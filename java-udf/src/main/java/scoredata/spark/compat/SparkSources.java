package scoredata.spark.compat;

import static scoredata.host.Reflection.call;
import static scoredata.host.Reflection.callAlone;
import static scoredata.spark.compat.Scala.list;
import static scoredata.spark.compat.Scala.orNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import scoredata.host.PermanentFunctions;
import scoredata.host.Sources;

/** Where a Spark application took its added files from. */
public final class SparkSources implements Sources {
  private final Object session;
  private final List<String> ofFunction;

  /**
   * Asks through a session, on the driver.
   *
   * @param ofFunction the addresses that the called function was created with
   */
  public SparkSources(Object session, List<String> ofFunction) {
    this.session = session;
    this.ofFunction = ofFunction;
  }

  /** From release 3.5 on, Spark keeps the files of each client apart. */
  @Override
  public List<URI> of(File copy) {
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
    ofFunction.stream()
        .map(it -> new Path(it).toUri())
        .filter(it -> it.getScheme() != null && it.getPath().endsWith("/" + copy.getName()))
        .filter(it -> !sources.contains(it))
        .forEach(sources::add);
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
  public PermanentFunctions functions() {
    return PermanentFunctions.of(call(session, "sparkContext"));
  }

  @Override
  public List<String> addressesOf(String function) {
    return CatalogFunction.named(session, function).addresses();
  }

  @Override
  public String remedy() {
    return "start a new application";
  }
}
