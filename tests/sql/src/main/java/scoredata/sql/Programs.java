package scoredata.sql;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Programs that a test starts, and those that a host starts for TRANSFORM. */
public final class Programs {
  private static final int MOST_TRIES = 10;

  /** Spark's report of a program, if its own full stop comes before the program's line break. */
  private static final Pattern CUT_SHORT =
      Pattern.compile("\\A.*Subprocess exited with status \\d+\\. Error: .*\\.\\R(?!\\.)");

  private Programs() {}

  /** The lines that a command prints. It must succeed. */
  public static List<String> output(Object... command) {
    List<String> words = Stream.of(command).map(Object::toString).collect(toList());
    Path out = Scratch.folder().resolve("stdout");
    Path err = out.resolveSibling("stderr");
    ProcessBuilder program =
        new ProcessBuilder(words).redirectOutput(out.toFile()).redirectError(err.toFile());
    return Host.unchecked(
        () -> {
          assertEquals(0, program.start().waitFor(), words + ": " + Files.readAllLines(err));
          return Files.readAllLines(out);
        });
  }

  /** What the command-line tool prints. */
  public static String scoredata(Object... arguments) {
    Stream<Object> command = Stream.concat(Stream.of(Repository.cli()), Stream.of(arguments));
    return String.join("\n", output(command.toArray()));
  }

  /**
   * Runs a query that must fail, and returns the causes and what its program wrote to stderr. Hive
   * copies that to the task's stderr, which is this JVM's unless tasks have their own. Spark copies
   * it on a thread for which it does not wait, so there the query runs again until a line is whole.
   */
  public static String failure(Host host, String query) {
    String failure = failOnce(host, query);
    for (int tries = 1; tries < MOST_TRIES && CUT_SHORT.matcher(failure).find(); tries++) {
      failure = failOnce(host, query);
    }
    return failure;
  }

  private static String failOnce(Host host, String query) {
    ByteArrayOutputStream taskLog = new ByteArrayOutputStream();
    PrintStream original = System.err;
    System.setErr(new PrintStream(taskLog, true));
    try {
      return host.failure(query) + "\n" + taskLog;
    } finally {
      System.setErr(original);
    }
  }
}
