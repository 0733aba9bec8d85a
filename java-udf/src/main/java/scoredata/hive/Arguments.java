package scoredata.hive;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Logger;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import scoredata.bridge.ModelArgument;
import scoredata.bridge.NativeCall;
import scoredata.bridge.Request;
import scoredata.bridge.ScoreDataException;
import scoredata.bridge.SqlFunction;

/**
 * The arguments of a call, bound to a model: its model arguments, then either a flat list of
 * columns or one struct of them. Every function goes through this class.
 */
final class Arguments {
  private final SqlFunction function;
  private final Request request;

  /** The position of the first argument that holds data. */
  private final int first;

  /** Null for a flat list. */
  private final StructObjectInspector struct;

  private final ObjectInspector[] columns;
  private final Planned planned;

  /**
   * Finds the model and checks the columns against it.
   *
   * @param earlier what was {@link #planned} for this call so far
   * @param inTask whether this is a Hive task
   * @throws ScoreDataException if they do not fit
   */
  Arguments(
      SqlFunction function,
      boolean template,
      ObjectInspector[] given,
      Planned earlier,
      boolean inTask) {
    List<ModelArgument> models = new ArrayList<>();
    for (int i = 0; i < function.models(); i++) {
      models.add(i < given.length ? modelArgument(given[i]) : ModelArgument.ABSENT);
    }
    first = (int) models.stream().filter(it -> it != ModelArgument.ABSENT).count();
    if (models.size() > 1 && first < models.size()) {
      throw new ScoreDataException("its first arguments must be constants that name the models");
    }
    this.function = function;
    if (given.length == first + 1 && given[first] instanceof StructObjectInspector) {
      struct = (StructObjectInspector) given[first];
      columns =
          fields().stream()
              .map(StructField::getFieldObjectInspector)
              .toArray(ObjectInspector[]::new);
    } else {
      struct = null;
      columns = Arrays.copyOfRange(given, first, given.length);
    }
    Planner planner = earlier.isEmpty() && !inTask ? Planner.current() : null;
    ModelArgument argument = models.isEmpty() ? ModelArgument.ABSENT : models.get(0);
    List<WrittenCall> written = new ArrayList<>();
    planned = earlier.copy();
    if (planner != null) {
      planner.calls().stream().filter(it -> it.fits(argument, given.length)).forEach(written::add);
      planned.client = SparkFiles.client();
    }
    ModelLocator locator = new ModelLocator(planned.copy(), inTask, planner, written);
    request = new Request(function, template, models, locator);
    try (NativeCall call = open()) {
      planned.digests = locator.found();
      if (planner != null) {
        planner.protect(
            Arrays.stream(call.usedColumns())
                .mapToObj(it -> columns[it])
                .toArray(ObjectInspector[]::new));
        if (!models.isEmpty()) {
          planner.forbidReuse();
          checkOrder(planner, written, argument, call);
        }
        findPadding(planner, written, call);
      }
    }
  }

  private void checkOrder(
      Planner planner, List<WrittenCall> written, ModelArgument argument, NativeCall call) {
    boolean isList = struct == null && columns.length > 0;
    if (!isList || argument.bindsByPosition() || function.takesAnyOrder()) {
      return;
    }
    if (columns.length > 1 && planner.hidesNames()) {
      throw new ScoreDataException(
          "a DataFrame call hides its columns' names, so their order cannot be checked. Pass them"
              + " in one struct, or add bind=position if they are in the model's order");
    }
    written.forEach(it -> it.checkOrder(call, first));
  }

  /**
   * Several written calls may be this one, so all of them must agree. A column of the type CHAR
   * counts too, since Hive may yet put a STRING in its place.
   */
  private void findPadding(Planner planner, List<WrittenCall> written, NativeCall call) {
    List<Expression> unmarked = new ArrayList<>();
    for (int column : call.usedColumns()) {
      String type = columns[column].getTypeName();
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
  }

  private Expression source(WrittenCall written, int column) {
    return struct == null
        ? written.argument(first + column)
        : written.argument(first).field(fields().get(column).getFieldName());
  }

  /** What must travel with the call. */
  Planned planned() {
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
  static UDFArgumentException refusal(String function, ScoreDataException failure) {
    String message = failure.in(function).getMessage();
    if (Spark.isPlanning()) {
      // Spark 4.3 keeps it only as the cause of an error of its own, which PySpark does not show.
      Logger.getLogger("scoredata").severe(message);
    }
    return new UDFArgumentException(message);
  }

  SqlFunction function() {
    return function;
  }

  /** For an empty input Hive 2.3 gives an aggregate one row in which even constants are NULL. */
  boolean standForNoRows(Object[] values) {
    return first > 0 && values[0] == null;
  }

  NativeCall open() {
    String[] names =
        struct == null
            ? null
            : fields().stream().map(StructField::getFieldName).toArray(String[]::new);
    String[] types =
        Arrays.stream(columns).map(ObjectInspector::getTypeName).toArray(String[]::new);
    return request.open(names, types, planned.doubtsPadding);
  }

  RowWriter writerFor(NativeCall call) {
    return new RowWriter(call, first, struct, columns, planned.paddedColumns);
  }

  private List<? extends StructField> fields() {
    return struct.getAllStructFieldRefs();
  }
}
