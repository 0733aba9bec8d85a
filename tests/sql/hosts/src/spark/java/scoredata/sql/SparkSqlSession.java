package scoredata.sql;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.SparkFiles;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import scala.Tuple2;
import scala.collection.Iterable;
import scala.collection.Iterator;
import scala.collection.Map;

/** Runs SQL in one Spark application, and spells values as Hive does. */
final class SparkSqlSession implements Server.Session, Frames {
  private final SparkSession spark;

  SparkSqlSession(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public List<List<String>> run(String sql) throws SQLException {
    try {
      return rows(spark.sql(sql));
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      throw new SQLException(e.getMessage(), e);
    }
  }

  @Override
  public Server.Session sibling() {
    return new SparkSqlSession(spark.newSession());
  }

  @Override
  public Frame select(String table, String expression) {
    Dataset<Row> frame = spark.table(table).selectExpr(expression);
    return () -> rows(frame);
  }

  @Override
  public Frame call(String table, String function, String model, List<String> columns) {
    Column[] arguments =
        Stream.concat(Stream.of(functions.lit(model)), columns.stream().map(functions::col))
            .toArray(Column[]::new);
    Dataset<Row> frame = spark.table(table).select(functions.call_function(function, arguments));
    return () -> rows(frame);
  }

  @Override
  public Frame stream(String table, String expression) {
    return () ->
        Host.unchecked(
            () -> {
              StreamingQuery query =
                  spark
                      .readStream()
                      .table(table)
                      .selectExpr(expression)
                      .writeStream()
                      .format("memory")
                      .queryName("streamed")
                      .outputMode("update")
                      .start();
              query.processAllAvailable();
              query.stop();
              return rows(spark.table("streamed"));
            });
  }

  @Override
  public java.util.Map<String, Long> metrics(String sql) {
    Dataset<Row> frame = spark.sql(sql);
    frame.collectAsList();
    java.util.Map<String, Long> sums = new TreeMap<>();
    addMetrics(frame.queryExecution().executedPlan(), sums);
    return sums;
  }

  private static void addMetrics(SparkPlan plan, java.util.Map<String, Long> sums) {
    for (Iterator<String> names = plan.metrics().keysIterator();
        plan.nodeName().equals("ScoreData") && names.hasNext(); ) {
      String name = names.next();
      sums.merge(name, plan.longMetric(name).value(), Long::sum);
    }
    for (Iterator<SparkPlan> children = plan.children().iterator(); children.hasNext(); ) {
      addMetrics(children.next(), sums);
    }
  }

  @Override
  public Path copyOf(String name) {
    try (Stream<Path> files = Files.walk(Paths.get(SparkFiles.getRootDirectory()))) {
      return files.filter(it -> it.endsWith(name)).findFirst().get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<List<String>> rows(Dataset<Row> frame) {
    List<List<String>> rows = new ArrayList<>();
    frame.collectAsList().forEach(row -> rows.add(cells(row)));
    return rows;
  }

  private static List<String> cells(Row row) {
    List<String> cells = new ArrayList<>();
    for (int column = 0; column < row.size(); column++) {
      Object value = row.get(column);
      cells.add(value == null || value instanceof String ? (String) value : json(value));
    }
    return cells;
  }

  private static String json(Object value) {
    if (value instanceof String) {
      return '"' + new String(JsonStringEncoder.getInstance().quoteAsString((String) value)) + '"';
    }
    if (value instanceof Row) {
      Row struct = (Row) value;
      StringJoiner fields = new StringJoiner(",", "{", "}");
      for (String name : struct.schema().fieldNames()) {
        fields.add(json(name) + ":" + json(struct.getAs(name)));
      }
      return fields.toString();
    }
    if (value instanceof Tuple2) {
      Tuple2<?, ?> entry = (Tuple2<?, ?>) value;
      return json(entry._1()) + ":" + json(entry._2());
    }
    if (value instanceof Iterable) {
      StringJoiner items =
          value instanceof Map ? new StringJoiner(",", "{", "}") : new StringJoiner(",", "[", "]");
      for (Iterator<?> item = ((Iterable<?>) value).iterator(); item.hasNext(); ) {
        items.add(json(item.next()));
      }
      return items.toString();
    }
    return String.valueOf(value);
  }

  @Override
  public void close() {
    spark.stop();
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
  }
}
