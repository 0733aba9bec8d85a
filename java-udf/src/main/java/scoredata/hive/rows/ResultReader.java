package scoredata.hive.rows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import scoredata.ResultColumn;
import scoredata.Type;

/**
 * Turns results into Hive's objects, which it reuses from row to row. Structs are lists, because
 * Hive's vector adaptor takes nothing else.
 */
public abstract class ResultReader {
  private ResultReader() {}

  /** What tells Hive the type of a function's results. */
  public static ObjectInspector inspectorOf(Type type) {
    return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(
        TypeInfoUtils.getTypeInfoFromTypeString(type.toString()));
  }

  /** A new reader for a type. */
  public static ResultReader of(Type type) {
    switch (type.kind()) {
      case FLOAT64:
        return new DoubleReader();
      case INT32:
        return new IntReader();
      case INT64:
        return new LongReader();
      case TEXT:
        return new TextReader();
      case STRUCT:
        return new StructReader(type);
      case ARRAY:
        return new ListReader();
      case MAP:
        return new MapReader();
      default:
        throw new IllegalArgumentException("no result has the type " + type);
    }
  }

  /** Reads a value, which holds until the next call. It throws for a row that has failed. */
  public final Object read(ResultColumn column, int position) {
    return column.hasNulls() && column.isNull(position) ? null : readPresent(column, position);
  }

  abstract Object readPresent(ResultColumn column, int position);

  private static final class DoubleReader extends ResultReader {
    private final DoubleWritable value = new DoubleWritable();

    @Override
    Object readPresent(ResultColumn column, int position) {
      value.set(column.getDouble(position));
      return value;
    }
  }

  private static final class IntReader extends ResultReader {
    private final IntWritable value = new IntWritable();

    @Override
    Object readPresent(ResultColumn column, int position) {
      value.set((int) column.getLong(position));
      return value;
    }
  }

  private static final class LongReader extends ResultReader {
    private final LongWritable value = new LongWritable();

    @Override
    Object readPresent(ResultColumn column, int position) {
      value.set(column.getLong(position));
      return value;
    }
  }

  private static final class TextReader extends ResultReader {
    private final Text value = new Text();
    private byte[] bytes = new byte[0];

    @Override
    Object readPresent(ResultColumn column, int position) {
      int length = column.end(position) - column.start(position);
      if (length > bytes.length) {
        bytes = new byte[length];
      }
      column.getText(position, bytes);
      value.set(bytes, 0, length);
      return value;
    }
  }

  private static final class StructReader extends ResultReader {
    private final ResultReader[] fields;
    private final List<Object> values;

    StructReader(Type type) {
      fields = type.parts().stream().map(it -> of(it.type())).toArray(ResultReader[]::new);
      values = new ArrayList<>(Arrays.asList(new Object[fields.length]));
    }

    @Override
    Object readPresent(ResultColumn column, int position) {
      for (int i = 0; i < fields.length; i++) {
        values.set(i, fields[i].read(column.part(i), position));
      }
      return values;
    }
  }

  private static final class ListReader extends ResultReader {
    private final Pool items = new Pool();
    private final List<Object> values = new ArrayList<>();

    @Override
    Object readPresent(ResultColumn column, int position) {
      values.clear();
      for (int i = column.start(position), end = column.end(position); i < end; i++) {
        values.add(items.read(values.size(), column.part(0), i));
      }
      return values;
    }
  }

  private static final class MapReader extends ResultReader {
    private final Pool keys = new Pool();
    private final Pool items = new Pool();
    private final Map<Object, Object> values = new LinkedHashMap<>();

    @Override
    Object readPresent(ResultColumn column, int position) {
      values.clear();
      for (int start = column.start(position), i = start; i < column.end(position); i++) {
        values.put(
            keys.read(i - start, column.part(0), i), items.read(i - start, column.part(1), i));
      }
      return values;
    }
  }

  /** A reader for each place in a collection, since each reader reuses one object. */
  private static final class Pool {
    private final List<ResultReader> readers = new ArrayList<>();

    Object read(int place, ResultColumn column, int position) {
      if (place == readers.size()) {
        readers.add(of(column.type()));
      }
      return readers.get(place).read(column, position);
    }
  }
}
