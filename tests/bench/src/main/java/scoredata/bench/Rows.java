package scoredata.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;

/** A file of tab-separated rows under a header line. */
final class Rows {
  static final String NULL = "\\N";

  /** The flight rows begin with this many STRING columns; the others are DOUBLE. */
  static final int STRING_COLUMNS = 6;

  private Rows() {}

  /** Returns the fields of each row, without the header. */
  static String[][] read(String path) throws IOException {
    List<String> lines = Files.readAllLines(Paths.get(path));
    return lines.stream().skip(1).map(line -> line.split("\t", -1)).toArray(String[][]::new);
  }

  /** Parses a numeric field; NULL becomes NaN. */
  static double number(String field) {
    return NULL.equals(field) ? Double.NaN : Double.parseDouble(field);
  }
}
