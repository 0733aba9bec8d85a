package scoredata.spark.expressions;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.TaskCompletionListener;
import scoredata.Field;
import scoredata.Function;
import scoredata.ModelArgument;
import scoredata.ModelFile;
import scoredata.ModelFiles;
import scoredata.Plan;
import scoredata.Schema;
import scoredata.ScoreDataException;
import scoredata.Scorer;
import scoredata.Type;
import scoredata.spark.data.ValueWriter;

/**
 * All that a task needs to run a function: its plan, the very files that were planned, and the
 * session's time zone. It is immutable. The children of its expression are the plan's used columns.
 */
public final class Call implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Plan plan;
  private final HashMap<String, ShippedFile> files;

  /** The name that messages give each file. */
  private final HashMap<String, String> titles;

  private final ZoneId zone;
  private final boolean mayBeStar;

  private Call(
      Plan plan,
      HashMap<String, ShippedFile> files,
      HashMap<String, String> titles,
      ZoneId zone,
      boolean mayBeStar) {
    this.plan = plan;
    this.files = files;
    this.titles = titles;
    this.zone = zone;
    this.mayBeStar = mayBeStar;
  }

  /**
   * Broadcasts a plan's files.
   *
   * @param mayBeStar whether its columns bind by position, and no text shows how they were written
   */
  public static Call ship(
      Plan plan, ModelFiles found, SparkContext context, ZoneId zone, boolean mayBeStar) {
    Call call = new Call(plan, new HashMap<>(), new HashMap<>(), zone, mayBeStar);
    for (String name : plan.digests().keySet()) {
      call.files.put(name, ShippedFile.of(found.find(name), context));
      call.titles.put(name, found.find(name).name());
    }
    return call;
  }

  /**
   * The same call, once it is known which of its columns are CHARs.
   *
   * @param types one for each used column
   * @param isDoubtful whether another may hold the padding of one too
   */
  public Call settled(List<Type> types, boolean isDoubtful) {
    List<ModelArgument> models = new ArrayList<>(plan.models());
    models.replaceAll(it -> it.with(it.options().withDoubtfulPadding(isDoubtful)));
    List<Field> columns = new ArrayList<>(plan.schema().columns());
    int[] used = plan.usedColumns();
    for (int i = 0; i < used.length; i++) {
      columns.set(used[i], Field.of(columns.get(used[i]).name(), types.get(i)));
    }
    Schema schema =
        plan.schema().hasNames()
            ? Schema.of(columns)
            : Schema.byPosition(columns.stream().map(Field::type).collect(Collectors.toList()));
    if (models.equals(plan.models()) && schema.equals(plan.schema())) {
      return this;
    }
    return new Call(
        Plan.of(function(), models, schema, this::find), files, titles, zone, mayBeStar);
  }

  private ModelFile find(String name) {
    return files.get(name).named(titles.get(name));
  }

  /** Opens a scorer, which is closed with the task if this thread runs one. */
  public Scorer open() {
    try {
      Scorer scorer = plan.open(this::find);
      atTaskEnd(scorer::close);
      return scorer;
    } catch (ScoreDataException e) {
      throw e.in(function().sqlName());
    }
  }

  static void atTaskEnd(Runnable action) {
    if (TaskContext.get() != null) {
      TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> action.run());
    }
  }

  /** The function. */
  public Function function() {
    return plan.function();
  }

  /** Whether its columns bind by position, and no text shows how they were written. */
  public boolean mayBeStar() {
    return mayBeStar;
  }

  /** The writer for one of its expression's children. */
  public ValueWriter writerFor(Expression child) {
    return new ValueWriter(child.dataType(), zone);
  }

  /** The call as SQL, with its children spelled so. */
  String spell(Stream<String> children) {
    Stream<String> models =
        plan.models().stream().map(ModelArgument::toString).filter(it -> !it.isEmpty());
    return Stream.concat(
            models.map(it -> new Literal(UTF8String.fromString(it), DataTypes.StringType).sql()),
            children)
        .collect(Collectors.joining(", ", function().sqlName() + "(", ")"));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Call
        && plan.equals(((Call) other).plan)
        && zone.equals(((Call) other).zone);
  }

  @Override
  public int hashCode() {
    return plan.hashCode();
  }

  @Override
  public String toString() {
    return spell(Stream.empty());
  }
}
