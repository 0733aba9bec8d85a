package scoredata.spark.data;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import scoredata.Cells;
import scoredata.Type;

/** Copies Spark's values of one type into cells. */
public final class ValueWriter {
  private static final int MICROS_A_SECOND = 1_000_000;
  private static final int MOST_LONG_DIGITS = 18;

  private final Type type;

  /** For a TIMESTAMP, which is an instant, the zone in which its clock is read. */
  private final ZoneRules zone;

  /** For the items of an array, or the keys and the values of a map. */
  private final ValueWriter[] parts;

  private byte[] text = {};

  /** Makes one for a type that a model takes, in a session of this time zone. */
  public ValueWriter(DataType declared, ZoneId sessionZone) {
    DataType stored = Types.stored(declared);
    type = Types.of(stored);
    zone = (stored instanceof TimestampType ? sessionZone : ZoneOffset.UTC).getRules();
    Stream<DataType> inner = Stream.empty();
    if (stored instanceof ArrayType) {
      inner = Stream.of(((ArrayType) stored).elementType());
    } else if (stored instanceof MapType) {
      inner = Stream.of(((MapType) stored).keyType(), ((MapType) stored).valueType());
    }
    parts = inner.map(it -> new ValueWriter(it, sessionZone)).toArray(ValueWriter[]::new);
  }

  Type.Kind kind() {
    return type.kind();
  }

  /** Puts the value that lies at an ordinal of a row or an array. */
  public void write(Cells cells, int position, SpecializedGetters values, int ordinal) {
    switch (values.isNullAt(ordinal) ? Type.Kind.VOID : type.kind()) {
      case FLOAT64:
        cells.putDouble(position, values.getDouble(ordinal));
        break;
      case FLOAT32:
        cells.putFloat(position, values.getFloat(ordinal));
        break;
      case INT8:
        cells.putLong(position, values.getByte(ordinal));
        break;
      case INT16:
        cells.putLong(position, values.getShort(ordinal));
        break;
      case INT32:
        cells.putLong(position, values.getInt(ordinal));
        break;
      case INT64:
        cells.putLong(position, values.getLong(ordinal));
        break;
      case BOOLEAN:
        cells.putBoolean(position, values.getBoolean(ordinal));
        break;
      case TEXT:
      case CHAR:
        writeText(cells, position, values.getUTF8String(ordinal));
        break;
      case DECIMAL:
        writeDecimal(cells, position, values.getDecimal(ordinal, type.precision(), type.scale()));
        break;
      case DATE:
        cells.putDate(position, values.getInt(ordinal));
        break;
      case TIMESTAMP:
        writeTimestamp(cells, position, values.getLong(ordinal));
        break;
      case ARRAY:
        writeArray(cells, position, values.getArray(ordinal));
        break;
      case MAP:
        writeMap(cells, position, values.getMap(ordinal));
        break;
      default:
        cells.putNull(position);
    }
  }

  private void writeText(Cells cells, int position, UTF8String value) {
    if (value.getBaseObject() instanceof byte[]) {
      int start = (int) (value.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      cells.putText(position, (byte[]) value.getBaseObject(), start, value.numBytes());
    } else {
      text = text.length < value.numBytes() ? new byte[value.numBytes()] : text;
      value.writeToMemory(text, Platform.BYTE_ARRAY_OFFSET);
      cells.putText(position, text, 0, value.numBytes());
    }
  }

  private static void writeDecimal(Cells cells, int position, Decimal value) {
    if (value != null && value.precision() <= MOST_LONG_DIGITS) {
      cells.putDecimal(position, value.toUnscaledLong(), value.scale());
    } else {
      cells.put(position, value == null ? null : value.toJavaBigDecimal());
    }
  }

  private void writeTimestamp(Cells cells, int position, long micros) {
    long seconds = Math.floorDiv(micros, (long) MICROS_A_SECOND);
    int offset = zone.getOffset(Instant.ofEpochSecond(seconds)).getTotalSeconds();
    cells.putTimestamp(
        position, seconds + offset, (int) (micros - seconds * MICROS_A_SECOND) * 1000);
  }

  private void writeArray(Cells cells, int position, ArrayData array) {
    Cells items = cells.putArray(position, array.numElements());
    for (int i = 0; i < array.numElements(); i++) {
      parts[0].write(items, i, array, i);
    }
  }

  private void writeMap(Cells cells, int position, MapData map) {
    Cells items = cells.putMap(position, map.numElements());
    for (int i = 0; i < map.numElements(); i++) {
      parts[0].write(items, 2 * i, map.keyArray(), i);
      parts[1].write(items, 2 * i + 1, map.valueArray(), i);
    }
  }
}
