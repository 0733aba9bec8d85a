package scoredata.sql;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static scoredata.sql.Checks.assertMentions;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Hive 3 and later answer a repeated query from a cache, which knows its text but no model. */
@LongRun
class ResultCacheIT extends SqlTest {
  private static final String HOOK = "SET hive.semantic.analyzer.hook=";
  private static final String ARGUMENTS =
      "'nightly.zip', " + String.join(", ", Wage.CHALLENGER.table("rows.tsv").get(1));

  @BeforeAll
  void switchTheCacheOn() {
    assume(Capability.HIVE);
    assume(Capability.LOCAL_FILES);
    assumeFalse(isHive2());
    connectAnew();
  }

  private static void connectAnew() {
    reconnect();
    registerFunctions();
    host.addFile(Wage.CHALLENGER.modelFile(), "nightly.zip");
    host.execute("SET hive.query.results.cache.enabled=true");
    host.execute("SET hive.query.results.cache.nontransactional.tables.enabled=true");
    // Hive 3.1 wants to create the folder itself, with wider permissions.
    host.execute("SET hive.query.results.cache.directory=" + Scratch.folder().resolve("cache"));
  }

  @Test
  void aScoreIsNeverAnsweredFromTheCache() {
    host.execute(HOOK);
    try {
      String query = "SELECT max(scoredata(" + ARGUMENTS + "))";
      assertEquals(Wage.CHALLENGER.expected("score").subList(0, 1), host.doubles(query));
      assertNotCached(query);
    } finally {
      host.execute(HOOK + "scoredata.hive.BindByName");
    }
  }

  @Test
  void withTheHookNeitherIsAnAudit() {
    String query = "SELECT scoredata_audit(" + ARGUMENTS + ").findings";
    host.execute(query);
    assertNotCached(query);
    host.execute("CREATE VIEW audited AS " + query + " AS findings");
    host.execute("SELECT * FROM audited");
    assertNotCached("SELECT * FROM audited");
  }

  @Test
  void withoutTheHookAnAggregateSeesAReplacedModel() throws Exception {
    Wage.createTable(host, "plain", 10);
    host.execute("CREATE TABLE managed STORED AS ORC AS SELECT * FROM plain");
    Path file = Scratch.folder().resolve("rival.zip");
    String compare = "SELECT scoredata_compare('wage.zip', 'rival.zip', %s)";
    String constants = ARGUMENTS.substring(ARGUMENTS.indexOf(',') + 1);
    List<String> results = new ArrayList<>();
    // The cache is the server's, and Tez takes a replaced file only in a new connection.
    for (Path model : asList(Wage.MOJO, Wage.CHALLENGER.modelFile())) {
      host.execute(HOOK);
      host.addFile(Wage.MOJO);
      host.addFile(Files.copy(model, file, REPLACE_EXISTING));
      try {
        results.add(host.value(String.format(compare, Wage.COLUMNS) + " FROM managed"));
        results.add(host.value(String.format(compare, constants)));
      } finally {
        connectAnew();
      }
    }
    assertNotEquals(results.get(0), results.get(2));
    assertNotEquals(results.get(1), results.get(3));
  }

  /** Like a transactional table, one with a storage handler may be cached whatever the settings. */
  @Test
  void whereOnlyTheHookCouldPreventThatItIsRefused() {
    host.execute(
        "CREATE EXTERNAL TABLE handled (n INT) STORED BY"
            + " 'org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler'");
    String query = "SELECT scoredata_audit(" + ARGUMENTS + ").findings AS f FROM handled";
    host.execute(HOOK);
    try {
      assertMentions(host.failure(query), "Hive would cache this result", "BindByName");
      host.execute("CREATE TABLE audit AS " + query);
    } finally {
      host.execute(HOOK + "scoredata.hive.BindByName");
    }
    host.execute(query);
  }

  @Test
  void aScoreInASubqueryOfAConditionIsNotCached() {
    host.execute(HOOK);
    try {
      host.execute("CREATE TABLE limits STORED AS ORC AS SELECT 1.0 AS low");
      String query =
          "SELECT count(*) FROM limits WHERE low < (SELECT max(scoredata("
              + ARGUMENTS
              + ")) FROM limits)";
      assertEquals("1", host.value(query));
      assertNotCached(query);
    } finally {
      host.execute(HOOK + "scoredata.hive.BindByName");
    }
  }

  /** The control shows that the cache works, and is still on after the query. */
  private static void assertNotCached(String query) {
    // Hive 4.2 finds a cached result by its tables, and does not cache the control, which has none.
    assumeFalse(System.getProperty("scoredata.host.version").startsWith("4.2"));
    String control = "SELECT max(sqrt(2))";
    host.execute(control);
    assertMentions(host.column("EXPLAIN " + control).toString(), "Cached Query Result");
    assertFalse(host.column("EXPLAIN " + query).toString().contains("Cached Query Result"));
  }

  /** To make the cache's key, Hive maps the syntax tree back to the statement's text. */
  @Test
  void theHookWorksWithTheCacheOn() {
    Wage.createTable(host, "wage", 10);
    host.addFile(Wage.MOJO);
    Wage.assertAgree(
        host, "SELECT h2o, scoredata('wage.zip', *), scoredata('wage.zip', w.*) FROM wage w");
  }
}
