package scoredata.hive.planning;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import scoredata.Field;
import scoredata.Function;
import scoredata.ModelArgument;
import scoredata.ModelFiles;
import scoredata.Plan;
import scoredata.Schema;
import scoredata.ScoreDataException;
import scoredata.Scorer;
import scoredata.Type;
import scoredata.hive.compat.Spark;
import scoredata.hive.compat.SparkPlanner;
import scoredata.hive.statement.Expression;
import scoredata.hive.statement.Planner;
import scoredata.hive.statement.WrittenCall;
import scoredata.host.PlannedCall;
import scoredata.host.Sources;
import scoredata.spark.compat.SparkFiles;

/**
 * The arguments of a call, bound to a model: its model arguments, then either a flat list of
 * columns or one struct of them. Every function goes through this class.
 */
public final class Arguments implements PlannedCall {
  /** The position of the first argument that holds data. */
  public final int first;

  /** Null for a flat list. */
  public final StructObjectInspector struct;

  /** The list's arguments, or the struct's fields. */
  public final List<ObjectInspector> columns;

  private final Function function;
  private final List<ModelArgument> models = new ArrayList<>();
  private final ModelFiles files;
  private final Planned planned;
  private Plan plan;

  /**
   * Finds the model and checks the columns against it.
   *
   * @param earlier what was {@link #planned} for this call so far
   * @param inTask whether this is a Hive task
   * @throws ScoreDataException if they do not fit
   */
  public Arguments(
      Function function,
      boolean template,
      ObjectInspector[] given,
      Planned earlier,
      boolean inTask) {
    this.function = function;
    for (int i = 0; i < function.models(); i++) {
      models.add(i < given.length ? modelArgument(given[i]) : ModelArgument.ABSENT);
    }
    first = (int) models.stream().filter(it -> it != ModelArgument.ABSENT).count();
    if (models.size() > 1 && first < models.size()) {
      throw new ScoreDataException("its first arguments must be constants that name the models");
    }
    if (given.length == first + 1 && given[first] instanceof StructObjectInspector) {
      struct = (StructObjectInspector) given[first];
      columns =
          fields().stream().map(StructField::getFieldObjectInspector).collect(Collectors.toList());
    } else {
      struct = null;
      columns = Arrays.asList(Arrays.copyOfRange(given, first, given.length));
    }
    Planner planner =
        !earlier.isEmpty() || inTask
            ? null
            : Spark.isHost() ? SparkPlanner.current() : HivePlanner.current();
    ModelArgument argument = models.isEmpty() ? ModelArgument.ABSENT : models.get(0);
    List<WrittenCall> written = new ArrayList<>();
    planned = earlier.copy();
    if (planner != null) {
      planner.calls().stream().filter(it -> it.fits(argument, given.length)).forEach(written::add);
      planned.client = Spark.isHost() ? SparkFiles.client() : "";
      planned.statement = Spark.isHost() ? "" : HivePlanner.statementId();
    }
    if (template) {
      models.replaceAll(it -> it.with(it.options().withH2oTemplateDefaults()));
    }
    Sources sources =
        planner != null
            ? planner.sources()
            : isOfAnotherStatement() ? new HiveSources(written) : null;
    files = AddedFiles.locator(planned, inTask, sources, written);
    planned.digests = new HashMap<>(plan().digests());
    if (planner != null) {
      planner.protect(
          Arrays.stream(plan.usedColumns()).mapToObj(columns::get).toArray(ObjectInspector[]::new));
      if (!models.isEmpty()) {
        planner.forbidReuse(plan);
        checkOrder(planner, written, argument);
      }
      findPadding(planner, written);
      if (!columns.isEmpty()) {
        planner.askForBatches(function);
      }
    }
  }

  /** A macro keeps the call that was planned when it was created, which may be long ago. */
  private boolean isOfAnotherStatement() {
    String present = planned.statement.isEmpty() ? "" : HivePlanner.statementId();
    return !present.isEmpty() && !present.equals(planned.statement);
  }

  @Override
  public ModelFiles files() {
    return files;
  }

