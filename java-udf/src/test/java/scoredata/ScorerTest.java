package scoredata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Handles, the cache of models, and failures at the boundary. */
class ScorerTest {
  private static final int HANDLES = 0;
  private static final int MODELS = 1;
  private static final int PARSES = 2;

  @BeforeAll
  static void load() {
    NativeLoader.load();
  }

  @Test
  void aClosedCallIsAnExceptionAndClosingTwiceIsNot() {
    Scorer closed = open("");
    Probe.check(closed);
    closed.close();
    closed.close();
    try (Scorer successor = open("")) {
      assertFails("not open", () -> closed.run(Probe.put(closed, 0)));
      Probe.check(successor);
    }
  }

  @Test
  void aForgedHandleIsAnException() throws IOException {
    long real = openHandle();
    for (long forged : new long[] {0, 1, -1, Long.MIN_VALUE, real + 1, real ^ 1L << 40}) {
      assertFails("not open", () -> NativeMethods.runRow(this, forged));
      assertFails("not open", () -> NativeMethods.usedColumns(this, forged));
      assertFails("not open", () -> NativeMethods.release(this, forged));
    }
    NativeMethods.release(this, real);
  }

  @Test
  void aPanicIsAnExceptionAndTheLibraryGoesOn() throws IOException {
    assertFails("internal error", () -> NativeMethods.describe("NO_SUCH_FUNCTION"));
    try (Scorer call = open("")) {
      Row row = Probe.put(call, 0);
      call.wholeRow().bytes().putInt(0, 99);
      assertFails(
          "internal error, please report it: a cell has the unknown tag", () -> call.run(row));
      Probe.check(call);
    }
  }

  @Test
  void unfitBuffersAreAnException() throws IOException {
    long id = openHandle();
    ByteBuffer small = InputBuffer.allocate(16);
    assertFails("attached", () -> NativeMethods.runRow(this, id));
    assertFails("JVM", () -> NativeMethods.attach(this, id, ByteBuffer.allocate(999), small));
    assertFails("overlap", () -> NativeMethods.attach(this, id, small, small));
    NativeMethods.attach(this, id, small, InputBuffer.allocate(16));
    assertFails("internal error", () -> NativeMethods.runRow(this, id));
    NativeMethods.release(this, id);
  }

  @Test
  void theHostsOwnExceptionComesThrough(@TempDir Path folder) throws IOException {
    Path file = Files.copy(Probe.MODEL, folder.resolve("model.zip"));
    ModelFiles files = Probe.files(file);
    Files.delete(file);
    assertFails("cannot read", () -> Probe.open(Function.SCORE, "memory=1", files));
  }

  @Test
  void abandonedCallsAreFreed() throws Exception {
    for (int i = 0; i < 500; i++) {
      Probe.check(open(""));
    }
    Await.collected(
        () -> {
          open("").close();
          return count(HANDLES) == 0;
        });
  }

  @Test
  void eightThreadsParseAModelOnce() throws Exception {
    long parses = count(PARSES);
    CyclicBarrier start = new CyclicBarrier(8);
    Callable<Void> task =
        () -> {
          start.await();
          for (int i = 0; i < 20; i++) {
            try (Scorer call = open("memory=2")) {
              Probe.check(call);
            }
          }
          return null;
        };
    ExecutorService pool = Executors.newFixedThreadPool(8);
    try {
      for (Future<Void> outcome : pool.invokeAll(nCopies(8, task))) {
        outcome.get();
      }
    } finally {
      pool.shutdown();
    }
    assertEquals(parses + 1, count(PARSES));
  }

  /** Each memory budget makes another compiled model of the one file. */
  @Test
  void idleModelsAreDroppedAndOneInUseIsNot() {
    try (Scorer kept = open("memory=99")) {
      for (int budget = 100; budget < 200; budget++) {
        open("memory=" + budget).close();
      }
      assertTrue(count(MODELS) <= 34, count(MODELS) + " models");
      long parses = count(PARSES);
      open("memory=99").close();
      open("memory=199&unseen=missing").close();
      assertEquals(parses, count(PARSES));
      Probe.check(kept);
    }
  }

  @Test
  void aFileThatChangesAfterItsDigestWasTakenIsRefused(@TempDir Path folder) throws IOException {
    Path file = Files.copy(Probe.MODEL, folder.resolve("model.zip"));
    ModelFiles files = Probe.files(file);
    Path other = Probe.ROOT.resolve("hive-scripts/demo/wage.zip");
    Files.copy(other, file, StandardCopyOption.REPLACE_EXISTING);
    assertFails(
        "changed while it was being read", () -> Probe.open(Function.SCORE, "memory=3", files));
  }

  @Test
  void soIsALevelsFileThatChanges(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("levels.json"), "{}".getBytes(UTF_8));
    ModelFiles files = ModelFiles.of(ModelFile.of(Probe.MODEL), ModelFile.of(file));
    Probe.open(Function.SCORE, "levels=levels.json", files).close();
    Files.write(file, "{ }".getBytes(UTF_8));
    assertFails(
        "'levels.json' changed", () -> Probe.open(Function.SCORE, "levels=levels.json", files));
  }

  @Test
  void anAuditStaysSmallAndRefusesDamagedState() {
    try (Scorer call = Probe.open(Function.AUDIT, "", Probe.files(Probe.MODEL))) {
      Aggregation audit = new Aggregation(Function.AUDIT);
      for (int row = 0; row < 10_000; row++) {
        Row cells = Probe.put(call, row);
        cells.putText(1, "unseen level " + row);
        audit.add(cells);
      }
      assertTrue(audit.size() < 400_000, audit.size() + " bytes");
      assertFails("damaged", () -> audit.merge(new byte[] {1, 2, 3}));
    }
  }

  @Test
  void aRowPastTheLimitIsRefused() {
    byte[] text = new byte[64 << 20];
    try (Scorer call = open("")) {
      assertFails("64 MiB", () -> call.row().putText(0, text, 0, text.length));
      Probe.check(call);
    }
  }

  private static Scorer open(String options) {
    return Probe.open(Function.SCORE, options, Probe.files(Probe.MODEL));
  }

  private long openHandle() {
    Object[] models = {ModelArgument.ABSENT};
    return NativeMethods.open(
        this, "scoredata", models, Probe.files(Probe.MODEL), Probe.SCHEMA.encoded(), false);
  }

  private static long count(int what) {
    return NativeMethods.statistics()[what];
  }

  private static void assertFails(String words, Executable action) {
    String message = assertThrows(ScoreDataException.class, action).getMessage();
    assertTrue(message.contains(words), message);
  }
}
