package scoredata.host;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A folder into which a query wrote one value, such as a baseline. It stands for its part file. */
public final class OutputFolder {
  private OutputFolder() {}

  /** Of the files in it that are not empty, those that are named as Hive and Spark name parts. */
  public static List<String> parts(Stream<String> files) {
    return files.filter(it -> it.matches("part-.*|\\d+_\\d+.*")).collect(Collectors.toList());
  }
}
