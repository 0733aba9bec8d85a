package scoredata.hive.planning;

import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import scoredata.Type;

/** Hive's types as the library's. */
final class Types {
  private Types() {}

  /** Goes by inspectors, since the methods of Hive's type classes differ between releases. */
  static Type of(ObjectInspector type) {
    if (type instanceof PrimitiveObjectInspector) {
      return ofPrimitive((PrimitiveObjectInspector) type);
    } else if (type instanceof ListObjectInspector) {
      return Type.arrayOf(of(((ListObjectInspector) type).getListElementObjectInspector()));
    } else if (type instanceof MapObjectInspector) {
      MapObjectInspector map = (MapObjectInspector) type;
      return Type.mapOf(of(map.getMapKeyObjectInspector()), of(map.getMapValueObjectInspector()));
    }
    return Type.other(type.getTypeName());
  }

  private static Type ofPrimitive(PrimitiveObjectInspector type) {
    switch (type.getPrimitiveCategory()) {
      case VOID:
        return Type.VOID;
      case BOOLEAN:
        return Type.BOOLEAN;
      case BYTE:
        return Type.INT8;
      case SHORT:
        return Type.INT16;
      case INT:
        return Type.INT32;
      case LONG:
        return Type.INT64;
      case FLOAT:
        return Type.FLOAT32;
      case DOUBLE:
        return Type.FLOAT64;
      case DECIMAL:
        DecimalTypeInfo digits = (DecimalTypeInfo) type.getTypeInfo();
        return Type.decimal(digits.precision(), digits.scale());
      case STRING:
      case VARCHAR:
      case CHAR:
        return Type.TEXT;
      case DATE:
        return Type.DATE;
      case TIMESTAMP:
        return Type.TIMESTAMP;
      default:
        return Type.other(type.getTypeName());
    }
  }
}
