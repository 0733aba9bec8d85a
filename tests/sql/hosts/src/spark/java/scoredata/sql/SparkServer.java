package scoredata.sql;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** Spark SQL with Hive support, on the master that {@code scoredata.spark.master} names. */
final class SparkServer implements Server {
  private final String master = System.getProperty("scoredata.spark.master");
  private final Path scratch = Scratch.folder();

  @Override
  public Set<Capability> capabilities() {
    Set<Capability> capabilities = EnumSet.of(Capability.SPARK, Capability.LOCAL_FILES);
    if (master.startsWith("local-cluster")) {
      capabilities.add(Capability.SEPARATE_TASKS);
    }
    return capabilities;
  }

  @Override
  public List<Mode> modes() {
    return Collections.singletonList(Mode.SPARK);
  }

  /** Added files and JARs belong to the whole application, so each connection is a new one. */
  @Override
  public Session open() {
    Thread.currentThread().setContextClassLoader(getClass().getClassLoader());
    return new SparkSqlSession(
        SparkSession.builder().config(settings()).enableHiveSupport().getOrCreate());
  }

  /** The driver gets the JAR as it would from {@code spark-submit}. */
  @Override
  public Session openWithExtension(boolean hiveSupport) {
    URL[] jars = {Host.unchecked(() -> Repository.jar().toUri().toURL())};
    Thread.currentThread()
        .setContextClassLoader(new URLClassLoader(jars, getClass().getClassLoader()));
    SparkConf settings =
        settings()
            .set("spark.jars", Repository.jar().toString())
            .set("spark.sql.extensions", "scoredata.spark.Extensions")
            .set("spark.sql.catalogImplementation", hiveSupport ? "hive" : "in-memory");
    return new SparkSqlSession(SparkSession.builder().config(settings).getOrCreate());
  }

  private SparkConf settings() {
    return new SparkConf()
        .setMaster(master)
        .setAppName("scoredata")
        .set("spark.driver.host", Loopback.ADDRESS)
        .set("spark.driver.bindAddress", Loopback.ADDRESS)
        .set("spark.ui.enabled", "false")
        .set("spark.master.rest.enabled", "false")
        .set("spark.task.maxFailures", "1")
        .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
        .set("spark.executor.extraJavaOptions", "-Xcheck:jni -XX:TieredStopAtLevel=1")
        .set("spark.sql.shuffle.partitions", "2")
        .set("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString())
        .set("spark.hadoop.fs.pfile.impl", "org.apache.hadoop.fs.ProxyLocalFileSystem")
        .set("spark.hadoop.fs.pfile.impl.disable.cache", "true")
        .set("spark.hadoop.hive.exec.scratchdir", scratch.resolve("jobs").toString())
        .set("spark.hadoop.javax.jdo.option.ConnectionURL", "jdbc:derby:memory:spark;create=true");
  }

  @Override
  public void close() {}
}
