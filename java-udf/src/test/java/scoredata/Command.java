package scoredata;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs a program. */
final class Command {
  private Command() {}

  /** All that it prints, followed by a line with its exit status. */
  static String output(Path folder, List<String> words) throws Exception {
    Path log = Files.createTempFile(folder, "output", ".txt");
    ProcessBuilder command = new ProcessBuilder(words).directory(folder.toFile());
    int status = command.redirectErrorStream(true).redirectOutput(log.toFile()).start().waitFor();
    return new String(Files.readAllBytes(log), UTF_8) + "exit " + status;
  }
}
