package scoredata.sql;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static scoredata.sql.Checks.assertMentions;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a program can do to Spark: call with no text, and plan long before it runs. */
class DataFrameIT extends SqlTest {
  @BeforeAll
  void load() {
    assume(Capability.SPARK);
    registerFunctions();
    host.addFile(Wage.MOJO);
    Wage.createTable(host, "wage", 20);
  }

  @Test
  void aListWhoseNamesAreHiddenNeedsBindPosition() {
    List<String> swapped = new ArrayList<>(Wage.features());
    Collections.swap(swapped, swapped.indexOf("AGEP"), swapped.indexOf("WKHP"));
    for (String function : new String[] {"scoredata", "scoredata_explain"}) {
      String failure = host.failure(it -> it.call("wage", function, "wage.zip", swapped));
      assertMentions(failure, "hides its columns' names", "bind=position");
    }
    assertEquals(
        host.doubles("SELECT h2o FROM wage"),
        host.doubles(
            it -> it.call("wage", "scoredata", "wage.zip?bind=position", Wage.features())));
  }

  @Test
  void aListInAnExpressionsTextIsChecked() {
    String call = "scoredata('wage.zip', " + Wage.COLUMNS + ")";
    assertEquals(host.doubles("SELECT h2o FROM wage"), host.doubles(it -> it.select("wage", call)));
    String swapped = call.replace("AGEP", "WKHP");
    assertMentions(host.failure(it -> it.select("wage", swapped)), "'AGEP'", "bind=position");
  }

  /** Executors in JVMs of their own fetch the file from its source, so that is replaced too. */
  @ParameterizedTest
  @ValueSource(strings = {"scoredata", "scoredata_audit"})
  void aQueryKeepsTheContentThatItWasPlannedWith(String function) throws Exception {
    String name = function + ".zip";
    Path source = Files.copy(Wage.MOJO, Scratch.folder().resolve(name));
    host.addFile(source);
    String call = function + "('" + name + "', struct(*))";
    String failure =
        host.failure(
            frames -> {
              Frames.Frame planned = frames.select("wage", call);
              for (Path file : new Path[] {frames.copyOf(name), source}) {
                Host.unchecked(
                    () -> Files.copy(Wage.CHALLENGER.modelFile(), file, REPLACE_EXISTING));
              }
              return planned;
            });
    assertMentions(failure, "has changed since the query was planned");
  }
}
