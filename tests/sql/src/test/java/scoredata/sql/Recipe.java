package scoredata.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Follows sections of docs/deployment.md. Version 1 of the model is the demo's, and version 2 its
 * challenger. Where the host has no HDFS, a file system that it must download from stands in.
 */
final class Recipe {
  private static final Pattern BLOCK = Pattern.compile("```(sh|sql)\n([^`]*)```");
  private static final Pattern ADDRESS = Pattern.compile("hdfs://(/[^';]*)");

  private final Path home = Scratch.folder();
  private final Path remote = Scratch.folder();

  /** The address of each file that was uploaded, by its path on the page. */
  private final Map<String, String> uploaded = new HashMap<>();

  Recipe(Host host) throws IOException {
    Files.copy(Wage.MOJO, Files.createDirectory(home.resolve("v1")).resolve("wage.zip"));
    Files.copy(
        Wage.CHALLENGER.modelFile(), Files.createDirectory(home.resolve("v2")).resolve("wage.zip"));
    Files.copy(Repository.jar(), home.resolve("scoredata.jar"));
    shell(host, "hdfs dfs -put scoredata.jar /apps/scoredata/scoredata-0.2.0.jar");
  }

  /** Lets a connection reach the stand-in. Spark has these settings from its start. */
  static void prepare(Host connection) {
    if (connection.has(Capability.HIVE)) {
      connection.execute("SET fs.pfile.impl=org.apache.hadoop.fs.ProxyLocalFileSystem");
      connection.execute("SET fs.pfile.impl.disable.cache=true");
    }
  }

  /** Runs the blocks under a heading, and returns the rows of their last statement. */
  List<List<String>> follow(Host host, String heading) throws IOException {
    String page = new String(Files.readAllBytes(Repository.path("docs/deployment.md")), UTF_8);
    String[] around = page.split("\n#+ " + heading + "\n");
    assertEquals(2, around.length, heading);
    Matcher block = BLOCK.matcher(around[1].split("\n#")[0]);
    assertTrue(block.find(), heading);
    List<List<String>> rows = null;
    do {
      if (block.group(1).equals("sql")) {
        rows = host.script(withAddresses(block.group(2)));
      } else {
        shell(host, block.group(2));
      }
    } while (block.find());
    return rows;
  }

  /** The SQL with the addresses under which this host finds the uploaded files. */
  String withAddresses(String sql) {
    StringBuffer changed = new StringBuffer();
    Matcher address = ADDRESS.matcher(sql);
    while (address.find()) {
      assertTrue(uploaded.containsKey(address.group(1)), address.group() + " was not uploaded");
      address.appendReplacement(changed, Matcher.quoteReplacement(uploaded.get(address.group(1))));
    }
    return address.appendTail(changed).toString();
  }

  /** Runs lines that call the tool, or upload a file. */
  void shell(Host host, String lines) throws IOException {
    for (String line : lines.split("\n")) {
      String[] words = line.split(" ");
      if (line.startsWith("hdfs dfs -put ")) {
        upload(host, words[words.length - 2], words[words.length - 1], line.contains(" -f "));
      } else {
        assertEquals("scoredata", words[0], line);
        Programs.scoredata(
            Stream.of(words).skip(1).map(it -> it.contains(".") ? home.resolve(it) : it).toArray());
      }
    }
  }

  private void upload(Host host, String file, String target, boolean overwrites)
      throws IOException {
    String path = target.endsWith("/") ? target + home.resolve(file).getFileName() : target;
    assertFalse(uploaded.containsKey(path) && !overwrites, path + " exists");
    Path copy = remote.resolve(path.substring(1));
    Files.createDirectories(copy.getParent());
    Files.copy(home.resolve(file), copy, REPLACE_EXISTING);
    uploaded.put(path, host.has(Capability.LOCAL_FILES) ? "pfile://" + copy : host.uri(copy));
  }
}
