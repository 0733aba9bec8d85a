package scoredata;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The packages depend one way, by what their compiled classes name. */
class PackagesTest {
  private static final Path CLASSES = Probe.ROOT.resolve("java-udf/target/classes");

  /** Each may use only those before it. */
  private static final List<String> ORDER =
      Arrays.asList(
          "",
          "/host",
          "/spark/compat",
          "/spark/data",
          "/spark/expressions",
          "/spark/analysis",
          "/spark/execution",
          "/spark",
          "/hive/statement",
          "/hive/compat",
          "/hive/planning",
          "/hive/rows",
          "/hive/vector",
          "/hive");

  /** Fails if a class of these packages names one of these classes. */
  private static void assertNone(String packages, String named) throws IOException {
    try (Stream<Path> files = Files.walk(CLASSES.resolve("scoredata"))) {
      List<Path> chosen =
          files
              .filter(
                  it ->
                      it.toString().endsWith(".class")
                          && CLASSES
                              .relativize(it.getParent())
                              .toString()
                              .matches("scoredata" + packages))
              .collect(toList());
      assertFalse(chosen.isEmpty(), packages);
      for (Path file : chosen) {
        Matcher found =
            Pattern.compile(named)
                .matcher(new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1));
        assertFalse(found.find(), () -> file + " names " + found.group());
      }
    }
  }

  @Test
  void eachUsesOnlyThoseBelowIt() throws IOException {
    for (int i = 0; i + 1 < ORDER.size(); i++) {
      assertNone(
          ORDER.get(i),
          "scoredata(" + String.join("|", ORDER.subList(i + 1, ORDER.size())) + ")/[A-Z]\\w+");
    }
  }

  @Test
  void theApiNeedsNoHostAndSparkNeedsNoHive() throws IOException {
    assertNone("|/host", "(org|com|scala)/\\w+/");
    assertNone("/spark.*", "org/apache/(hadoop/)?hive/");
    assertNone("/hive.*", "org/apache/spark/");
  }

  @Test
  void onlyTheCompatPackagesReflect() throws IOException {
    assertNone(
        "/(hive|spark)(?!/compat).*", "java/lang/reflect/|scoredata/host/Reflection|forName");
  }
}
