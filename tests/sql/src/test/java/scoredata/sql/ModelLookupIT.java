package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static scoredata.sql.Checks.assertMentions;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which file a name means, and that a query reads nothing but what was added. */
class ModelLookupIT extends SqlTest {
  private static final String HOOK = "SET hive.semantic.analyzer.hook=scoredata.hive.BindByName";

  private final Path challenger = Wage.CHALLENGER.modelFile();
  private final List<Double> challengerScores = Wage.CHALLENGER.expected("score");
  private List<Double> championScores;

  @BeforeAll
  void load() {
    Wage.createTable(host, "wage", challengerScores.size());
    championScores = host.doubles("SELECT h2o FROM wage");
  }

  @BeforeEach
  void forgetAddedFiles() {
    reconnect();
    host.execute("CREATE TEMPORARY FUNCTION scoredata AS 'scoredata.hive.ScoreDataUDF'");
  }

  @EveryMode
  void modelsInJarsReachEveryPlaceAndStayApart(Mode mode) {
    host.use(mode);
    host.addJar(ModelJar.withDefault("wage #1.zip", Wage.MOJO));
    host.addJar(ModelJar.named("challenger.ZIP", challenger));
    String calls = String.join(", ", call(null), call("?null=error"), call("wage #1.zip"));
    List<List<String>> rows =
        host.rows("SELECT " + calls + ", " + call("challenger.ZIP") + " FROM wage");
    for (int position = 0; position < 4; position++) {
      List<Double> expected = position < 3 ? championScores : challengerScores;
      assertEquals(expected, Checks.numbers(Checks.column(rows, position)));
    }
  }

  @Test
  void twoDifferentDefaultModelsAreAnErrorThatNamesBoth() {
    host.addJar(ModelJar.withDefault("champion.zip", Wage.MOJO));
    host.addJar(ModelJar.withDefault("challenger.zip", challenger));
    assertMentions(failure(null), "the default model", "/champion.zip", "/challenger.zip");
    assertEquals(challengerScores, scores("challenger.zip"));
  }

  @Test
  void eachPermanentFunctionFindsItsOwnDefaultModel() {
    String create = "CREATE FUNCTION %s AS 'scoredata.hive.ScoreDataUDF' USING JAR '%s', JAR '%s'";
    String jar = host.uri(Repository.jar());
    host.execute(
        String.format(create, "champion", jar, host.uri(ModelJar.withDefault("m.zip", Wage.MOJO))));
    host.execute(
        String.format(create, "rival", jar, host.uri(ModelJar.withDefault("m.zip", challenger))));
    boolean isSpark = host.has(Capability.SPARK);
    if (isHive2()) {
      host.execute(HOOK);
    }
    String list = "(" + Wage.COLUMNS + ")";
    assertEquals(championScores, host.doubles("SELECT champion" + list + " FROM wage"));
    assertEquals(challengerScores, host.doubles("SELECT rival" + list + " FROM wage"));
    host.execute(HOOK);
    host.use(modes().get(modes().size() - 1));
    String star = isSpark ? "(struct(*))" : "(*)";
    assertEquals(championScores, host.doubles("SELECT champion" + star + " FROM wage"));
    String both = "SELECT rival" + list + ", champion" + list + " FROM wage";
    if (isSpark) {
      List<List<String>> rows = host.rows(both);
      assertEquals(challengerScores, Checks.numbers(Checks.column(rows, 0)));
      assertEquals(championScores, Checks.numbers(Checks.column(rows, 1)));
    } else {
      // Hive takes calls of one class on the same arguments to be equal, whatever their names.
      assertMentions(host.failure(both), "two different files");
    }
    host.script("DROP FUNCTION champion; DROP FUNCTION rival");
  }

  @Test
  void oneNameMayStandForOneContentOnly() {
    host.addFile(Wage.MOJO);
    host.addJar(ModelJar.named("wage.zip", Wage.MOJO));
    assertEquals(championScores, scores("wage.zip"));
    Path rival = ModelJar.named("wage.zip", challenger);
    host.addJar(rival);
    assertMentions(failure("wage.zip"), "two different files", rival.getFileName().toString());
  }

  /** Other hosts work on a copy, which is theirs to refresh. */
  @Test
  void aReplacedFileOrJarScoresAtOnce() throws Exception {
    assume(Capability.HIVE);
    assume(Capability.LOCAL_FILES);
    Path file = Files.copy(Wage.MOJO, Scratch.folder().resolve("nightly.zip"));
    Path jar = ModelJar.withDefault("packed.zip", Wage.MOJO);
    host.addFile(file);
    host.addJar(jar);
    assertEquals(championScores, scores("nightly.zip"));
    assertEquals(championScores, scores(null));
    Files.copy(challenger, file, REPLACE_EXISTING);
    Files.move(ModelJar.withDefault("packed.zip", challenger), jar, REPLACE_EXISTING);
    assertEquals(challengerScores, scores("nightly.zip"));
    assertEquals(challengerScores, scores(null));
  }

  @Test
  void anAbsentModelSaysHowToSupplyIt() {
    assertMentions(failure("wage.zip"), "'wage.zip' is neither an added file", "ADD FILE");
    assertMentions(failure(null), "no added JAR has a default model", "-Dmodel");
  }

  @Test
  void pathsAndUrisAreRefused() {
    host.addFile(Wage.MOJO);
    for (String path : Arrays.asList("../x.json", Wage.MOJO.toString(), "file://" + Wage.MOJO)) {
      assertMentions(failure(path), "is not a bare file name");
      assertMentions(failure("wage.zip?levels=" + path), "is not a bare file name");
    }
    assertMentions(failure("wage.zip?levels=..%2Fx.json"), "is not a bare file name");
  }

  @EveryMode
  void theServersWorkingFolderIsNotSearched(Mode mode) throws Exception {
    host.use(mode);
    host.addFile(Wage.MOJO);
    Path stray = Files.copy(Wage.MOJO, Paths.get("stray.zip"));
    try {
      assertMentions(failure("stray.zip"), "'stray.zip' is neither an added file");
      assertMentions(failure("wage.zip?levels=stray.zip"), "'stray.zip' is neither an added file");
    } finally {
      Files.delete(stray);
    }
  }

  @Test
  void noMessageQuotesAFilesContent() throws Exception {
    String filler = String.format("%060d", 0);
    host.addFile(Wage.MOJO);
    List<String> contents =
        Arrays.asList(
            "%s",
            "{\"%s\": 1}", "{\"learner\": \"%s\"}", "{\"COW\": \"%s\"}", "tree\nversion=%s\n");
    for (String content : contents) {
      Path file = Files.createTempFile(Scratch.folder(), "notes", ".json");
      host.addFile(Files.write(file, String.format(content, filler + "PRIVATE").getBytes(UTF_8)));
      for (String prefix : Arrays.asList("", "wage.zip?levels=")) {
        String failure = failure(prefix + file.getFileName());
        String cause = prefix.isEmpty() ? "not supported|is damaged" : "levels file";
        assertTrue(Pattern.compile(cause).matcher(failure).find(), failure);
        assertFalse(failure.contains("PRIVATE"), failure);
      }
    }
  }

  private static String call(String model) {
    return "scoredata(" + (model == null ? "" : "'" + model + "', ") + Wage.COLUMNS + ")";
  }

  private static List<Double> scores(String model) {
    return host.doubles("SELECT " + call(model) + " FROM wage");
  }

  private static String failure(String model) {
    return host.failure("SELECT " + call(model) + " FROM wage");
  }
}
