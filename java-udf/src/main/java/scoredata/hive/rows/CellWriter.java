package scoredata.hive.rows;

import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.HiveBaseCharWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import scoredata.Cells;
import scoredata.ScoreDataException;
import scoredata.hive.compat.Spark;
import scoredata.hive.compat.Times;

/**
 * Copies one column's values into cells.
 *
 * <p>It goes by the class of each value, and asks the inspector only about others, such as a
 * reader's lazy objects. That is quicker, and it stays right when Spark initializes one function
 * with a constant's inspector and then gives it a column's values, or the reverse.
 */
final class CellWriter implements ValueWriter {
  /** Plain numbers, because a switch on an enum costs two more loads for each value. */
  private static final int OTHER = 0;

  private static final int TEXT = 1;
  private static final int INTEGER = 2;
  private static final int DOUBLE = 3;

  private final PrimitiveObjectInspector inspector;
  private final PrimitiveObjectInspector.PrimitiveCategory type;
  private final int kind;
  private final Times times;
  private byte[] digits;

  CellWriter(PrimitiveObjectInspector inspector) {
    this.inspector = inspector;
    type = inspector.getPrimitiveCategory();
    kind = kindOf(type);
    times = new Times();
  }

  private static int kindOf(PrimitiveObjectInspector.PrimitiveCategory type) {
    switch (type) {
      case STRING:
        return TEXT;
      case BYTE:
      case SHORT:
      case INT:
      case LONG:
        return INTEGER;
      case DOUBLE:
        return DOUBLE;
      default:
        return OTHER;
    }
  }

  @Override
  public void write(Cells row, int cell, Object value) {
    if (!put(row, cell, value) && !put(row, cell, inspector.getPrimitiveWritableObject(value))) {
      throw new ScoreDataException(
          "cannot read a " + value.getClass().getName() + " as " + inspector.getTypeName());
    }
  }

  /** Returns false, having put nothing, for a value that needs the inspector. */
  private boolean put(Cells row, int cell, Object value) {
    if (value == null) {
      row.putNull(cell);
      return true;
    }
    switch (kind) {
      case TEXT:
        return putText(row, cell, value);
      case INTEGER:
        return putInteger(row, cell, value);
      case DOUBLE:
        return putDouble(row, cell, value);
      default:
        return putOther(row, cell, value);
    }
  }

  private boolean putText(Cells row, int cell, Object value) {
    if (value instanceof Text) {
      row.putText(cell, ((Text) value).getBytes(), 0, ((Text) value).getLength());
    } else if (value instanceof String) {
      row.putText(cell, (String) value);
    } else {
      return false;
    }
    return true;
  }

  private boolean putInteger(Cells row, int cell, Object value) {
    if (value instanceof IntWritable) {
      row.putLong(cell, ((IntWritable) value).get());
    } else if (value instanceof LongWritable) {
      row.putLong(cell, ((LongWritable) value).get());
    } else if (value instanceof Number) {
      row.putLong(cell, ((Number) value).longValue());
    } else if (value instanceof ShortWritable) {
      row.putLong(cell, ((ShortWritable) value).get());
    } else if (value instanceof ByteWritable) {
      row.putLong(cell, ((ByteWritable) value).get());
    } else {
      return false;
    }
    return true;
  }

  private boolean putDouble(Cells row, int cell, Object value) {
    if (value instanceof DoubleWritable) {
      row.putDouble(cell, ((DoubleWritable) value).get());
    } else if (value instanceof Double) {
      row.putDouble(cell, (Double) value);
    } else {
      return false;
    }
    return true;
  }

  private boolean putOther(Cells row, int cell, Object value) {
    switch (type) {
      case VOID:
        return put(row, cell, null);
      case FLOAT:
        return putFloat(row, cell, value);
      case BOOLEAN:
        return putBoolean(row, cell, value);
      case DECIMAL:
        return putDecimal(row, cell, value);
      case CHAR:
      case VARCHAR:
        return putBounded(
            row, cell, (HiveBaseCharWritable) inspector.getPrimitiveWritableObject(value));
      case DATE:
        return times.putDate(row, cell, value);
      case TIMESTAMP:
        return times.putTimestamp(row, cell, value);
      default:
        return false;
    }
  }

  private boolean putFloat(Cells row, int cell, Object value) {
    if (value instanceof FloatWritable) {
      row.putFloat(cell, ((FloatWritable) value).get());
    } else if (value instanceof Float) {
      row.putFloat(cell, (Float) value);
    } else {
      return false;
    }
    return true;
  }

  private boolean putBoolean(Cells row, int cell, Object value) {
    if (value instanceof BooleanWritable) {
      row.putBoolean(cell, ((BooleanWritable) value).get());
    } else if (value instanceof Boolean) {
      row.putBoolean(cell, (Boolean) value);
    } else {
      return false;
    }
    return true;
  }

  /** A value with more digits than its column's type is left for the inspector to round. */
  private boolean putDecimal(Cells row, int cell, Object value) {
    if (digits == null) {
      digits = new byte[HiveDecimal.SCRATCH_BUFFER_LEN_TO_BYTES];
    }
    int start;
    if (value instanceof HiveDecimal && fits(((HiveDecimal) value).scale())) {
      start = ((HiveDecimal) value).toBytes(digits);
    } else if (value instanceof HiveDecimalWritable) {
      HiveDecimalWritable decimal = (HiveDecimalWritable) value;
      if (!decimal.isSet()) {
        return put(row, cell, null);
      }
      if (!fits(decimal.scale())) {
        return false;
      }
      start = decimal.toBytes(digits);
    } else {
      return false;
    }
    row.putDecimal(cell, digits, start, digits.length - start);
    return true;
  }

  /** Spark has rounded its values already, and declares 18 places for every column. */
  private boolean fits(int scale) {
    return scale <= inspector.scale() || Spark.isHost();
  }

  /** Puts a CHAR without its padding, or a VARCHAR. The inspector has cut it to its length. */
  private boolean putBounded(Cells row, int cell, HiveBaseCharWritable value) {
    if (value == null) {
      return put(row, cell, null);
    }
    byte[] bytes = value.getTextValue().getBytes();
    int length = value.getTextValue().getLength();
    if (type == PrimitiveObjectInspector.PrimitiveCategory.CHAR) {
      while (length > 0 && bytes[length - 1] == ' ') {
        length--;
      }
    }
    row.putText(cell, bytes, 0, length);
    return true;
  }
}
