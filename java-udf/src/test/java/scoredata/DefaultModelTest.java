package scoredata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code mvn package -Dmodel=FILE}, on a copy of the POMs without the sources. */
class DefaultModelTest {
  private static final String MARKER = "META-INF/scoredata/default-model";

  @TempDir Path project;

  @Test
  void theModelIsPackedAndTheNextBuildForgetsIt() throws Exception {
    Files.createDirectory(project.resolve("java-udf"));
    for (String pom : Arrays.asList("pom.xml", "java-udf/pom.xml")) {
      Files.copy(Probe.ROOT.resolve(pom), project.resolve(pom));
    }
    Files.copy(Probe.MODEL, project.resolve("my model.zip"));
    try (ZipFile jar = build("-Dmodel=my model.zip");
        BufferedReader marker =
            new BufferedReader(
                new InputStreamReader(jar.getInputStream(jar.getEntry(MARKER)), UTF_8))) {
      assertEquals("my model.zip", marker.readLine());
      assertEquals(Files.size(Probe.MODEL), jar.getEntry("models/my model.zip").getSize());
    }
    try (ZipFile jar = build()) {
      assertNull(jar.getEntry(MARKER));
      assertNull(jar.getEntry("models/my model.zip"));
    }
  }

  private ZipFile build(String... options) throws Exception {
    List<String> words = new ArrayList<>();
    words.add(Paths.get(System.getProperty("maven.home"), "bin", "mvn").toString());
    words.addAll(Arrays.asList("--quiet", "--file", "java-udf/pom.xml", "package", "-DskipTests"));
    words.add("-Dmaven.repo.local=" + System.getProperty("maven.repo.local"));
    words.addAll(Arrays.asList(options));
    String output = Command.output(project, words);
    assertTrue(output.endsWith("exit 0"), output);
    return new ZipFile(project.resolve("java-udf/target/scoredata.jar").toFile());
  }
}
