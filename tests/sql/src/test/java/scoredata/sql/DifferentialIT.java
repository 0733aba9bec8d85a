package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * In a random query on a random table, each row scores as the values that the same query selects.
 * The tool scores those, so none of the function's Java has a part in the expected numbers.
 *
 * <p>{@code SCOREDATA_SEEDS=FIRST..LAST} chooses the tables: by default one, and four in the long
 * run.
 */
class DifferentialIT extends SqlTest {
  private static final int QUERIES = 4;

  @BeforeAll
  void load() {
    registerFunctions();
    host.addJar(ModelJar.withDefault("wage.zip", Wage.MOJO));
    host.execute("SET hive.exec.dynamic.partition.mode=nonstrict");
    Wage.createTable(host, "wage", 60);
  }

  static LongStream seeds() {
    String[] ends =
        System.getenv()
            .getOrDefault("SCOREDATA_SEEDS", isLongRun() ? "1..4" : "1..1")
            .split("\\.\\.");
    return LongStream.rangeClosed(Long.parseLong(ends[0]), Long.parseLong(ends[1]));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aQueryScoresTheValuesThatItSelects(long seed) throws Exception {
    RandomQuery random = new RandomQuery(seed);
    List<String> statements = random.statements("wage");
    statements.forEach(host::execute);
    int compared = 0;
    for (int query = 0; query < QUERIES; query++) {
      Map<String, String> arguments = random.arguments();
      String source = random.source();
      String options = random.pick("?unseen=error", "?unseen=missing");
      List<Double> expected = scoresOfSelected(arguments, source);

      // Vectorized modes count twice.
      List<Mode> modes = new ArrayList<>(modes());
      modes().stream().filter(Mode::isVectorized).forEach(modes::add);
      Mode mode = random.pick(modes);
      host.use(mode);
      String hook = random.pick("scoredata.hive.BindByName", "scoredata.hive.BindByName", "");
      host.execute("SET hive.semantic.analyzer.hook=" + hook);
      String batches = random.pick("true", "true", "false");
      host.execute("SET scoredata.batches=" + batches);
      String list = Wage.arguments(arguments::get);
      List<String> calls =
          Arrays.asList(
              "scoredata(" + list + ")",
              "scoredata('wage.zip" + options + "', " + list + ")",
              "scoredata('" + options + "', " + Wage.namedStruct(arguments::get) + ")",
              "scoredata_try('wage.zip', " + list + ").score",
              "IF(t.id > 0, scoredata_predict('wage.zip', " + list + ").score, NULL)");
      // A default model's first argument must not be one that looks like a model's name.
      calls = arguments.get("AGEP").startsWith("'") ? calls.subList(1, calls.size()) : calls;
      String sql = "SELECT t.id, " + String.join(", ", calls) + " FROM " + source;
      List<List<String>> rows = sorted(sql);
      for (int call = 1; call <= calls.size(); call++) {
        String context =
            statements.get(0)
                + "\n"
                + mode
                + " "
                + hook
                + " "
                + batches
                + ", call "
                + call
                + ": "
                + sql;
        assertEquals(expected, Checks.numbers(Checks.column(rows, call)), context);
      }
      compared += rows.size();
    }
    assertTrue(compared > 0);
  }

  private static List<Double> scoresOfSelected(Map<String, String> arguments, String source)
      throws Exception {
    host.use(modes().get(0));
    String values = Wage.arguments(it -> "trim(CAST(" + arguments.get(it) + " AS STRING))");
    List<String> lines = new ArrayList<>();
    lines.add("id, " + Wage.COLUMNS);
    for (List<String> row : sorted("SELECT t.id, " + values + " FROM " + source)) {
      lines.add(row.stream().map(it -> it == null ? "" : it).collect(joining(",")));
    }
    Path file = Files.write(Scratch.folder().resolve("selected.csv"), lines, UTF_8);
    List<String> scores =
        Programs.output(
            Repository.cli(), "score", Wage.MOJO, file, "--keep=none", "--decimal=point");
    return Checks.numbers(scores.subList(1, scores.size()));
  }

  private static List<List<String>> sorted(String sql) {
    Comparator<List<String>> byId = Comparator.comparing(row -> Integer.valueOf(row.get(0)));
    return host.rows(sql).stream().sorted(byId).collect(toList());
  }
}
