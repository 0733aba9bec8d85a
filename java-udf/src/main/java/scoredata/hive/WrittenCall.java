package scoredata.hive;

import java.util.List;
import scoredata.bridge.ModelArgument;
import scoredata.bridge.NativeCall;
import scoredata.bridge.ScoreDataException;

/**
 * A call as the statement's text has it. Hosts tell a function only its arguments' types, so this
 * is what shows that columns are in another order than the model's features.
 */
final class WrittenCall {
  private final List<Expression> arguments;

  /** The addresses that its function was created with, if that is a permanent one. */
  final List<String> resources;

  /** Whether its function is known to take columns in any order. */
  private final boolean takesAnyOrder;

  WrittenCall(List<Expression> arguments, List<String> resources, boolean takesAnyOrder) {
    this.arguments = arguments;
    this.resources = resources;
    this.takesAnyOrder = takesAnyOrder;
  }

  boolean hasStar() {
    return arguments.contains(Expression.STAR);
  }

  /** Whether this is how a call with that model argument, and so many in all, would be written. */
  boolean fits(ModelArgument argument, int count) {
    String literal = arguments.isEmpty() ? null : arguments.get(0).literal;
    ModelArgument own = literal == null ? ModelArgument.ABSENT : ModelArgument.read(literal);
    boolean isComputed =
        literal == null && arguments.size() > 1 && arguments.get(0).column.isEmpty();
    return (own.text().equals(argument.text()) || isComputed)
        && (hasStar() || arguments.size() == count);
  }

  /** The argument at a position. Beside a star, none is known. */
  Expression argument(int position) {
    return hasStar() ? Expression.STAR : arguments.get(position);
  }

  /** Refuses a star, and a column in another feature's place. Data starts at {@code first}. */
  void checkOrder(NativeCall call, int first) {
    if (takesAnyOrder) {
      return;
    }
    if (hasStar()) {
      throw new ScoreDataException(
          "a star would bind by position here. To bind by name, pass "
              + (Spark.isHost()
                  ? "struct(*)"
                  : "named_struct('name', column, ...), or, outside a view, first run 'SET"
                      + " hive.semantic.analyzer.hook=scoredata.hive.BindByName'")
              + "; or add bind=position if the columns are in the model's order");
    }
    call.checkOrder(arguments.stream().skip(first).map(it -> it.column).toArray(String[]::new));
  }
}
