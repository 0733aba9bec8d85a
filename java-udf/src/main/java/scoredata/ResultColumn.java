package scoredata;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A column of {@link Results}, or of their parts. Columns nest as in Arrow: a struct has a part for
 * each field, with the same positions; the items of all arrays lie end to end in one part; and so
 * do the keys and the values of all maps, in two.
 *
 * <p>A getter throws {@link IllegalStateException} for a column of another type.
 */
public final class ResultColumn {
  static final int HEAD = 20;

  private final Type type;
  private final Type.Kind kind;
  private final int head;
  private final ResultColumn[] parts;

  /** Null unless its positions are those of the rows. */
  private final Results rows;

  private ByteBuffer bytes;
  private int size;

  /** 0 if no value is NULL. */
  private int nulls;

  private int values;

  private ResultColumn(Type type, int head, Results rows) {
    this.type = type;
    this.head = head;
    this.rows = rows;
    kind = type.kind();
    parts = new ResultColumn[type.parts().size()];
  }

  /** Adds a column to a list, and then its parts. */
  static ResultColumn add(Type type, Results results, boolean isOfRows, List<ResultColumn> all) {
    ResultColumn column = new ResultColumn(type, HEAD * all.size(), isOfRows ? results : null);
    all.add(column);
    for (int i = 0; i < column.parts.length; i++) {
      column.parts[i] =
          add(
              type.parts().get(i).type(),
              results,
              isOfRows && type.kind() == Type.Kind.STRUCT,
              all);
    }
    return column;
  }

  void read(ByteBuffer reply) {
    if (bytes != reply) {
      bytes = reply;
    }
    size = reply.getInt(head);
    nulls = reply.getInt(head + 4);
    values = reply.getInt(head + 8);
  }

  void expire() {
    size = 0;
  }

  /** The type of its values. */
  public Type type() {
    return type;
  }

  /** The number of its values. */
  public int size() {
    return size;
  }

  /** The column of one of its type's {@link Type#parts parts}. */
  public ResultColumn part(int position) {
    return parts[position];
  }

  /** The same by name: a struct's field; {@code item}; or {@code key} or {@code value}. */
  public ResultColumn part(String name) {
    for (int i = 0; i < parts.length; i++) {
      if (type.parts().get(i).name().equals(name)) {
        return parts[i];
      }
    }
    throw new IllegalArgumentException("a " + type + " has no part '" + name + "'");
  }

  /** Whether any value is NULL, or any row has failed. */
  public boolean hasNulls() {
    return nulls != 0;
  }

  /** Whether a value is NULL. */
  public boolean isNull(int position) {
    check(position, true);
    return nulls != 0 && bytes.get(nulls + position) != 0;
  }

  /** A DOUBLE, or NaN for NULL. */
  public double getDouble(int position) {
    check(position, kind == Type.Kind.FLOAT64);
    return bytes.getDouble(values + Double.BYTES * position);
  }

  /**
   * Copies all DOUBLEs to the start of an array, with NaN for NULL. It throws if any row has
   * failed.
   */
  public void getDoubles(double[] target) {
    checkType(kind == Type.Kind.FLOAT64);
    for (int position = 0; nulls != 0 && position < size; position++) {
      check(position, true);
    }
    bytes.position(values);
    bytes.asDoubleBuffer().get(target, 0, size);
  }

  /** An INT or a BIGINT, or 0 for NULL. */
  public long getLong(int position) {
    check(position, kind == Type.Kind.INT32 || kind == Type.Kind.INT64);
    return kind == Type.Kind.INT32
        ? bytes.getInt(values + Integer.BYTES * position)
        : bytes.getLong(values + Long.BYTES * position);
  }

  /** A STRING, or null for NULL. */
  public String getString(int position) {
    byte[] text = new byte[end(position) - start(position)];
    getText(position, text);
    return isNull(position) ? null : new String(text, StandardCharsets.UTF_8);
  }

  /** Copies a STRING's UTF-8 to the start of an array, which must have room for it. */
  public void getText(int position, byte[] target) {
    check(position, kind == Type.Kind.TEXT);
    bytes.position(bytes.getInt(head + 12) + start(position));
    bytes.get(target, 0, end(position) - start(position));
  }

  /** A new array with the UTF-8 of all STRINGs. Equal labels and names share their bytes in it. */
  public byte[] texts() {
    checkType(kind == Type.Kind.TEXT);
    byte[] all = new byte[bytes.getInt(head + 16) - bytes.getInt(head + 12)];
    bytes.position(bytes.getInt(head + 12));
    bytes.get(all);
    return all;
  }

  /** Where a STRING starts in {@link #texts}, or an array or a map in the columns of its parts. */
  public int start(int position) {
    return bytes.getInt(span(position));
  }

  /** Where it ends there. For NULL, that is its start. */
  public int end(int position) {
    return bytes.getInt(span(position) + Integer.BYTES);
  }

  private int span(int position) {
    check(position, kind == Type.Kind.TEXT || kind == Type.Kind.ARRAY || kind == Type.Kind.MAP);
    return values + (kind == Type.Kind.TEXT ? 2 : 1) * Integer.BYTES * position;
  }

  /**
   * Any value as new objects, which outlast the results: null, a {@code Double}, {@code Integer},
   * {@code Long} or {@code String}, a {@code List} for an array, and a {@code Map} for a map or a
   * struct.
   */
  public Object get(int position) {
    if (isNull(position)) {
      return null;
    }
    switch (kind) {
      case FLOAT64:
        return getDouble(position);
      case INT32:
        return (int) getLong(position);
      case INT64:
        return getLong(position);
      case TEXT:
        return getString(position);
      case ARRAY:
        return IntStream.range(start(position), end(position))
            .mapToObj(parts[0]::get)
            .collect(Collectors.toList());
      default:
        return entries(position);
    }
  }

  private Map<Object, Object> entries(int position) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    if (kind == Type.Kind.STRUCT) {
      for (int i = 0; i < parts.length; i++) {
        entries.put(type.parts().get(i).name(), parts[i].get(position));
      }
    } else {
      for (int i = start(position); i < end(position); i++) {
        entries.put(parts[0].get(i), parts[1].get(i));
      }
    }
    return entries;
  }

  private void check(int position, boolean hasType) {
    checkType(hasType);
    if (position < 0 || position >= size) {
      throw new IndexOutOfBoundsException("position " + position + " of " + size);
    } else if (nulls != 0 && rows != null) {
      rows.check(position);
    }
  }

  private void checkType(boolean hasType) {
    if (!hasType) {
      throw new IllegalStateException("the column has the type " + type);
    }
  }
}
