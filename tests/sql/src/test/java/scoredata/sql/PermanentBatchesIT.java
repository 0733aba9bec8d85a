package scoredata.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static scoredata.sql.Checks.assertMentions;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A permanent function gets whole batches, and where it cannot, the query's log says why. */
class PermanentBatchesIT extends InService {
  private static final String NOTE = "scoredata takes one row at a time: ";

  @Test
  void inHiveTheViewGetsThemUnasked() throws IOException {
    assume(Capability.HIVE);
    putIntoService();
    connectAnew();
    if (isHive2()) {
      assertMentions(host.logOf(VIEW), NOTE + "batches need Hive 3.1");
      return;
    }
    host.use(modes().stream().filter(Mode::isVectorized).findFirst().get());
    if (System.getProperty("scoredata.host.version").startsWith("3.")) {
      assertMentions(host.logOf(VIEW), NOTE, HOOK);
      host.execute(HOOK);
    }
    String plan = "EXPLAIN VECTORIZATION EXPRESSION " + VIEW;
    assertMentions(host.column(plan).toString(), "ScoreDataBatches(");
    assertFalse(host.logOf(plan).contains(NOTE));
    assertView(first);
    assertFalse(host.column("SET hive.exec.pre.hooks").toString().contains("scoredata"));

    assertMentions(
        host.logOf("EXPLAIN SELECT percentile_approx(score, 0.5) FROM wages"),
        NOTE + "Hive did not vectorize",
        "percentile_approx");
    host.execute("SET scoredata.batches=false");
    assertFalse(host.column(plan).toString().contains("ScoreDataBatches("));
    assertMentions(host.logOf(plan), NOTE + "scoredata.batches is false");
    host.script("SET scoredata.batches=true; SET hive.vectorized.execution.enabled=false");
    assertMentions(host.logOf(plan), NOTE + "hive.vectorized.execution.enabled is false");
    host.use(Mode.FETCH);
    assertMentions(host.logOf(VIEW), NOTE, "fetch task");
  }

  @Test
  void inSparkItDoesWithTheExtension() throws IOException {
    assume(Capability.SPARK);
    putIntoService();
    connectAnew();
    if (!usesExtension()) {
      assertMentions(host.logOf(VIEW), NOTE, "spark.sql.extensions");
      return;
    }
    assertFalse(host.logOf(VIEW).contains(NOTE));
    assertMentions(host.value("EXPLAIN " + VIEW), "ScoreData ");
    assertView(first);
    String join = "SELECT 1 FROM adult_data_set a JOIN range(2) b ON models.wage(%s) > 0";
    assertMentions(
        host.logOf(String.format(join, "'wage.zip', " + Wage.with("AGEP", "AGEP + b.id"))),
        NOTE,
        "Join");
  }

  @LongRun
  @Test
  void eachFunctionThatTheExtensionTakesOverKeepsItsResultAndItsName() throws IOException {
    assumeTrue(usesExtension());
    putIntoService();
    String arguments = "('wage.zip?trees=3&unseen=missing', " + Wage.with("COW", "'new'") + ")";
    for (String name : new String[] {"Predict", "Try", "Problem", "Outputs", "Explain", "Leaves"}) {
      host.execute(
          create("other", "scoredata.hive." + name + "UDF", "JAR 'hdfs:///models/wage-1.jar'"));
      String query = "SELECT other" + arguments + " FROM adult_data_set";
      String own = query.replace("other", "scoredata_" + name);
      assertMentions(host.value("EXPLAIN " + query), "ScoreData ");
      assertEquals(host.rows(own), host.rows(query));
      List<String> column = host.rows("DESCRIBE QUERY " + query).get(0);
      assertMentions(column.get(0), "other(");
      assertEquals(host.rows("DESCRIBE QUERY " + own).get(0).get(1), column.get(1));
      host.execute("DROP FUNCTION other");
    }
  }

  @LongRun
  @Test
  void h2osTemplateKeepsItsDefaults() throws IOException {
    assumeFalse(isHive2() && host.has(Capability.HIVE));
    putIntoService();
    host.execute(
        create("template", "ai.h2o.hive.udf.ScoreDataUDF", "JAR 'hdfs:///models/wage-1.jar'"));
    host.use(modes().get(modes().size() - 1));
    String arguments = "('wage.zip', " + Wage.with("AGEP", "IF(id = 1, NULL, AGEP)") + ")";
    String query = "SELECT count(template%s), count(models.wage%<s) FROM adult_data_set";
    List<Double> counts = Checks.numbers(host.rows(String.format(query, arguments)).get(0));
    assertEquals(first.size() - 1, counts.get(0));
    assertEquals(first.size(), counts.get(1));
    host.execute("DROP FUNCTION template");
  }

  @LongRun
  @Test
  void anAggregateSaysThatItGetsNone() throws IOException {
    putIntoService();
    host.execute(create("audit", "scoredata.hive.AuditUDAF", "JAR 'hdfs:///models/wage-1.jar'"));
    assertMentions(
        host.logOf("SELECT audit" + ARGUMENTS + ".row_count FROM adult_data_set"),
        NOTE,
        "aggregate");
    host.execute("DROP FUNCTION audit");
  }
}
