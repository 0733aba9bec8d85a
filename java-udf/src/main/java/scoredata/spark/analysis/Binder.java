package scoredata.spark.analysis;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.UnwrapUDT;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import scala.Option;
import scoredata.Field;
import scoredata.Function;
import scoredata.ModelArgument;
import scoredata.ModelFiles;
import scoredata.Plan;
import scoredata.Schema;
import scoredata.ScoreDataException;
import scoredata.spark.compat.Failures;
import scoredata.spark.compat.Session;
import scoredata.spark.compat.Trees;
import scoredata.spark.data.Types;
import scoredata.spark.expressions.Call;
import scoredata.spark.expressions.ScoreAggregate;
import scoredata.spark.expressions.ScoreCall;

/** Plans a call from its resolved arguments: its models, then a list of columns or one struct. */
public final class Binder {
  private final Function function;
  private final Session session = new Session();
  private final DriverFiles files = new DriverFiles(session);
  private final List<ModelArgument> models = new ArrayList<>();
  private final List<Expression> data;

  private Binder(Function function, List<Expression> arguments) {
    this.function = function;
    for (int i = 0; i < function.models(); i++) {
      models.add(i < arguments.size() ? model(arguments.get(i)) : ModelArgument.ABSENT);
    }
    int first = (int) models.stream().filter(it -> it != ModelArgument.ABSENT).count();
    if (models.size() > 1 && first < models.size()) {
      throw new ScoreDataException("its first arguments must be constants that name the models");
    }
    // Only the whole plan shows where a STRING comes from, so SettleCalls decides this anew.
    models.replaceAll(it -> it.with(it.options().withDoubtfulPadding(true)));
    data = arguments.subList(first, arguments.size());
  }

  /** The expression for a call, whose children are only the columns that its models read. */
  public static Expression bind(Function function, List<Expression> arguments) {
    try {
      return new Binder(function, arguments).bind();
    } catch (ScoreDataException e) {
      throw Failures.refuse(e.in(function.sqlName()).getMessage());
    }
  }

  private static ModelArgument model(Expression argument) {
    boolean isConstant =
        argument.dataType() instanceof StringType
            && argument.foldable()
            && !Trees.exists(argument, it -> it instanceof RuntimeReplaceable);
    Object text = isConstant ? argument.eval(null) : null;
    return text == null ? ModelArgument.ABSENT : DriverFiles.argument(text.toString());
  }

  private Expression bind() {
    Optional<List<Expression>> written = session.writtenArguments();
    boolean isStar =
        written.isPresent() && written.get().stream().anyMatch(it -> it instanceof Star);
    boolean isStruct =
        data.size() == 1 && Types.stored(data.get(0).dataType()) instanceof StructType;
    if (isStruct && !(isStar && data.get(0) instanceof Attribute)) {
      return bindStruct(data.get(0));
    } else if (models.isEmpty()
        || data.isEmpty()
        || models.stream().anyMatch(it -> it.options().bindsByPosition())) {
      return bindList(false);
    } else if (isStar) {
      return bindByName();
    } else if (written.isPresent()
        || data.size() < 2
        || data.stream().map(Binder::nameOf).anyMatch(String::isEmpty)) {
      return bindList(false);
    }
    // A program's star arrives as plain columns, just as its list does.
    try {
      return bindByName();
    } catch (ScoreDataException absentName) {
      if (models.get(0).columns(files).size() != data.size()) {
        throw absentName;
      }
      return bindList(true);
    }
  }

  private Expression bindList(boolean mayBeStar) {
    Plan plan =
        plan(
            Schema.byPosition(
                data.stream().map(it -> Types.of(it.dataType())).collect(Collectors.toList())));
    if (!function.takesAnyOrder()
        && models.stream().noneMatch(it -> it.options().bindsByPosition())) {
      plan.checkOrder(data.stream().map(Binder::nameOf).collect(Collectors.toList()), files);
    }
    return expression(plan, data::get, mayBeStar);
  }

  private Expression bindByName() {
    List<Field> columns =
        data.stream()
            .map(it -> Field.of(nameOf(it), Types.of(it.dataType())))
            .collect(Collectors.toList());
    return expression(plan(Schema.of(columns)), data::get, false);
  }

  /** The value of each field of a struct. */
  static List<Expression> fieldsOf(Expression given) {
    Expression struct = given instanceof Alias ? ((Alias) given).child() : given;
    StructField[] fields = ((StructType) Types.stored(struct.dataType())).fields();
    List<Expression> values = new ArrayList<>();
    if (struct instanceof CreateNamedStruct) {
      values.addAll(Trees.listOf(struct, "valExprs"));
    } else if (struct.deterministic()) {
      Expression plain =
          struct.dataType() instanceof UserDefinedType ? new UnwrapUDT(struct) : struct;
      IntStream.range(0, fields.length)
          .forEach(it -> values.add(new GetStructField(plain, it, Option.empty())));
    } else {
      throw new ScoreDataException(
          "its struct is not deterministic; select it in a subquery first");
    }
    return values;
  }

  private Expression bindStruct(Expression struct) {
    StructField[] fields = ((StructType) Types.stored(struct.dataType())).fields();
    List<Expression> values = fieldsOf(struct);
    List<Field> columns = new ArrayList<>();
    for (int i = 0; i < fields.length; i++) {
      columns.add(Field.of(fields[i].name(), Types.of(fields[i].dataType())));
    }
    return expression(plan(Schema.of(columns)), values::get, false);
  }

  private Plan plan(Schema schema) {
    return Plan.of(function, models, schema, files);
  }

  private Expression expression(Plan plan, IntFunction<Expression> column, boolean mayBeStar) {
    return expression(plan, files, session, column, mayBeStar);
  }

  /** The expression that runs a plan on those of a call's columns that it reads. */
  static Expression expression(
      Plan plan,
      ModelFiles files,
      Session session,
      IntFunction<Expression> column,
      boolean mayBeStar) {
    ZoneId zone = DateTimeUtils.getZoneId(SQLConf.get().sessionLocalTimeZone());
    Call call = Call.ship(plan, files, session.context(), zone, mayBeStar);
    List<Expression> used =
        Arrays.stream(plan.usedColumns()).mapToObj(column).collect(Collectors.toList());
    return plan.function().isAggregate()
        ? new ScoreAggregate(call, Trees.seq(used), 0, 0)
        : new ScoreCall(call, Trees.seq(used));
  }

  /** The name of a column or a field, or the empty string. */
  private static String nameOf(Expression argument) {
    // Within HAVING and ORDER BY, Spark wraps a column until it knows which one is meant.
    boolean isWrapped = argument.nodeName().equals("TempResolvedColumn");
    Expression column = isWrapped ? Trees.children(argument).get(0) : argument;
    if (column instanceof GetStructField) {
      return ((GetStructField) column).extractFieldName();
    }
    return column instanceof NamedExpression ? ((NamedExpression) column).name() : "";
  }
}
