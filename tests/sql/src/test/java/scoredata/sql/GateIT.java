package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static scoredata.sql.Checks.assertMentions;
import static scoredata.sql.Checks.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import scoredata.launcher.Script;

/** The nightly gate of docs/audit.md, as it is written there, and the files that it takes. */
class GateIT extends SqlTest {
  private static final Path TRIPS = Repository.path("tests/samples/trips");
  private static final String SOUND = "2013-06-20";
  private static final String BROKEN = "2013-06-21";

  /** Spark refuses a name that was added before from another folder, so all classes share one. */
  private static Path folder;

  private String page;
  private String star;

  @BeforeAll
  void load() throws IOException {
    registerFunctions();
    page = new String(Files.readAllBytes(Repository.path("docs/audit.md")), UTF_8);
    star = host.has(Capability.SPARK) && !usesExtension() ? "struct(*)" : "*";
    if (folder == null) {
      folder = Scratch.folder();
      Files.write(folder.resolve("rules.json"), blocks("## Rules", "json").get(0).getBytes(UTF_8));
    }
    List<String> rows = new ArrayList<>();
    lines("baseline").forEach(it -> rows.add("2013-03-01\t" + it));
    for (String line : lines("days").subList(0, 300)) {
      String[] cells = line.split("\t");
      cells[1] = String.valueOf(Double.parseDouble(cells[1]) * 1.609344);
      // The rules exempt this one.
      cells[4] = "7";
      rows.add(SOUND + "\t" + line);
      rows.add(BROKEN + "\t" + String.join("\t", cells));
    }
    host.table(
        "trips",
        "dt STRING, `day` INT, distance DOUBLE, `load` INT, heat DOUBLE, rain DOUBLE, wind DOUBLE,"
            + " carrier STRING, origin STRING",
        rows);
    host.addFile(TRIPS.resolve("late.txt"));
  }

  @Test
  void theRecipePassesASoundDayAndStopsABrokenOne() {
    assume(Capability.LOCAL_FILES);
    assumeTrue(usesExtension() || host.has(Capability.HIVE));
    List<String> recipe = blocks(usesExtension() ? "### Spark" : "### Hive", "sql");
    host.script(located(recipe.get(0)));
    String gate = located(recipe.get(1));
    host.script(gate);
    String failure = lastFailure(gate.replace(SOUND, BROKEN));
    String findings = usesExtension() ? failure : host.value("SELECT findings FROM tonight");
    assertMentions(findings, "'distance' seems to have another unit");
    assertEquals(1, findings.split("'rain'").length, findings);
    lastFailure(gate.replace(SOUND, "2013-06-22"));
    assertEquals("2400", host.value(blocks("## The result", "sql").get(0).replace(";", "")));
  }

  @EveryMode
  @LongRun
  void aBaselineAndRulesReachTheTasksOfEachGroup(Mode mode) throws IOException {
    host.use(mode);
    String baseline = host.value(baselineQuery());
    JsonNode features = json(baseline).at("/distributions/features");
    List<String> truth =
        host.rows("SELECT avg(wind), sum(IF(origin = 'JFK', 1, 0)) FROM trips WHERE dt < '2013-05'")
            .get(0);
    assertEquals(Double.parseDouble(truth.get(0)), features.at("/4/mean").asDouble(), 1e-9);
    assertEquals(truth.get(1), features.at("/6/levels/JFK").asText());

    String name = mode + "_" + usesExtension() + ".json";
    host.addFile(Files.write(folder.resolve(name), ("_c0\n" + baseline + "\n").getBytes(UTF_8)));
    host.addFile(folder.resolve("rules.json"));
    checkDays("baseline=" + name + "&rules=rules.json", 1);
  }

  @Test
  void aBaselineOfTheLastReleaseOpens() {
    host.addFile(ReleasedIT.file("baseline.json"), "released.json");
    checkDays("baseline=released.json", 2);
  }

  @Test
  @LongRun
  void aFolderStandsForItsPartUntilItIsWrittenAnew() {
    assume(Capability.LOCAL_FILES);
    String name = "written_" + usesExtension();
    String uri = host.uri(folder.resolve(name));
    String format = host.has(Capability.SPARK) ? "USING csv " : "";
    String write = "INSERT OVERWRITE DIRECTORY '" + uri + "' " + format + baselineQuery();
    host.execute(write);
    if (usesExtension()) {
      checkDays("baseline=" + uri, 2);
    }
    host.execute("ADD FILE " + uri);
    checkDays("baseline=" + name, 2);
    if (host.has(Capability.SPARK)) {
      // Spark ignores a folder that is added again, and on one machine it only links to the first.
      host.execute(write + " AND `day` < 60");
      host.execute("ADD FILE " + uri);
      assertMentions(host.failure(audit("baseline=" + name)), "has changed since");
    }
  }

  @Test
  void anUnfitFileIsRefusedByName() throws IOException {
    String name = "unfit_" + usesExtension() + ".json";
    host.addFile(Files.write(folder.resolve(name), "{\"laod\": \"exempt\"}".getBytes(UTF_8)));
    assertMentions(host.failure(audit("rules=" + name)), name, "'laod'");
    assertMentions(host.failure(audit("baseline=" + name)), name, "no key 'distributions'");
    assertMentions(host.failure(audit("baseline=absent.json")), "absent.json", "ADD FILE");
  }

  private void checkDays(String options, int faults) {
    List<String> days = host.column(audit(options));
    assertEquals("[]", days.get(0));
    assertEquals(faults, days.get(1).split("feature '").length - 1, days.get(1));
    assertMentions(days.get(1), "'distance' seems to have another unit");
  }

  private String baselineQuery() {
    return "SELECT scoredata_baseline('late.txt', " + star + ") FROM trips WHERE dt < '2013-05'";
  }

  private String audit(String options) {
    return String.format(
        "SELECT scoredata_audit('late.txt?%s', %s).findings, dt FROM trips WHERE dt > '2013-05'"
            + " GROUP BY dt ORDER BY dt",
        options, star);
  }

  private static String located(String script) {
    return script
        .replace("hdfs:///scoring/late.txt", host.uri(TRIPS.resolve("late.txt")))
        .replace("hdfs:///scoring", host.uri(folder));
  }

  /** Runs a script, of which only the last statement must fail. */
  private static String lastFailure(String script) {
    List<Script.Command> commands = Script.split(script);
    commands.subList(0, commands.size() - 1).forEach(it -> host.execute(it.sql));
    return host.failure(commands.get(commands.size() - 1).sql);
  }

  /** The page's blocks of code from a heading on. */
  private List<String> blocks(String heading, String language) {
    String rest = page.substring(page.indexOf("\n" + heading + "\n"));
    Matcher found = Pattern.compile("```" + language + "\n([^`]*)```").matcher(rest);
    List<String> blocks = new ArrayList<>();
    while (found.find()) {
      blocks.add(found.group(1));
    }
    return blocks;
  }

  private static List<String> lines(String name) throws IOException {
    Path file = TRIPS.resolve(name + ".tsv.gz");
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
      return new BufferedReader(new InputStreamReader(in, UTF_8)).lines().skip(1).collect(toList());
    }
  }
}
