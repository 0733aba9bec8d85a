package example;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import scoredata.Model;

/** Scores each line of rows.tsv with model.pkl, and writes the scores to java.out. */
public final class ScoreCustomers {
  private ScoreCustomers() {}

  public static void main(String[] arguments) throws IOException {
    List<String> lines = Files.readAllLines(Paths.get("rows.tsv"));
    String[] names = lines.get(0).split("\t");
    List<String> scores = new ArrayList<>();
    try (Model model = Model.load(Paths.get("model.pkl"))) {
      for (String line : lines.subList(1, lines.size())) {
        String[] values = line.split("\t", -1);
        Map<String, Object> customer = new HashMap<>();
        for (int i = 0; i < names.length; i++) {
          customer.put(names[i], values[i].equals("\\N") ? null : values[i]);
        }
        scores.add(Double.toString(model.score(customer)));
      }
    }
    Files.write(Paths.get("java.out"), scores);
  }
}
