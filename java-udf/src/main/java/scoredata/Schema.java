package scoredata;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** The columns that a call is given. It is immutable. */
public final class Schema implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Type columns;
  private final boolean hasNames;

  private Schema(List<Field> columns, boolean hasNames) {
    this.columns = Type.structOf(columns);
    this.hasNames = hasNames;
  }

  /** A column, for {@link #of(Field...)}. */
  public static Field field(String name, Type type) {
    return Field.of(name, type);
  }

  /**
   * Columns that bind by name. Their order and spare ones do not matter, letter case is ignored,
   * and a space matches an underscore.
   */
  public static Schema of(Field... columns) {
    return of(Arrays.asList(columns));
  }

  /** The same as {@link #of(Field...)}. */
  public static Schema of(List<Field> columns) {
    return new Schema(columns, true);
  }

  /** Columns in the model's order, or a single array or map that holds all features. */
  public static Schema byPosition(Type... types) {
    return byPosition(Arrays.asList(types));
  }

  /** The same as {@link #byPosition(Type...)}. */
  public static Schema byPosition(List<Type> types) {
    return new Schema(
        types.stream().map(it -> Field.of("", it)).collect(Collectors.toList()), false);
  }

  /** The columns. Without {@link #hasNames}, each name is empty. */
  public List<Field> columns() {
    return columns.parts();
  }

  /** Whether the columns have names. */
  public boolean hasNames() {
    return hasNames;
  }

  byte[] encoded() {
    return TypeCodec.write(columns);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Schema
        && hasNames == ((Schema) other).hasNames
        && columns.equals(((Schema) other).columns);
  }

  @Override
  public int hashCode() {
    return columns.hashCode();
  }

  @Override
  public String toString() {
    return columns().stream()
        .map(it -> hasNames ? it.toString() : it.type().toString())
        .collect(Collectors.joining(", ", "(", ")"));
  }
}
