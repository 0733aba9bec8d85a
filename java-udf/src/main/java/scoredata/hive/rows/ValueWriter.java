package scoredata.hive.rows;

import java.util.Map;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import scoredata.Cells;

/** Copies Hive's objects of one type into cells. */
public interface ValueWriter {
  /** Puts a value, which may be null. */
  void write(Cells cells, int position, Object value);

  /** The writer for a type that a model takes. */
  static ValueWriter of(ObjectInspector type) {
    if (type instanceof ListObjectInspector) {
      return ofArray((ListObjectInspector) type);
    } else if (type instanceof MapObjectInspector) {
      return ofMap((MapObjectInspector) type);
    }
    return new CellWriter((PrimitiveObjectInspector) type);
  }

  /** The writer for an ARRAY of plain values. */
  static ValueWriter ofArray(ListObjectInspector type) {
    CellWriter item =
        new CellWriter((PrimitiveObjectInspector) type.getListElementObjectInspector());
    return (cells, position, value) -> {
      int length = value == null ? -1 : type.getListLength(value);
      if (length < 0) {
        cells.putNull(position);
        return;
      }
      Cells items = cells.putArray(position, length);
      for (int i = 0; i < length; i++) {
        item.write(items, i, type.getListElement(value, i));
      }
    };
  }

  /** The writer for a MAP of plain values. */
  static ValueWriter ofMap(MapObjectInspector type) {
    CellWriter key = new CellWriter((PrimitiveObjectInspector) type.getMapKeyObjectInspector());
    CellWriter item = new CellWriter((PrimitiveObjectInspector) type.getMapValueObjectInspector());
    return (cells, position, value) -> {
      Map<?, ?> entries = value == null ? null : type.getMap(value);
      if (entries == null) {
        cells.putNull(position);
        return;
      }
      Cells items = cells.putMap(position, entries.size());
      int next = 0;
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        key.write(items, next++, entry.getKey());
        item.write(items, next++, entry.getValue());
      }
    };
  }
}
