package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.Collections.nCopies;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import scoredata.batches.SummarizeBatches;
import scoredata.launcher.EmbeddedHive;
import scoredata.launcher.HiveLog;

/**
 * {@code summarize-batches}, against counts of H2O's own scores. It uses this host's Hive: through
 * a port where there is one.
 */
class BatchesIT extends SqlTest {
  private static final String HEADER = "note," + Wage.COLUMNS.replace(" ", "");

  /** An id, the features, and H2O's score. */
  private final List<String[]> rows =
      Wage.lines().stream().map(line -> line.split("\t")).collect(toList());

  private Path folder;
  private Path summary;
  private Path staging;

  @BeforeAll
  void needsTheLaunchersHive() {
    assumeTrue(System.getProperty("scoredata.host.version").equals("4.0.1"));
  }

  @BeforeEach
  void makeFolders() throws IOException {
    folder = Files.createDirectory(Scratch.folder().resolve("it's daily [1]"));
    summary = folder.resolveSibling("summary.csv");
    staging = Scratch.folder();
  }

  /** Runs the command, checks its status, and returns its messages. */
  private String summarize(int status, String table, String... more) throws IOException {
    String port = System.getProperty("hive.server2.thrift.port");
    List<String> args = new ArrayList<>(asList(folder.toString(), "-o", summary.toString()));
    args.addAll(asList("--model", Wage.MOJO.toString(), "--band-width", "0.5"));
    args.addAll(asList("--url", EmbeddedHive.URL + (port == null ? "" : "127.0.0.1:" + port)));
    args.addAll(asList("--table", host.value("SELECT current_database()") + "." + table));
    if (host.has(Capability.LOCAL_FILES)) {
      args.addAll(asList("--staging", host.uri(staging)));
    }
    args.addAll(asList(more));
    List<String> notes = new ArrayList<>();
    int actual = SummarizeBatches.run(args.toArray(new String[0]), HiveLog.open(), notes::add);
    assertEquals(status, actual, notes.toString());
    return String.join("\n", notes);
  }

  private String line(String note, int row) {
    return note + "," + String.join(",", asList(rows.get(row)).subList(1, 13));
  }

  private String csv(int from, int to, String newline) {
    StringBuilder text = new StringBuilder(HEADER + newline);
    for (int row = from; row < to; row++) {
      text.append(line("\"a, \"\"b\"\"" + newline + "c\"", row)).append(newline);
    }
    return text.toString();
  }

  private void write(String name, String content) throws IOException {
    Files.write(folder.resolve(name), content.getBytes(UTF_8));
  }

  private static String read(Path file) {
    return new String(Host.unchecked(() -> Files.readAllBytes(file)), UTF_8);
  }

