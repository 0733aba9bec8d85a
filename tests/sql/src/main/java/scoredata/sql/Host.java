package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import scoredata.launcher.Failures;
import scoredata.launcher.HiveLog;
import scoredata.launcher.Script;

/** One connection to the host under test. A statement that fails unexpectedly fails the test. */
public final class Host implements AutoCloseable {
  /** Spark refuses a name that was added before from another folder, so copies are made once. */
  private static final Map<Path, Path> FOLDER_OF_COPIES = new ConcurrentHashMap<>();

  private final Server server;
  private final HiveLog log;
  private final Server.Session session;
  private final boolean hasHiveTables;

  /** {@code extension} is null for the Hive functions. */
  Host(Server server, HiveLog log, WithExtension extension) {
    this.server = server;
    this.log = log;
    session =
        extension == null
            ? unchecked(server::open)
            : server.openWithExtension(extension.hiveSupport());
    hasHiveTables = extension == null || extension.hiveSupport();
  }

  private Host(Host other) {
    server = other.server;
    log = other.log;
    session = other.session.sibling();
    hasHiveTables = other.hasHiveTables;
  }

  /** Another session of the same application, not to be closed. Needs {@link Capability#SPARK}. */
  public Host sibling() {
    return new Host(this);
  }

  /** Whether this host has something that not all have. */
  public boolean has(Capability capability) {
    return server.capabilities().contains(capability);
  }

  /** Runs the next statements in a mode, or skips the test if this host lacks it. */
  public void use(Mode mode) {
    assumeTrue(server.modes().contains(mode), "this host has no mode " + mode);
    String engine = server.modes().contains(Mode.TEZ) ? "tez" : "mr";
    mode.settings(engine).forEach(setting -> execute("SET " + setting));
  }

  /** Runs one statement. */
  public void execute(String sql) {
    rows(sql);
  }

  /** Runs each statement of a script, and returns the rows of the last. */
  public List<List<String>> script(String text) {
    List<List<String>> rows = null;
    for (Script.Command command : Script.split(text)) {
      rows = rows(command.sql);
    }
    return rows;
  }

  /** The rows of a query as text, with null for NULL, and JSON for arrays, maps and structs. */
  public List<List<String>> rows(String sql) {
    long mark = log.mark();
    try {
      return session.run(sql);
    } catch (SQLException e) {
      return fail(sql + "\n" + unchecked(() -> Failures.reason(e, log, mark)), e);
    }
  }

  /** The first column of a query. */
  public List<String> column(String sql) {
    return rows(sql).stream().map(row -> row.get(0)).collect(toList());
  }

  /** The first column of a query as numbers, with null for NULL. */
  public List<Double> doubles(String sql) {
    return column(sql).stream()
        .map(text -> text == null ? null : Double.valueOf(text))
        .collect(toList());
  }

  /** The first column of a query's only row. */
  public String value(String sql) {
    List<String> column = column(sql);
    assertEquals(1, column.size(), "rows of " + sql);
    return column.get(0);
  }

  /** Runs a statement that must fail, and returns the messages of all its causes. */
  public String failure(String sql) {
    long mark = log.mark();
    try {
      return fail(sql + "\nshould fail, but gave " + session.run(sql));
    } catch (SQLException e) {
      return unchecked(() -> Failures.details(e, log, mark));
    }
  }

  /** Runs a statement, and returns what the host logged or printed for it. */
  public String logOf(String sql) {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream original = System.err;
    long mark = log.mark();
    System.setErr(new PrintStream(printed, true));
    try {
      execute(sql);
    } finally {
      System.setErr(original);
    }
    return printed + unchecked(() -> log.since(mark));
  }

  /** The DataFrame API. Needs {@link Capability#SPARK}. */
  public Frames frames() {
    return (Frames) session;
  }

  /** The first column of a DataFrame as numbers. Needs {@link Capability#SPARK}. */
  public List<Double> doubles(Function<Frames, Frames.Frame> program) {
    return program.apply((Frames) session).collect().stream()
        .map(row -> Double.valueOf(row.get(0)))
        .collect(toList());
  }

  /** Runs a DataFrame that must fail, and returns the messages of all its causes. */
  public String failure(Function<Frames, Frames.Frame> program) {
    long mark = log.mark();
    try {
      return fail("should fail, but gave " + program.apply((Frames) session).collect());
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      return unchecked(() -> Failures.details(new SQLException(e.getMessage(), e), log, mark));
    }
  }

  /** A task counter of the last query, or 0. Needs {@link Capability#COUNTERS}. */
  public long counter(String group, String name) {
    assumeTrue(has(Capability.COUNTERS), "this host shows no counters");
    return CounterHook.value(group, name);
  }

  /** The URI under which statements can name a local file or folder, such as a copy on HDFS. */
  public String uri(Path local) {
    return unchecked(() -> server.publish(local));
  }

  /** Runs ADD FILE. */
  public void addFile(Path file) {
    execute("ADD FILE " + uri(file));
  }

  /** Adds a copy of a file under another name, and returns that name. */
  public String addFile(Path file, String name) {
    Path copy = FOLDER_OF_COPIES.computeIfAbsent(file, it -> Scratch.folder()).resolve(name);
    addFile(Files.exists(copy) ? copy : unchecked(() -> Files.copy(file, copy)));
    return name;
  }

  /** Runs ADD JAR. */
  public void addJar(Path jar) {
    execute("ADD JAR " + uri(jar));
  }

  /**
   * Makes a table of a tab-separated file whose first line is a header, as a fixture's rows are.
   */
  public void table(String name, String columns, Path tsv) {
    List<String> lines = unchecked(() -> Files.readAllLines(tsv, UTF_8));
    table(name, columns, lines.subList(1, lines.size()));
  }

  /** Makes a table of tab-separated rows, in which {@code \N} is NULL. */
  public void table(String name, String columns, String... rows) {
    table(name, columns, Arrays.asList(rows));
  }

  /** Makes or replaces a table of tab-separated rows. It is one file, so rows keep their order. */
  public void table(String name, String columns, List<String> rows) {
    Path folder = Scratch.folder();
    unchecked(() -> Files.write(folder.resolve("rows.tsv"), rows, UTF_8));
    execute("DROP TABLE IF EXISTS " + name);
    execute(
        String.format(
            hasHiveTables
                ? "CREATE EXTERNAL TABLE %s (%s) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'"
                    + " STORED AS TEXTFILE LOCATION '%s'"
                : "CREATE TABLE %s (%s) USING csv OPTIONS (sep '\\t', nullValue '\\\\N') LOCATION '%s'",
            name,
            columns,
            uri(folder)));
  }

  @Override
  public void close() {
    try {
      session.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  static <T> T unchecked(Callable<T> action) {
    try {
      return action.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
