package scoredata;

import static java.lang.management.ManagementFactory.getPlatformMBeanServer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The library in several class loaders, and in JVMs that are set up in other ways. */
class NativeLoaderTest {
  private static final String SCORED = "scored\nexit 0";
  private static final String RESOURCE = Platform.current().libraryResource();
  private static final Path CLASSES = folderOf(NativeLoader.class);
  private static final Path LIBRARY = CLASSES.resolve(RESOURCE);

  @TempDir Path folder;

  @Test
  void twoVersionsInOneJvmEachUseTheirOwnLibrary() throws Exception {
    Callable<?> first = probe(version("first"));
    Files.write(libraryIn(folder), "not a library".getBytes(UTF_8));
    Callable<?> second = probe(folder);
    assertEquals(1L, first.call());
    Exception failure = assertThrows(RuntimeException.class, second::call);
    assertTrue(failure.getMessage().contains("cannot load the native library"), failure::toString);
    Files.copy(libraryIn(version("second")), libraryIn(folder), REPLACE_EXISTING);
    assertEquals(1L, second.call(), "the first version's open call is not counted here");
    assertEquals(2L, first.call());
  }

  /** As in HiveServer2, the loaders of closed connections are still there. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void classLoadersThatStartAtOnceShareOneLibraryAndItsModels() throws Exception {
    Path version = version("shared");
    long before = mappedCopies();
    List<Callable<Object>> connections = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      connections.add(probe(version)::call);
    }
    ExecutorService pool = Executors.newFixedThreadPool(connections.size());
    try {
      for (Future<Object> outcome : pool.invokeAll(connections)) {
        outcome.get();
      }
    } finally {
      pool.shutdown();
    }
    assertEquals(before + 1, mappedCopies());
    assertEquals(1, bean(version).getModelLoads());
    assertEquals(1, bean(version).getCachedModels());
    assertEquals(connections.size(), bean(version).getOpenCalls());
  }

  @Test
  void aLaterClassLoaderIsCollectedAndAnotherFreesItsCalls() throws Exception {
    Path version = version("collected");
    Callable<?> staying = probe(version);
    staying.call();
    Reference<?> gone = scoreInNewLoader(version);
    Await.collected(() -> gone.get() == null);
    staying.call();
    assertEquals(2, bean(version).getOpenCalls(), "only the two of the loader that stays");
  }

  private static Reference<?> scoreInNewLoader(Path version) throws Exception {
    Callable<?> probe = probe(version);
    assertEquals(2L, probe.call());
    return new WeakReference<>(probe.getClass().getClassLoader());
  }

  @Test
  void aLibraryLinksNoClassesOfAnotherProtocol() throws Exception {
    NativeLoader.load();
    assertFalse(bean(CLASSES).link(NativeMethods.class, NativeMethods.PROTOCOL + 1));
    assertFalse(bean(CLASSES).link(null, NativeMethods.PROTOCOL));
    assertTrue(bean(CLASSES).link(NativeMethods.class, NativeMethods.PROTOCOL));
  }

  /** The JVM's checks of JNI print their warnings, so the output must be only the probe's. */
  @Test
  void noFileAndNoWarningIsLeft() throws Exception {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    assertEquals(SCORED, run("-Djava.io.tmpdir=" + temporary));
    assertArrayEquals(new String[0], temporary.toFile().list());
  }

  @Test
  void aCopyThatCannotBeLoadedIsDeletedToo() throws Exception {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    Path text = Files.write(folder.resolve("text.so"), "not a library".getBytes(UTF_8));
    String output = run("-Dscoredata.tmpdir=" + temporary, "-Dscoredata.library.path=" + text);
    assertMentions(output, temporary.resolve("libscoredata_jni-").toString());
    assertArrayEquals(new String[0], temporary.toFile().list());
  }

  @Test
  void anUnfitFolderIsNamedWithRemediesThatWork() throws Exception {
    Path file = Files.createFile(folder.resolve("no folder"));
    String unfit = "-Dscoredata.tmpdir=" + file;
    assertMentions(
        run(unfit), file.toString(), "noexec", "scoredata.tmpdir", "-Dscoredata.library.path");
    assertEquals(SCORED, run(unfit, "-Dscoredata.library.path=" + LIBRARY));
    assertMentions(run("-Dscoredata.library.path=" + folder), "which is not a file");
  }