  @Override
  public synchronized Plan plan() {
    if (plan == null) {
      List<Type> types = columns.stream().map(Types::of).collect(Collectors.toList());
      planned.paddedColumns.stream()
          .filter(it -> it < types.size() && types.get(it).equals(Type.TEXT))
          .forEach(it -> types.set(it, Type.CHAR));
      List<Field> named = new ArrayList<>();
      for (int i = 0; struct != null && i < types.size(); i++) {
        named.add(Field.of(fields().get(i).getFieldName(), types.get(i)));
      }
      models.replaceAll(it -> it.with(it.options().withDoubtfulPadding(planned.doubtsPadding)));
      plan =
          Plan.of(
              function,
              models,
              struct == null ? Schema.byPosition(types) : Schema.of(named),
              files);
    }
    return plan;
  }

  private void checkOrder(Planner planner, List<WrittenCall> written, ModelArgument argument) {
    boolean isList = struct == null && !columns.isEmpty();
    if (!isList || argument.options().bindsByPosition() || function.takesAnyOrder()) {
      return;
    }
    if (columns.size() > 1 && planner.hidesNames()) {
      throw new ScoreDataException(
          "a DataFrame call hides its columns' names, so their order cannot be checked. Pass them"
              + " in one struct, or add bind=position if they are in the model's order");
    }
    for (WrittenCall call : written) {
      if (!call.takesAnyOrder && call.hasStar()) {
        throw new ScoreDataException(
            "a star would bind by position here. To bind by name, pass "
                + (Spark.isHost()
                    ? "struct(*)"
                    : "named_struct('name', column, ...), or, outside a view, first run 'SET"
                        + " hive.semantic.analyzer.hook=scoredata.hive.BindByName'")
                + "; or add bind=position if the columns are in the model's order");
      } else if (!call.takesAnyOrder) {
        plan.checkOrder(call.columnsFrom(first), files);
      }
    }
  }

  /**
   * Several written calls may be this one, so all of them must agree. A column of the type CHAR
   * counts too, since Hive may yet put a STRING in its place.
   */
  private void findPadding(Planner planner, List<WrittenCall> written) {
    List<Expression> unmarked = new ArrayList<>();
    for (int column : plan.usedColumns()) {
      String type = columns.get(column).getTypeName();
      List<Expression> sources = new ArrayList<>();
      written.forEach(it -> sources.add(source(it, column)));
      if (sources.isEmpty()) {
        sources.add(Expression.STAR);
      }
      if (type.matches("string|char.*")
          && !written.isEmpty()
          && sources.stream().allMatch(planner.columns()::isPadded)) {
        planned.paddedColumns.add(column);
      } else if (type.matches(".*(string|char).*")) {
        unmarked.addAll(sources);
      }
    }
    planned.doubtsPadding = planner.mayPad(unmarked);
    // It is made again with these, should a row come to this very object.
    plan = null;
  }

  private Expression source(WrittenCall written, int column) {
    return struct == null
        ? written.argument(first + column)
        : written.argument(first).field(fields().get(column).getFieldName());
  }

  /** What must travel with the call. */
  public Planned planned() {
    return planned;
  }

  private static ModelArgument modelArgument(ObjectInspector inspector) {
    if (inspector instanceof ConstantObjectInspector && isText(inspector.getTypeName())) {
      Object constant = ((ConstantObjectInspector) inspector).getWritableConstantValue();
      if (constant != null) {
        return ModelArgument.read(constant.toString());
      }
    }
    return ModelArgument.ABSENT;
  }

  private static boolean isText(String type) {
    return type.equals("string") || type.startsWith("varchar");
  }

  /** The exception that makes a host refuse the query while it plans. */
  public static UDFArgumentException refusal(Function function, ScoreDataException failure) {
    String message = failure.in(function.sqlName()).getMessage();
    if (Spark.isPlanning()) {
      // Spark 4.3 keeps it only as the cause of an error of its own, which PySpark does not show.
      Logger.getLogger("scoredata").severe(message);
    }
    return new UDFArgumentException(message);
  }

  /** For an empty input Hive 2.3 gives an aggregate one row in which even constants are NULL. */
  public boolean standForNoRows(Object[] values) {
    return first > 0 && values[0] == null;
  }

  /** Opens a scorer, whose columns are {@link #columns}. */
  public Scorer open() {
    return plan().open(files);
  }

  private List<? extends StructField> fields() {
    return struct.getAllStructFieldRefs();
  }
}
