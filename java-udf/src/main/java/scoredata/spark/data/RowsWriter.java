package scoredata.spark.data;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.types.UTF8String;
import scoredata.Batch;
import scoredata.Cells;

/** Copies one field of some rows into a scorer's column, each of the common types in one loop. */
public final class RowsWriter {
  private final ValueWriter values;
  private final Scratch scratch;

  /** Takes the values of other types to {@code values}. */
  public RowsWriter(ValueWriter values, Scratch scratch) {
    this.values = values;
    this.scratch = scratch;
  }

  /** Puts the field at an ordinal of the first {@code count} rows. */
  public void write(Batch.Column target, UnsafeRow[] rows, int count, int ordinal) {
    scratch.reserve(count);
    switch (values.kind()) {
      case FLOAT64:
        double[] doubles = scratch.doubles;
        for (int row = 0; row < count; row++) {
          doubles[row] = rows[row].getDouble(ordinal);
        }
        target.putDoubles(doubles, nulls(rows, count, ordinal));
        break;
      case FLOAT32:
        float[] floats = scratch.floats;
        for (int row = 0; row < count; row++) {
          floats[row] = rows[row].getFloat(ordinal);
        }
        target.putFloats(floats, nulls(rows, count, ordinal));
        break;
      case INT32:
        int[] ints = scratch.ints;
        for (int row = 0; row < count; row++) {
          ints[row] = rows[row].getInt(ordinal);
        }
        target.putInts(ints, nulls(rows, count, ordinal));
        break;
      case INT64:
        long[] longs = scratch.longs;
        for (int row = 0; row < count; row++) {
          longs[row] = rows[row].getLong(ordinal);
        }
        target.putLongs(longs, nulls(rows, count, ordinal));
        break;
      case TEXT:
      case CHAR:
        for (int row = 0; row < count; row++) {
          scratch.setText(
              row,
              rows[row].isNullAt(ordinal)
                  ? UTF8String.EMPTY_UTF8
                  : rows[row].getUTF8String(ordinal));
        }
        target.putTexts(scratch.bytes, scratch.offsets, nulls(rows, count, ordinal));
        break;
      default:
        Cells cells = target.putEach();
        for (int row = 0; row < count; row++) {
          values.write(cells, row, rows[row], ordinal);
        }
    }
  }

  private boolean[] nulls(UnsafeRow[] rows, int count, int ordinal) {
    boolean[] nulls = scratch.nulls;
    boolean any = false;
    for (int row = 0; row < count; row++) {
      any |= nulls[row] = rows[row].isNullAt(ordinal);
    }
    return any ? nulls : null;
  }
}
