package scoredata.hive.statement;

import java.util.List;
import java.util.stream.Collectors;
import scoredata.ModelArgument;

/**
 * A call as the statement's text has it. Hosts tell a function only its arguments' types, so this
 * is what shows that columns are in another order than the model's features.
 */
public final class WrittenCall {
  private final List<Expression> arguments;

  /** The addresses that its function was created with, if that is a permanent one. */
  public final List<String> resources;

  /** Whether its function is known to take columns in any order. */
  public final boolean takesAnyOrder;

  public WrittenCall(List<Expression> arguments, List<String> resources, boolean takesAnyOrder) {
    this.arguments = arguments;
    this.resources = resources;
    this.takesAnyOrder = takesAnyOrder;
  }

  public boolean hasStar() {
    return arguments.contains(Expression.STAR);
  }

  /** Whether this is how a call with that model argument, and so many in all, would be written. */
  public boolean fits(ModelArgument argument, int count) {
    String literal = arguments.isEmpty() ? null : arguments.get(0).literal;
    ModelArgument own = literal == null ? ModelArgument.ABSENT : ModelArgument.read(literal);
    boolean isComputed =
        literal == null && arguments.size() > 1 && arguments.get(0).column.isEmpty();
    return (own.equals(argument) || isComputed) && (hasStar() || arguments.size() == count);
  }

  /** The argument at a position. Beside a star, none is known. */
  public Expression argument(int position) {
    return hasStar() ? Expression.STAR : arguments.get(position);
  }

  /** The name of each argument from a position on, or the empty string if it is no plain column. */
  public List<String> columnsFrom(int first) {
    return arguments.stream().skip(first).map(it -> it.column).collect(Collectors.toList());
  }
}