  @Test
  void theAdviceFollowsTheLinkersComplaint() {
    Error noexec = new UnsatisfiedLinkError("failed to map segment from shared object");
    assertMentions(NativeLoader.advice(folder, noexec), "noexec", "scoredata.tmpdir");
    Error old = new UnsatisfiedLinkError("version `GLIBC_2.34' not found");
    assertMentions(NativeLoader.advice(folder, old), "mvn package -Prelease");
  }

  @Test
  void anUnknownPlatformIsNamedWithItsRemedy() throws Exception {
    assertMentions(run("-Dos.arch=sparcv9"), "no native library for", "sparcv9", "-Prelease");
    assertEquals("macos-aarch64", new Platform("Mac OS X", "arm64").toString());
    assertEquals("linux-x86_64", new Platform("Linux", "amd64").toString());
  }

  /** Hive's "SET system:" lets any user set a property. */
  @Test
  void aRunningJvmCannotBeToldWhereToLoadALibraryFrom() throws Exception {
    for (String name :
        Arrays.asList("scoredata.library.path", "scoredata.tmpdir", "java.io.tmpdir")) {
      List<String> words = java();
      words.addAll(Arrays.asList(Probe.class.getName(), name, folder.resolve("absent").toString()));
      assertEquals(SCORED, Command.output(folder, words), name);
    }
  }

  private String run(String... options) throws Exception {
    List<String> words = java();
    words.addAll(Arrays.asList(options));
    words.add(Probe.class.getName());
    return Command.output(folder, words);
  }

  private static List<String> java() {
    List<String> words = new ArrayList<>();
    words.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(
        Arrays.asList("-Xcheck:jni", "-XX:TieredStopAtLevel=1", "-Dscoredata.root=" + Probe.ROOT));
    words.addAll(Arrays.asList("-cp", CLASSES + File.pathSeparator + folderOf(Probe.class)));
    return words;
  }

  /** A probe in a class loader of its own, which looks in the given folders first. */
  private static Callable<?> probe(Path... first) throws Exception {
    List<Path> path = new ArrayList<>(Arrays.asList(first));
    path.addAll(Arrays.asList(CLASSES, folderOf(Probe.class)));
    URL[] urls = path.stream().map(p -> urlOf(p)).toArray(URL[]::new);
    Class<?> type = new URLClassLoader(urls, null).loadClass(Probe.class.getName());
    return (Callable<?>) type.getConstructor().newInstance();
  }

  private static URL urlOf(Path folder) {
    return assertDoesNotThrow(() -> folder.toUri().toURL());
  }

  private static Path folderOf(Class<?> type) {
    return Paths.get(
        URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  /** A class path folder whose library differs from all others in its last bytes. */
  private Path version(String name) throws Exception {
    Path root = folder.resolve(name);
    Files.write(Files.copy(LIBRARY, libraryIn(root)), name.getBytes(UTF_8), APPEND);
    return root;
  }

  private static Path libraryIn(Path root) throws Exception {
    Files.createDirectories(root.resolve(RESOURCE).getParent());
    return root.resolve(RESOURCE);
  }

  private static SharedLibraryMBean bean(Path version) throws Exception {
    String digest = ModelFile.of(libraryIn(version)).sha256();
    ObjectName name = new ObjectName("scoredata:type=Library,sha256=" + digest);
    return JMX.newMBeanProxy(getPlatformMBeanServer(), name, SharedLibraryMBean.class);
  }

  private static long mappedCopies() throws Exception {
    return Files.readAllLines(Paths.get("/proc/self/maps")).stream()
        .filter(line -> line.matches(".* r-xp .*libscoredata_jni-.*"))
        .count();
  }

  private static void assertMentions(String text, String... parts) {
    Arrays.stream(parts).forEach(part -> assertTrue(text.contains(part), text));
  }
}
