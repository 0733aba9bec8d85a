package scoredata.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the JAR asks of a host. A release build also checks glibc, in rust-core/dist/check. */
class PackagingIT {
  private static final int JAVA_8 = 52;

  private final JarFile jar = Host.unchecked(() -> new JarFile(Repository.jar().toFile()));

  @AfterEach
  void close() throws IOException {
    jar.close();
  }

  @Test
  void itHoldsOnlyItsOwnJava8ClassesAndNamesNoOtherJar() throws IOException {
    assertNull(jar.getManifest().getMainAttributes().getValue("Class-Path"));
    for (JarEntry entry : entries(".*\\.class")) {
      String name = entry.getName();
      assertTrue(name.matches("(scoredata|ai/h2o/hive/udf)/.*"), name);
      assertEquals(JAVA_8, content(entry).charAt(7), name);
    }
  }

  @Test
  void itsLibrariesNeedNoCppRuntime() throws IOException {
    for (JarEntry entry : entries("scoredata/native/.*\\.(so|dylib)")) {
      String library = content(entry);
      assertTrue(library.contains("libc.so") || library.contains("libSystem"), entry.getName());
      assertFalse(library.contains("libstdc++") || library.contains("libc++."), entry.getName());
    }
  }

  private List<JarEntry> entries(String pattern) {
    List<JarEntry> found = jar.stream().filter(e -> e.getName().matches(pattern)).collect(toList());
    assertFalse(found.isEmpty(), pattern);
    return found;
  }

  /** In small reads, since -Xcheck:jni copies the whole array at each. */
  private String content(JarEntry entry) throws IOException {
    try (InputStream in = jar.getInputStream(entry)) {
      return IOUtils.toString(in, ISO_8859_1);
    }
  }
}
