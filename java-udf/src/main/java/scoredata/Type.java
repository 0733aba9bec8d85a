package scoredata;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** The type of a column or of a result. It is immutable, and prints in SQL's notation. */
public final class Type implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The families of types. */
  public enum Kind {
    /** That of a column that is always NULL. */
    VOID,
    /** None is declared, so each value has its own. */
    ANY,
    /** True or false. */
    BOOLEAN,
    /** TINYINT. */
    INT8,
    /** SMALLINT. */
    INT16,
    /** INT. */
    INT32,
    /** BIGINT. */
    INT64,
    /** FLOAT. */
    FLOAT32,
    /** DOUBLE. */
    FLOAT64,
    /** A decimal number. */
    DECIMAL,
    /** A string, whose trailing spaces count. */
    TEXT,
    /** A string whose trailing spaces are the padding of a CHAR. */
    CHAR,
    /** A date. */
    DATE,
    /** A date with a clock reading, and no time zone. */
    TIMESTAMP,
    /** An array. */
    ARRAY,
    /** A map. */
    MAP,
    /** Named fields. */
    STRUCT,
    /** One that no model takes. A spare column may have it. */
    OTHER
  }

  /** The type of the kind {@link Kind#VOID}. */
  public static final Type VOID = new Type(Kind.VOID, "void");

  /** The type of the kind {@link Kind#ANY}. */
  public static final Type ANY = new Type(Kind.ANY, "any");

  /** The type of the kind {@link Kind#BOOLEAN}. */
  public static final Type BOOLEAN = new Type(Kind.BOOLEAN, "boolean");

  /** The type of the kind {@link Kind#INT8}. */
  public static final Type INT8 = new Type(Kind.INT8, "tinyint");

  /** The type of the kind {@link Kind#INT16}. */
  public static final Type INT16 = new Type(Kind.INT16, "smallint");

  /** The type of the kind {@link Kind#INT32}. */
  public static final Type INT32 = new Type(Kind.INT32, "int");

  /** The type of the kind {@link Kind#INT64}. */
  public static final Type INT64 = new Type(Kind.INT64, "bigint");

  /** The type of the kind {@link Kind#FLOAT32}. */
  public static final Type FLOAT32 = new Type(Kind.FLOAT32, "float");

  /** The type of the kind {@link Kind#FLOAT64}. */
  public static final Type FLOAT64 = new Type(Kind.FLOAT64, "double");

  /** The type of the kind {@link Kind#TEXT}. */
  public static final Type TEXT = new Type(Kind.TEXT, "string");

  /** The type of the kind {@link Kind#CHAR}. */
  public static final Type CHAR = new Type(Kind.CHAR, "char");

  /** The type of the kind {@link Kind#DATE}. */
  public static final Type DATE = new Type(Kind.DATE, "date");

  /** The type of the kind {@link Kind#TIMESTAMP}. */
  public static final Type TIMESTAMP = new Type(Kind.TIMESTAMP, "timestamp");

  private final Kind kind;
  private final String word;
  private final Field[] parts;
  private final int precision;
  private final int scale;

  private Type(Kind kind, String word, Field... parts) {
    this(kind, word, parts, 0, 0);
  }

  private Type(Kind kind, String word, Field[] parts, int precision, int scale) {
    this.kind = kind;
    this.word = word;
    this.parts = parts;
    this.precision = precision;
    this.scale = scale;
  }

  /** A DECIMAL of so many digits, of which {@code scale} follow the point. */
  public static Type decimal(int precision, int scale) {
    if (precision < 1 || precision > Byte.MAX_VALUE || scale != (byte) scale) {
      throw new IllegalArgumentException("no DECIMAL(" + precision + "," + scale + ") exists");
    }
    return new Type(
        Kind.DECIMAL, "decimal(" + precision + "," + scale + ")", new Field[0], precision, scale);
  }

  /** An array. As the only column of a call, it holds the features by position. */
  public static Type arrayOf(Type item) {
    return new Type(Kind.ARRAY, "array", Field.of("item", item));
  }

  /** A map. As the only column of a call, one with TEXT keys holds the features by name. */
  public static Type mapOf(Type key, Type value) {
    return new Type(Kind.MAP, "map", Field.of("key", key), Field.of("value", value));
  }

  /** A struct. */
  public static Type structOf(List<Field> fields) {
    return new Type(Kind.STRUCT, "struct", fields.toArray(new Field[0]));
  }

  /** A type that no model takes, under the name that messages should give it. */
  public static Type other(String name) {
    return new Type(Kind.OTHER, Objects.requireNonNull(name));
  }

  /** Its family. */
  public Kind kind() {
    return kind;
  }

  /** A struct's fields, an array's item, or a map's key and value. Other types have none. */
  public List<Field> parts() {
    return Collections.unmodifiableList(Arrays.asList(parts));
  }

  /** The digits of a DECIMAL, and otherwise 0. */
  public int precision() {
    return precision;
  }

  /** The digits after the point of a DECIMAL, and otherwise 0. */
  public int scale() {
    return scale;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Type
        && kind == ((Type) other).kind
        && word.equals(((Type) other).word)
        && Arrays.equals(parts, ((Type) other).parts);
  }

  @Override
  public int hashCode() {
    return 31 * word.hashCode() + Arrays.hashCode(parts);
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(",", word + "<", ">").setEmptyValue(word);
    for (Field part : parts) {
      text.add(kind == Kind.STRUCT ? part.toString() : part.type().toString());
    }
    return text.toString();
  }
}
