package scoredata;

import java.io.Serializable;
import java.util.Objects;

/**
 * A name and a type: a column of a {@link Schema}, or a part of a {@link Type}. It is immutable.
 */
public final class Field implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final Type type;

  private Field(String name, Type type) {
    this.name = Objects.requireNonNull(name);
    this.type = Objects.requireNonNull(type);
  }

  /** The field of this name and type. */
  public static Field of(String name, Type type) {
    return new Field(name, type);
  }

  /** Its name. */
  public String name() {
    return name;
  }

  /** Its type. */
  public Type type() {
    return type;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Field
        && name.equals(((Field) other).name)
        && type.equals(((Field) other).type);
  }

  @Override
  public int hashCode() {
    return 31 * name.hashCode() + type.hashCode();
  }

  @Override
  public String toString() {
    return name + ":" + type;
  }
}
