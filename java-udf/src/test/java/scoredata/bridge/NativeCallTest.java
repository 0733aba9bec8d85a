package scoredata.bridge;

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
class NativeCallTest {
  private static final int HANDLES = 0;
  private static final int MODELS = 1;
  private static final int PARSES = 2;

  @BeforeAll
  static void load() {
    NativeLoader.load();
  }

  @Test
  void aClosedCallIsAnExceptionAndClosingTwiceIsNot() {
    NativeCall closed = open("");
    Probe.check(closed);
    closed.close();
    closed.close();
    try (NativeCall successor = open("")) {
      assertFails("not open", closed::evaluate);
      Probe.check(successor);
    }
  }

  @Test
  void aForgedHandleIsAnException() throws IOException {
    long real = openHandle();
    for (long forged : new long[] {0, 1, -1, Long.MIN_VALUE, real + 1, real ^ 1L << 40}) {
      assertFails("not open", () -> NativeMethods.evaluate(this, forged));
      assertFails("not open", () -> NativeMethods.usedColumns(this, forged));
      assertFails("not open", () -> NativeMethods.release(this, forged));
    }
    NativeMethods.release(this, real);
  }

  @Test
  void aPanicIsAnExceptionAndTheLibraryGoesOn() throws IOException {
    assertFails("internal error", () -> NativeMethods.describe("NO_SUCH_FUNCTION"));
    try (NativeCall call = open("")) {
      Probe.put(call, 0);
      call.row().bytes().putInt(0, 99);
      assertFails("internal error, please report it: a cell has the unknown tag", call::evaluate);
      Probe.check(call);
    }
  }

  @Test
  void unfitBuffersAreAnException() throws IOException {
    long id = openHandle();
    ByteBuffer small = RowBuffer.allocate(16);
    assertFails("attached", () -> NativeMethods.evaluate(this, id));
    assertFails("JVM", () -> NativeMethods.attach(this, id, ByteBuffer.allocate(999), small));
    assertFails("overlap", () -> NativeMethods.attach(this, id, small, small));
    NativeMethods.attach(this, id, small, RowBuffer.allocate(16));
    assertFails("internal error", () -> NativeMethods.evaluate(this, id));
    NativeMethods.release(this, id);
  }

  @Test
  void theHostsOwnExceptionComesThrough(@TempDir Path folder) throws IOException {
    Path file = Files.copy(Probe.MODEL, folder.resolve("model.zip"));
    Request request = Probe.request("scoredata", "memory=1", file);
    Files.delete(file);
    assertFails("cannot read", () -> Probe.open(request));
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
            try (NativeCall call = open("memory=2")) {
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
    try (NativeCall kept = open("memory=99")) {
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
    Request request = Probe.request("scoredata", "memory=3", file);
    Path other = Probe.ROOT.resolve("hive-scripts/demo/wage.zip");
    Files.copy(other, file, StandardCopyOption.REPLACE_EXISTING);
    assertFails("changed while it was being read", () -> Probe.open(request));
  }

  @Test
  void soIsALevelsFileThatChanges(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("levels.json"), "{}".getBytes(UTF_8));
    ModelFile model = new ModelFile("model.zip", ModelFile.urlOf(Probe.MODEL.toFile()));
    ModelFile levels = new ModelFile("levels.json", ModelFile.urlOf(file.toFile()));
    Request request =
        Probe.request(
            "scoredata", "levels=levels.json", name -> name.equals("model.zip") ? model : levels);
    Probe.open(request).close();
    Files.write(file, "{ }".getBytes(UTF_8));
    assertFails("'levels.json' changed", () -> Probe.open(request));
  }

  @Test
  void anAuditStaysSmallAndRefusesDamagedState() {
    try (NativeCall call = Probe.open(Probe.request("scoredata_audit", "", Probe.MODEL))) {
      AggregateState audit = new AggregateState();
      for (int row = 0; row < 10_000; row++) {
        Probe.put(call, row);
        call.row().putText(1, "unseen level " + row);
        audit.add(call);
      }
      assertTrue(audit.size() < 400_000, audit.size() + " bytes");
      assertFails(
          "damaged", () -> audit.merge(new SqlFunction("scoredata_audit"), new byte[] {1, 2, 3}));
    }
  }

  @Test
  void aRowPastTheLimitIsRefused() {
    byte[] text = new byte[RowBuffer.MAX_BYTES];
    assertFails("64 MiB", () -> new RowBuffer(1).putText(0, text, text.length));
  }

  private static NativeCall open(String options) {
    return Probe.open(Probe.request("scoredata", options, Probe.MODEL));
  }

  private long openHandle() {
    ModelFiles files = name -> new ModelFile("m.zip", ModelFile.urlOf(Probe.MODEL.toFile()));
    String[] types = nCopies(12, "int").toArray(new String[0]);
    return NativeMethods.open(
        this, "scoredata", false, false, new String[] {""}, files, null, types);
  }

  private static long count(int what) {
    return NativeMethods.statistics()[what];
  }

  private static void assertFails(String words, Executable action) {
    String message = assertThrows(ScoreDataException.class, action).getMessage();
    assertTrue(message.contains(words), message);
  }
}
