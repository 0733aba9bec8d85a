package scoredata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/java.md print what is shown below them, with only the library's classes. */
class DocsTest {
  @Test
  void theExamplesPrintWhatIsShown(@TempDir Path folder) throws Exception {
    String page =
        new String(Files.readAllBytes(Probe.ROOT.resolve("docs/java.md")), UTF_8)
            .split("## Flink")[0];
    StringBuilder program =
        new StringBuilder(
            "import scoredata.*; import java.nio.file.*; import java.util.*;\npublic class Examples { public static void main(String[] none) {\n");
    StringBuilder shown = new StringBuilder();
    int count = 0;
    for (Matcher found = Pattern.compile("```java\n([^`]*)```\n```text\n([^`]*)```").matcher(page);
        found.find();
        count++) {
      program.append(found.group(1));
      shown.append(found.group(2));
    }
    assertEquals(page.split("```java").length - 1, count, "examples with their output");
    Path source = Files.write(folder.resolve("Examples.java"), (program + "}}").getBytes(UTF_8));
    Files.copy(
        Probe.ROOT.resolve("tests/fixtures/h2o_gbm_bernoulli_mojo/model.zip"),
        folder.resolve("churn.zip"));
    String classes = Probe.ROOT.resolve("java-udf/target/classes") + File.pathSeparator + folder;
    assertEquals(
        0,
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, "-cp", classes, source.toString()));
    String java = Paths.get(System.getProperty("java.home"), "bin", "java").toString();
    assertEquals(
        shown + "exit 0",
        Command.output(
            folder,
            Arrays.asList(java, "-Xcheck:jni", "-Duser.language=en", "-cp", classes, "Examples")));
  }
}
