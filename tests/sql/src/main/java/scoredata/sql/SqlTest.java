package scoredata.sql;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import scoredata.launcher.HiveLog;
import scoredata.launcher.Script;

/**
 * The base of the SQL tests. The host starts once; each class gets an empty database and a
 * connection of its own, on which the product's JAR has been added.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class SqlTest {
  private static final HiveLog LOG = Host.unchecked(HiveLog::open);
  private static final AtomicInteger DATABASES = new AtomicInteger();

  /** JUnit closes what its root store holds after the last class. */
  @RegisterExtension
  static final BeforeAllCallback START_SERVER =
      context ->
          SqlTest.server =
              context
                  .getRoot()
                  .getStore(ExtensionContext.Namespace.GLOBAL)
                  .getOrComputeIfAbsent(Server.class, key -> startServer(), Server.class);

  /** The connection of the running test class. */
  protected static Host host;

  private static Server server;
  private static String database;

  /** That of the running class, or null. */
  private static WithExtension extension;

  private static Server startServer() {
    String name = "scoredata.sql." + System.getProperty("scoredata.server");
    return Host.unchecked(
        () -> Class.forName(name).asSubclass(Server.class).getDeclaredConstructor().newInstance());
  }

  /** The ways in which this host runs a query. */
  protected static List<Mode> modes() {
    return server.modes();
  }

  /** Whether this is the {@link LongRun}. */
  protected static boolean isLongRun() {
    return Boolean.getBoolean(LongRun.PROPERTY);
  }

  /**
   * The modes of {@link EveryMode}. The short run has each engine once, and one of them vectorized.
   */
  static Stream<Mode> testedModes() {
    return modes().stream().filter(it -> isLongRun() || it != Mode.TEZ && it != Mode.MR_VECTORIZED);
  }

  /** Skips the test, or from a {@code BeforeAll} the class, on a host without a capability. */
  protected static void assume(Capability capability) {
    assumeTrue(server.capabilities().contains(capability), "this host lacks " + capability);
  }

  /** Whether the host is Hive 2, which tells a function less than later releases. */
  protected static boolean isHive2() {
    return System.getProperty("scoredata.host.version").startsWith("2.");
  }

  /** Whether the running class is {@link WithExtension}. */
  protected static boolean usesExtension() {
    return extension != null;
  }

  /** Runs {@code register.hql} on {@link #host}, unless that has the functions already. */
  protected static void registerFunctions() {
    if (!usesExtension()) {
      registerFunctions(host);
    }
  }

  /** Runs {@code register.hql}, but for its ADD JAR, as the caller chooses the JAR. */
  protected static void registerFunctions(Host connection) {
    Host.unchecked(() -> Script.read(Repository.path("hive-scripts/register.hql"))).stream()
        .filter(command -> !command.sql.startsWith("ADD JAR"))
        .forEach(command -> connection.execute(command.sql));
  }

  /** Replaces {@link #host} by a new connection that has only the tables and the product's JAR. */
  protected static void reconnect() {
    reconnectWithoutJar();
    if (!usesExtension()) {
      host.addJar(Repository.jar());
    }
  }

  /** Replaces {@link #host} by a new connection that has only the tables. */
  protected static void reconnectWithoutJar() {
    disconnect();
    host = connect();
  }

  /** One more connection, with no JAR. Needs {@link Capability#CONCURRENT_CONNECTIONS}. */
  protected static Host connect() {
    Host connection = new Host(server, LOG, extension);
    connection.execute("CREATE DATABASE IF NOT EXISTS " + database);
    connection.execute("USE " + database);
    connection.use(modes().get(0));
    return connection;
  }

  @BeforeAll
  static void connectToNewDatabase(TestInfo test) {
    extension = test.getTestClass().get().getAnnotation(WithExtension.class);
    if (usesExtension()) {
      assume(Capability.SPARK);
    }
    database = "test_" + DATABASES.incrementAndGet();
    reconnect();
  }

  @BeforeEach
  void returnToFirstMode() {
    host.use(modes().get(0));
  }

  @AfterAll
  static void disconnect() {
    if (host != null) {
      host.close();
      host = null;
    }
  }
}
