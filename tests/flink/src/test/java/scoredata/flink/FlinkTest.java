package scoredata.flink;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.ToolProvider;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** The function and the query of docs/java.md give H2O's scores in a local cluster. */
class FlinkTest {
  private static final Path ROOT = Path.of(System.getProperty("scoredata.root"));
  private static final Path FIXTURE = ROOT.resolve("tests/fixtures/h2o_gbm_bernoulli_mojo");
  private static final String COLUMNS =
      "ROW<id INT, age DOUBLE, `plan` STRING, spend DOUBLE, store STRING, visits DOUBLE, region STRING>";

  @Test
  void aStreamGetsTheTrainersScores() throws Exception {
    String[] blocks =
        Files.readString(ROOT.resolve("docs/java.md")).split("## Flink")[1].split("```(java|sql)?");
    Path source = Files.writeString(Path.of("Churn.java"), blocks[1]);
    assertEquals(
        0,
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, "-d", "test-classes", source.toString()));
    Files.copy(FIXTURE.resolve("model.zip"), Path.of("churn.zip"), REPLACE_EXISTING);

    Configuration settings = new Configuration();
    for (String key :
        List.of(
            "rest.bind-address",
            "jobmanager.bind-host",
            "taskmanager.bind-host",
            "taskmanager.host")) {
      settings.setString(key, "127.0.0.1");
    }
    settings.setString("parallelism.default", "2");
    TableEnvironment flink = TableEnvironment.create(settings);
    flink.createTemporaryView("customers", flink.fromValues(DataTypes.of(COLUMNS), rows()));
    String[] statements = blocks[3].split(";");
    flink.executeSql(statements[0]);
    Map<Integer, Double> scores = new TreeMap<>();
    flink
        .executeSql(statements[1])
        .collect()
        .forEachRemaining(it -> scores.put(it.getFieldAs(0), it.getFieldAs(1)));

    List<String[]> expected = fields("expected.tsv");
    assertEquals(expected.size(), scores.size());
    scores.forEach(
        (row, score) ->
            assertEquals(Double.parseDouble(expected.get(row)[0]), score, 1e-12, "row " + row));
  }

  private static List<Row> rows() throws Exception {
    List<Row> rows = new ArrayList<>();
    for (String[] fields : fields("rows.tsv")) {
      Row row = new Row(1 + fields.length);
      row.setField(0, rows.size());
      for (int i = 0; i < fields.length; i++) {
        boolean isNumber = i % 2 == 0;
        row.setField(
            1 + i,
            fields[i].equals("\\N")
                ? null
                : isNumber ? (Object) Double.valueOf(fields[i]) : fields[i]);
      }
      rows.add(row);
    }
    return rows;
  }

  private static List<String[]> fields(String file) throws Exception {
    return Files.readAllLines(FIXTURE.resolve(file)).stream()
        .skip(1)
        .map(it -> it.split("\t", -1))
        .collect(toList());
  }
}
