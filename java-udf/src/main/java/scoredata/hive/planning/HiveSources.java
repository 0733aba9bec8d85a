package scoredata.hive.planning;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;
import scoredata.ScoreDataException;
import scoredata.hive.compat.Downloads;
import scoredata.hive.statement.WrittenCall;
import scoredata.host.PermanentFunctions;
import scoredata.host.Sources;

/** Where this thread's connection to Hive took its added files from. */
final class HiveSources implements Sources {
  private final List<WrittenCall> calls;

  /** Takes the calls of the statement, as far as they are known. */
  HiveSources(List<WrittenCall> calls) {
    this.calls = calls;
  }

  /** Those of the statement that this thread plans. */
  static Configuration settings() {
    try {
      return Hive.get().getConf();
    } catch (HiveException e) {
      throw new ScoreDataException("cannot read Hive's settings (" + e.getMessage() + ")", e);
    }
  }

  @Override
  public List<URI> of(File copy) {
    List<URI> sources = new ArrayList<>();
    calls.forEach(call -> sources.addAll(named(copy.getName(), call.resources)));
    return sources.isEmpty() ? named(copy.getName(), Downloads.sourcesOf(copy)) : sources;
  }

  private static List<URI> named(String name, Collection<?> uris) {
    List<URI> found = new ArrayList<>();
    uris.stream()
        .map(uri -> uri instanceof URI ? new Path((URI) uri) : new Path(uri.toString()))
        .filter(path -> path.getName().equals(name) && path.toUri().getScheme() != null)
        .forEach(path -> found.add(path.toUri()));
    return found;
  }

  @Override
  public InputStream open(URI source) throws IOException {
    return new Path(source).getFileSystem(settings()).open(new Path(source));
  }

  @Override
  public PermanentFunctions functions() {
    return PermanentFunctions.of(SessionState.get());
  }

  @Override
  public List<String> addressesOf(String function) {
    return Definitions.storedAddresses(function);
  }

  @Override
  public String remedy() {
    return "reconnect";
  }
}
