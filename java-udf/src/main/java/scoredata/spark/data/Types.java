package scoredata.spark.data;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import scoredata.Type;

/** Spark's types as the library's, and the reverse. */
public final class Types {
  /** The metadata in which Spark keeps the declared type of a CHAR or a VARCHAR. */
  private static final String DECLARED = "__CHAR_VARCHAR_TYPE_STRING";

  /** By the names that all releases give them. */
  private static final Map<String, Type> PLAIN = new HashMap<>();

  static {
    Stream.of(
            Type.VOID,
            Type.BOOLEAN,
            Type.INT8,
            Type.INT16,
            Type.INT32,
            Type.INT64,
            Type.FLOAT32,
            Type.FLOAT64,
            Type.DATE,
            Type.TIMESTAMP)
        .forEach(it -> PLAIN.put(it.toString(), it));
    PLAIN.put("timestamp_ntz", Type.TIMESTAMP);
  }

  private Types() {}

  /** The type in which the values of a user-defined one are stored. Any other is its own. */
  public static DataType stored(DataType type) {
    return type instanceof UserDefinedType ? ((UserDefinedType<?>) type).sqlType() : type;
  }

  /** The type of a column. */
  public static Type of(DataType declared) {
    DataType type = stored(declared);
    if (type instanceof StringType) {
      return type.catalogString().startsWith("char(") ? Type.CHAR : Type.TEXT;
    } else if (type instanceof DecimalType) {
      return Type.decimal(((DecimalType) type).precision(), ((DecimalType) type).scale());
    } else if (type instanceof ArrayType) {
      return Type.arrayOf(of(((ArrayType) type).elementType()));
    } else if (type instanceof MapType) {
      return Type.mapOf(of(((MapType) type).keyType()), of(((MapType) type).valueType()));
    }
    return PLAIN.getOrDefault(type.catalogString(), Type.other(declared.simpleString()));
  }

  /** The same for a column with metadata, which is all that tells a CHAR from a STRING. */
  public static Type of(DataType type, Metadata metadata) {
    return type instanceof StringType && declared(metadata).startsWith("char(")
        ? Type.CHAR
        : of(type);
  }

  /** Whether a column is a CHAR, or has one among its parts. */
  public static boolean holdsChar(DataType type, Metadata metadata) {
    return (declared(metadata) + " " + type.catalogString()).matches("(?s).*\\bchar\\(.*");
  }

  private static String declared(Metadata metadata) {
    return metadata.contains(DECLARED) ? metadata.getString(DECLARED) : "";
  }

  /** The type of a result. */
  public static DataType toSpark(Type type) {
    List<DataType> parts =
        type.parts().stream().map(it -> toSpark(it.type())).collect(Collectors.toList());
    switch (type.kind()) {
      case FLOAT64:
        return DataTypes.DoubleType;
      case INT32:
        return DataTypes.IntegerType;
      case INT64:
        return DataTypes.LongType;
      case TEXT:
        return DataTypes.StringType;
      case ARRAY:
        return DataTypes.createArrayType(parts.get(0));
      case MAP:
        return DataTypes.createMapType(parts.get(0), parts.get(1));
      default:
        StructType struct = new StructType();
        for (int i = 0; i < parts.size(); i++) {
          struct = struct.add(type.parts().get(i).name(), parts.get(i));
        }
        return struct;
    }
  }
}
