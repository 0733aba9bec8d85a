package scoredata.sql;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static scoredata.sql.Checks.assertMentions;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Hosts keep one copy for each file name, and never score with one that its source has outrun. */
class RemoteCopiesIT extends SqlTest {
  private final Path challenger = Wage.CHALLENGER.modelFile();

  @BeforeAll
  void load() {
    assume(Capability.LOCAL_FILES);
    Wage.createTable(host, "wage", 5);
  }

  /** The local disk stands in for remote file systems. */
  @BeforeEach
  void connectAnew() {
    reconnect();
    registerFunctions();
    for (String scheme : new String[] {"hdfs", "pfile"}) {
      host.execute("SET fs." + scheme + ".impl=org.apache.hadoop.fs.ProxyLocalFileSystem");
      host.execute("SET fs." + scheme + ".impl.disable.cache=true");
    }
  }

  private static Path copy(Path model, String name) throws IOException {
    return Files.copy(model, Scratch.folder().resolve(name));
  }

  private static String query(String function, String model) {
    return String.format("SELECT h2o, %s('%s', %s) FROM wage", function, model, Wage.COLUMNS);
  }

  @Test
  void twoRemoteFilesOfOneNameAreAnError() throws IOException {
    assume(Capability.HIVE);
    Path second = copy(challenger, "twin.zip");
    host.execute("ADD FILE hdfs://" + copy(Wage.MOJO, "twin.zip"));
    Wage.assertAgree(host, query("scoredata", "twin.zip"));
    host.execute("ADD FILE hdfs://" + second);
    String failure = host.failure(query("scoredata", "twin.zip"));
    assertMentions(failure, "two different files", second.toString());
  }

  @Test
  void aJarThatWasReplacedAndAddedAgainIsAnError() throws IOException {
    assume(Capability.HIVE);
    Path jar = ModelJar.named("packed.zip", Wage.MOJO);
    host.execute("ADD JAR hdfs://" + jar);
    Wage.assertAgree(host, query("scoredata", "packed.zip"));
    Files.move(ModelJar.named("packed.zip", challenger), jar, REPLACE_EXISTING);
    host.execute("ADD JAR hdfs://" + jar);
    assertMentions(host.failure(query("scoredata", "packed.zip")), "two different", "reconnect");
  }

  /** Hive itself remembers no source of this scheme, nor of an object store's. */
  @Test
  void aFileThatIsAddedAgainMustBeTheSame() throws IOException {
    assume(Capability.HIVE);
    Path file = copy(Wage.MOJO, "mounted.zip");
    host.execute("SET fs.viewfs.impl.disable.cache=true");
    host.execute("SET fs.viewfs.mounttable.site.link./models=file://" + file.getParent());
    String source = "viewfs://site/models/mounted.zip";
    for (int round = 0; round < 2; round++) {
      host.execute("ADD FILE " + source);
      Wage.assertAgree(host, query("scoredata", "mounted.zip"));
    }
    Files.copy(challenger, file, REPLACE_EXISTING);
    host.execute("DELETE FILE " + source);
    host.execute("ADD FILE " + source);
    assertMentions(host.failure(query("scoredata", "mounted.zip")), source, "reconnect");
  }

  @Test
  void soItMustIfNoQueryHasUsedIt() throws IOException {
    assume(Capability.HIVE);
    Path file = copy(Wage.MOJO, "unused.zip");
    host.execute("ADD FILE pfile://" + file);
    Files.copy(challenger, file, REPLACE_EXISTING);
    host.execute("ADD FILE pfile://" + file);
    assertMentions(host.failure(query("scoredata", "unused.zip")), "two different files");
  }

  @Test
  void twoPermanentFunctionsWithFilesOfOneNameAreAnError() throws IOException {
    assume(Capability.HIVE);
    String create =
        "CREATE FUNCTION %s AS 'scoredata.hive.ScoreDataUDF' USING JAR '%s', FILE 'pfile://%s'";
    String jar = host.uri(Repository.jar());
    host.execute(String.format(create, "champion", jar, copy(Wage.MOJO, "own.zip")));
    host.execute(String.format(create, "challenger", jar, copy(challenger, "own.zip")));
    Wage.assertAgree(host, query("champion", "own.zip"));
    assertMentions(host.failure(query("challenger", "own.zip")), "two different files");
  }

  @Test
  void sparkNeverScoresWithTheCopyOfAReplacedFile() throws IOException {
    assume(Capability.SPARK);
    Path file = copy(Wage.MOJO, "replaced.zip");
    host.addFile(file);
    Wage.assertAgree(host, query("scoredata", "replaced.zip"));
    Files.copy(challenger, file, REPLACE_EXISTING);
    host.addFile(file);
    assertMentions(host.failure(query("scoredata", "replaced.zip")), "start a new application");
  }
}
