package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A folder with a model, rows, and what its trainer says of them. */
final class Case {
  /** The folder's name, and that of the table of its rows. */
  final String name;

  final JsonNode facts;
  private final Path folder;

  private Case(Path folder) {
    this.folder = folder;
    name = folder.getFileName().toString();
    facts = Checks.json(String.join("\n", lines("case.json")));
  }

  static Case fixture(String name) {
    return new Case(Repository.path("tests/fixtures/" + name));
  }

  /** The fixtures, and the cases of the corpus that SCOREDATA_CORPUS names, if any. */
  static Stream<Case> all() {
    List<Path> parents = new ArrayList<>(Arrays.asList(Repository.path("tests/fixtures")));
    String corpus = System.getenv().getOrDefault("SCOREDATA_CORPUS", "");
    if (!corpus.isEmpty()) {
      parents.addAll(Arrays.asList(Paths.get(corpus, "cases"), Paths.get(corpus, "public")));
    }
    return parents.stream()
        .flatMap(parent -> Host.unchecked(() -> Files.list(parent)))
        .filter(Files::isDirectory)
        .sorted()
        .map(Case::new)
        // These hold only on columns of particular types.
        .filter(found -> !found.facts.has("needs_types"));
  }

  Path modelFile() {
    return folder.resolve(facts.get("model_file").asText());
  }

  /** Adds the model under a name of its own, and returns that. */
  String addModel(Host host) {
    return host.addFile(modelFile(), prefix() + modelFile().getFileName());
  }

  private String prefix() {
    return folder.getParent().getFileName() + "-" + name + "-";
  }

  /** The options under which the trainer's answers hold, as the Rust tests' cases have them. */
  String options() {
    String own = facts.path("options").asText();
    return Stream.of("unseen=missing", "null=missing", "trees=best")
        .filter(it -> !facts.path("by_default").asBoolean() && !own.contains(it.split("=")[0]))
        .collect(joining("&", own + "&", ""));
  }

  /** Adds the files that the option {@code prepare} names, and returns the options for them. */
  String addOptions(Host host) {
    String options = options();
    Matcher files = Pattern.compile("(?<=prepare=)[^&]+").matcher(options);
    if (!files.find()) {
      return options;
    }
    return files.replaceFirst(
        Stream.of(files.group().split(","))
            .map(file -> host.addFile(folder.resolve(file), prefix() + file))
            .collect(joining(",")));
  }

  /** Adds the level names that the model lacks, and returns the file's name. */
  String addLevels(Host host) {
    Path file = Scratch.folder().resolve(prefix() + "levels.json");
    host.addFile(Host.unchecked(() -> Files.write(file, levels())));
    return file.getFileName().toString();
  }

  private byte[] levels() {
    return facts.get("categories").toString().getBytes(UTF_8);
  }

  /** Makes the table of the rows: DOUBLE for the numeric features, and mostly STRING otherwise. */
  void createTable(Host host) {
    String columns = header().stream().map(c -> column(c) + " " + type(c)).collect(joining(", "));
    host.table(name, columns, folder.resolve("rows.tsv"));
  }

  private String type(String feature) {
    if (facts.has("by_default") && texts("rows.tsv", feature).contains("True")) {
      return "BOOLEAN";
    }
    for (JsonNode known : facts.path("features")) {
      if (known.get("name").asText().equals(feature)) {
        boolean hasWords =
            texts("rows.tsv", feature).stream().anyMatch(it -> it.matches("(?!nan|inf)[a-z]+"));
        return known.get("type").asText().equals("numeric") && !hasWords ? "DOUBLE" : "STRING";
      }
    }
    return "STRING";
  }

  private static String column(String feature) {
    return "`" + feature.replace('.', '_') + "`";
  }

  /** The table's columns, in the order of the training data. */
  String columns() {
    return header().stream().map(Case::column).collect(joining(", "));
  }

  /** The table's columns under their features' names. */
  String namedStruct() {
    return header().stream()
        .map(feature -> "'" + feature + "', " + column(feature))
        .collect(joining(", ", "named_struct(", ")"));
  }

  private List<String> header() {
    return table("rows.tsv").get(0);
  }

  boolean has(String file) {
    return Files.exists(folder.resolve(file));
  }

  /** The fields of a file's lines, the header first. */
  List<List<String>> table(String file) {
    return lines(file).stream().map(line -> Arrays.asList(line.split("\t", -1))).collect(toList());
  }

  /** A column of a file, without the header; null if there is none of that name. */
  List<String> texts(String file, String column) {
    List<List<String>> table = table(file);
    int position = table.get(0).indexOf(column);
    return position < 0 ? null : table.stream().skip(1).map(r -> r.get(position)).collect(toList());
  }

  /** A column of the trainer's answers. */
  List<Double> expected(String column) {
    return Checks.numbers(texts("expected.tsv", column));
  }

  /** The trainer's score for the first row whose first field is this. */
  double scoreOf(String field) {
    return expected("score").get(texts("rows.tsv", header().get(0)).indexOf(field));
  }

  /** How far a result may lie from the trainer's, by the width of the trainer's arithmetic. */
  double tolerance() {
    boolean worksInFloat32 = name.contains("xgb") || name.contains("onnx");
    return facts.path("tolerance").asDouble(worksInFloat32 ? 1e-5 : 1e-12);
  }

  private List<String> lines(String file) {
    return Host.unchecked(() -> Files.readAllLines(folder.resolve(file), UTF_8));
  }

  @Override
  public String toString() {
    return name;
  }
}