  private static Map<Path, String> contents(Path parent) throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.list(parent)) {
      files.forEach(file -> contents.put(file, read(file)));
    }
    return contents;
  }

  /** The summary's lines for some rows, each after the same keys. */
  private static String bands(String keys, List<String[]> rows) {
    Map<Double, Integer> counts = new TreeMap<>();
    rows.forEach(row -> counts.merge(Math.floor(2 * Double.valueOf(row[13])) / 2, 1, Integer::sum));
    StringBuilder lines = new StringBuilder();
    counts.forEach(
        (from, n) -> lines.append(keys + "," + from + "," + (from + 0.5) + "," + n + "\r\n"));
    return lines.toString();
  }

  @Test
  @LongRun
  void theExampleStartsItsOwnHive() {
    assumeTrue(System.getProperty("scoredata.server").equals("EmbeddedServer"));
    StringBuilder expected = new StringBuilder("\uFEFFbatch_id,SEX,band_from,band_to,rows\r\n");
    for (int day = 1; day <= 4; day++) {
      for (String sex : asList("1", "2")) {
        Stream<String[]> batch = rows.subList(500 * day - 500, 500 * day).stream();
        String keys = "2014010" + day + "," + sex;
        expected.append(bands(keys, batch.filter(row -> row[8].equals(sex)).collect(toList())));
      }
    }
    String example = Repository.path("hive-scripts/daily-batches/run").toString();
    String tool = "JAVA_OPTS=-Dscoredata.cli=" + Repository.cli();
    Programs.output("env", "SCOREDATA_NO_BUILD=1", tool, example, folder.toString());
    assertEquals(expected.toString(), read(folder.resolve("summary.csv")));
  }

  @Test
  @LongRun
  void runningAgainAfterAFailureNeitherDoublesNorLosesARow() throws IOException {
    write("x'); DROP TABLE events; -- ${env:HOME} 20140101.csv", csv(0, 100, "\r\n"));
    // A fault in a file's first megabyte is found before any partition changes.
    write("events20140102.csv", String.join("", nCopies(500, csv(100, 150, "\n"))) + "cut,short");
    write("events20140103.csv", csv(200, 300, "\n") + csv(300, 400, "\n"));
    write("events20140104.csv", HEADER);
    Checks.assertMentions(summarize(1, "events"), "events20140102.csv, line 50501", "2 fields");
    assertEquals(asList("batch_id=20140101"), host.column("SHOW PARTITIONS events"));

    write("events20140102.csv", csv(100, 200, "\n"));
    Map<Path, String> sources = contents(folder);
    summarize(0, "events");
    assertEquals(
        "\uFEFFbatch_id,band_from,band_to,rows\r\n"
            + bands("20140101", rows.subList(0, 100))
            + bands("20140102", rows.subList(100, 200))
            + bands("20140103", rows.subList(200, 400)),
        read(summary));
    List<String> notes = host.column("SELECT note FROM events");
    assertEquals(400, notes.size());
    assertEquals(asList("a, \"b\"\r\nc", "a, \"b\"\nc"), notes.subList(99, 101));
    assertEquals(sources, contents(folder));
    assertEquals(0, contents(staging).size());
  }

  @Test
  void aTableOfTheLastReleaseTakesANewDayAndKeepsItsRows() throws IOException {
    Path day = Files.createDirectory(Scratch.folder().resolve("batch_id=20140101"));
    Files.copy(ReleasedIT.file("batches.tsv"), day.resolve("rows"));
    host.execute(read(ReleasedIT.file("batches.hql")).replace("FOLDER", host.uri(day.getParent())));
    host.execute("ALTER TABLE scoredata_batches ADD PARTITION (batch_id='20140101')");
    write("20140102.csv", csv(3, 5, "\n"));
    summarize(0, "scoredata_batches");
    assertEquals(
        "\uFEFFbatch_id,band_from,band_to,rows\r\n" + bands("20140102", rows.subList(3, 5)),
        read(summary));

    registerFunctions();
    host.addFile(Wage.MOJO);
    List<List<String>> all =
        host.rows("SELECT note, scoredata('wage.zip', *) FROM scoredata_batches");
    assertEquals(nCopies(3, "a\tb\\\nc"), Checks.column(all, 0).subList(0, 3));
    assertEquals(
        rows.stream().limit(5).map(row -> row[13]).collect(toList()), Checks.column(all, 1));
  }

  @Test
  void keysStayTextInExcel() throws IOException {
    String[][] cells = {
      {"+1", "'+1"},
      {"-2.5", "-2.5"},
      {"-2+3", "'-2+3"},
      {"\"=SUM(1,2)\"", "\"'=SUM(1,2)\""},
      {"@A1", "'@A1"},
      {"Zürich\\n 京都\tx", "Zürich\\n 京都\tx"},
      {"a;=1+1", "a;'=1+1"},
      {"\"b \"\"c\"\"\nd\"", "\"b \"\"c\"\"\nd\""},
      {"", ""}
    };
    StringBuilder content = new StringBuilder(HEADER.replace("note", "=it's `a`") + "\n");
    StringBuilder expected =
        new StringBuilder("\uFEFFbatch_id,'=it's `a`,band_from,band_to,rows\r\n");
    for (String[] cell : cells) {
      content.append(line(cell[0], 0)).append('\n');
      expected.append(bands("20140101," + cell[1], rows.subList(0, 1)));
    }
    write("20140101.csv", content.toString());
    summarize(0, "keys", "--by", "=it's `a`");
    assertEquals(sortedLines(expected.toString()), sortedLines(read(summary)));
  }

  private static List<String> sortedLines(String text) {
    return Stream.of(text.split("\r\n")).sorted().collect(toList());
  }

  @Test
  @LongRun
  void aRowThatCannotBeScoredFailsTheJobUnlessAnOptionLetsItThrough() throws IOException {
    write("20140101.csv", csv(0, 20, "\n") + "x,48,cow,21,1,7590,0,1,2,40,1,0,0\n");
    Files.write(summary, "earlier".getBytes(UTF_8));
    Checks.assertMentions(summarize(1, "unseen"), "COW", "cow", "unseen=");
    assertEquals("earlier", read(summary));

    write(
        "20140101.csv",
        "new,AGEP,COW,SCHL,MAR,INDP,RELP,RAC1P,SEX,WKHP,POBP,LOG_CAPGAIN,LOG_CAPLOSS\n"
            + line("x", 0)
            + "\nx,48,cow,21,1,7590,0,1,2,40,1,0,0\n");
    summarize(0, "unseen", "--options", "unseen=null");
    assertEquals(
        "\uFEFFbatch_id,band_from,band_to,rows\r\n"
            + bands("20140101", rows.subList(0, 1))
            + "20140101,,,1\r\n",
        read(summary));
  }

  @Test
  void whatWouldLoseDataOrMiscountIsRefused() throws IOException {
    Path model = Files.copy(Wage.MOJO, summary.resolveSibling("model.zip"));
    String[] onModel = {folder.toString(), "--model", model.toString(), "-o", model.toString()};
    List<String> notes = new ArrayList<>();
    assertEquals(2, SummarizeBatches.run(onModel, HiveLog.open(), notes::add));
    Checks.assertMentions(notes.toString(), "would replace the input");

    write("20140101.csv", csv(0, 5, "\n") + "Total,200,,,,,,,,170,,0,0\n");
    Checks.assertMentions(summarize(1, "doubtful"), "line 12", "--total-row");
    write("20140101.csv", HEADER + ",Note\n" + line("a", 0) + ",b\n");
    Checks.assertMentions(summarize(1, "doubtful"), "two columns named like note");
  }

  @Test
  void aTableOfAnotherOriginIsLeftAlone() throws IOException {
    host.table("theirs", "n INT", "1");
    write("20140101.csv", csv(0, 1, "\n"));
    Checks.assertMentions(summarize(1, "theirs"), "not made by summarize-batches");
    assertEquals(asList(asList("1")), host.rows("SELECT * FROM theirs"));
  }
}
