package scoredata;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** A small model, with rows and its trainer's answers. */
final class Fixture {
  final Path folder;
  final List<Map<String, Object>> rows;
  final List<Map<String, Object>> expected;

  Fixture(String name) {
    folder = Probe.ROOT.resolve("tests/fixtures/" + name);
    rows = read("rows.tsv");
    expected = read("expected.tsv");
  }

  /** Its fields are text, or null. */
  private List<Map<String, Object>> read(String file) {
    List<String> lines;
    try {
      lines = Files.readAllLines(folder.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String[] names = lines.get(0).split("\t");
    List<Map<String, Object>> maps = new ArrayList<>();
    for (String line : lines.subList(1, lines.size())) {
      String[] fields = line.split("\t", -1);
      Map<String, Object> map = new HashMap<>();
      IntStream.range(0, names.length)
          .forEach(it -> map.put(names[it], fields[it].equals("\\N") ? null : fields[it]));
      maps.add(map);
    }
    return maps;
  }

  Model load(String options) {
    return Model.load(folder.resolve("model.zip"), Options.parse(options));
  }

  double score(int row) {
    return Double.parseDouble((String) expected.get(row).get("score"));
  }

  static void assertFails(String words, Executable action) {
    String message = assertThrows(ScoreDataException.class, action).getMessage();
    assertTrue(message.contains(words), message);
  }
}
