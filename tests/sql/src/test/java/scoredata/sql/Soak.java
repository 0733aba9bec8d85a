package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * The resident memory of a server that scores for long. {@code tests/sql/soak} runs this class with
 * a fixed and touched heap, so that all growth is native memory or the JVM's own.
 */
class Soak extends SqlTest {
  private static final String CALL = "scoredata('wage.zip?%s', " + Wage.COLUMNS + ")";
  private static final Path REPORT = Paths.get("soak.md");

  /** The most growth after the first fifth of a load. A leak of one byte a row would be 76 MB. */
  private static final long MOST_GROWTH_MB = 48;

  @BeforeAll
  void load() {
    Wage.createTable(host, "wage", 2000);
    Wage.createTable(host, "few", 10);
    prepare();
    report("| Load | Resident MB after 20% | 40% | 60% | 80% | 100% | Libraries mapped |");
    report("|---|---|---|---|---|---|---|");
  }

  /** A fetch task, so that the server itself scores. The filter keeps the rows that are wrong. */
  @Test
  void rows() throws Exception {
    String query =
        "SELECT id FROM wage LATERAL VIEW explode(split(space(4999), ' ')) copies AS piece WHERE "
            + String.format(CALL, "").replace("AGEP", "AGEP + length(piece)")
            + " <> h2o";
    // The cost-based optimizer of Hive 4.0.1 would drop this filter (HIVE-29084).
    host.execute("SET hive.cbo.enable=false");
    assertEquals(5000, host.rows(query.replace("<>", "=") + " AND id = 1").size());
    soak("100 million rows", 10, step -> assertEquals(0, host.rows(query + " LIMIT 1").size()));
    host.execute("SET hive.cbo.enable=true");
  }

  /** Each memory budget is a key of its own in the cache, so each call parses and compiles. */
  @Test
  void modelLoads() throws Exception {
    Wage.assertAgree(host, "SELECT h2o, " + String.format(CALL, "") + " FROM few");
    long before = loadsSoFar();
    soak(
        "1,000 model loads",
        100,
        step -> {
          Stream<String> calls =
              IntStream.range(0, 10)
                  .mapToObj(i -> String.format(CALL, "memory=" + (100 + 10 * step + i)));
          Wage.assertAgree(host, "SELECT h2o, " + calls.collect(joining(", ")) + " FROM few");
        });
    assertEquals(1000, loadsSoFar() - before);
  }

  /**
   * Hive's planner caches 1,000 generated classes, two for each connection that added a JAR, and
   * with them that connection's class loader. The server grows until this cache is full.
   */
  @Test
  void connections() throws Exception {
    IntConsumer connection =
        step -> {
          reconnect();
          prepare();
          Wage.assertAgree(host, "SELECT h2o, " + String.format(CALL, "") + " FROM few");
        };
    measure("The first 600 connections", 600, connection);
    soak("200 more connections", 200, connection);
  }

  @AfterAll
  void noTemporaryFileIsLeft() throws Exception {
    try (Stream<Path> files = Files.list(Paths.get(System.getProperty("java.io.tmpdir")))) {
      long left = files.filter(file -> file.toString().contains("libscoredata")).count();
      report("\nTemporary files left: " + left);
      assertEquals(0, left);
    }
  }

  private static void prepare() {
    registerFunctions();
    host.addFile(Wage.MOJO);
  }

  private static void soak(String load, int steps, IntConsumer step) throws Exception {
    List<Long> resident = measure(load, steps, step);
    assertTrue(resident.get(4) - resident.get(0) <= MOST_GROWTH_MB, load + ": " + resident);
  }

  /** Reports the resident memory after each fifth of a load. */
  private static List<Long> measure(String load, int steps, IntConsumer step) throws Exception {
    List<Long> resident = new ArrayList<>();
    for (int done = 0; done < steps; ) {
      step.accept(done++);
      if (done % (steps / 5) == 0) {
        resident.add(residentMegabytes());
      }
    }
    String figures = resident.stream().map(String::valueOf).collect(joining(" | "));
    report("| " + load + " | " + figures + " | " + mappedLibraries() + " |");
    return resident;
  }

  /** Collects first, as a call that its host never closed is freed only after its owner is. */
  private static long residentMegabytes() throws Exception {
    for (int i = 0; i < 3; i++) {
      System.gc();
      Thread.sleep(300);
    }
    String line = procLines("status").filter(it -> it.startsWith("VmRSS")).findAny().get();
    return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
  }

  private static long loadsSoFar() throws Exception {
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    ObjectName libraries = new ObjectName("scoredata:type=Library,*");
    ObjectName library = beans.queryNames(libraries, null).iterator().next();
    return (Long) beans.getAttribute(library, "ModelLoads");
  }

  private static long mappedLibraries() throws Exception {
    return procLines("maps").filter(line -> line.matches(".* r-xp .*libscoredata_jni.*")).count();
  }

  private static Stream<String> procLines(String file) throws Exception {
    return Files.readAllLines(Paths.get("/proc/self", file), UTF_8).stream();
  }

  private static void report(String line) {
    Host.unchecked(() -> Files.write(REPORT, Collections.singleton(line), UTF_8, CREATE, APPEND));
  }
}
