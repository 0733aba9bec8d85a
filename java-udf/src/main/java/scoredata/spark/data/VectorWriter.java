package scoredata.spark.data;

import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import scoredata.Batch;
import scoredata.Cells;

/** Copies one column of Spark's batches into a scorer's, each of the common types in one loop. */
public final class VectorWriter {
  /** A dictionary with larger numbers than this is decoded row by row. */
  private static final int MOST_ENTRIES = 1 << 20;

  private final ValueWriter values;
  private final Scratch scratch;

  /** For each entry of Spark's dictionary, one more than its position in ours, or 0. */
  private int[] positions = {};

  /** For each entry of ours, the first row that has it. */
  private int[] firstRows = {};

  /** Takes the values of other types to {@code values}. */
  public VectorWriter(ValueWriter values, Scratch scratch) {
    this.values = values;
    this.scratch = scratch;
  }

  /** Puts the column at an ordinal. */
  public void write(Batch.Column target, ColumnarBatch batch, int ordinal) {
    ColumnVector vector = batch.column(ordinal);
    int count = batch.numRows();
    scratch.reserve(count);
    switch (values.kind()) {
      case FLOAT64:
        writeDoubles(target, vector, count, nulls(vector, count));
        break;
      case FLOAT32:
        writeFloats(target, vector, count, nulls(vector, count));
        break;
      case INT32:
        writeInts(target, vector, count, nulls(vector, count));
        break;
      case INT64:
        writeLongs(target, vector, count, nulls(vector, count));
        break;
      case TEXT:
      case CHAR:
        writeTexts(target, vector, count, nulls(vector, count));
        break;
      default:
        Cells cells = target.putEach();
        for (int row = 0; row < count; row++) {
          values.write(cells, row, batch.getRow(row), ordinal);
        }
    }
  }

  private boolean[] nulls(ColumnVector vector, int count) {
    if (!vector.hasNull()) {
      return null;
    }
    boolean[] nulls = scratch.nulls;
    for (int row = 0; row < count; row++) {
      nulls[row] = vector.isNullAt(row);
    }
    return nulls;
  }

  private void writeDoubles(Batch.Column target, ColumnVector vector, int count, boolean[] nulls) {
    double[] to = scratch.doubles;
    for (int row = 0; row < count; row++) {
      to[row] = nulls != null && nulls[row] ? 0 : vector.getDouble(row);
    }
    target.putDoubles(to, nulls);
  }

  private void writeFloats(Batch.Column target, ColumnVector vector, int count, boolean[] nulls) {
    float[] to = scratch.floats;
    for (int row = 0; row < count; row++) {
      to[row] = nulls != null && nulls[row] ? 0 : vector.getFloat(row);
    }
    target.putFloats(to, nulls);
  }

  private void writeInts(Batch.Column target, ColumnVector vector, int count, boolean[] nulls) {
    int[] to = scratch.ints;
    for (int row = 0; row < count; row++) {
      to[row] = nulls != null && nulls[row] ? 0 : vector.getInt(row);
    }
    target.putInts(to, nulls);
  }

  private void writeLongs(Batch.Column target, ColumnVector vector, int count, boolean[] nulls) {
    long[] to = scratch.longs;
    for (int row = 0; row < count; row++) {
      to[row] = nulls != null && nulls[row] ? 0 : vector.getLong(row);
    }
    target.putLongs(to, nulls);
  }

  private void writeTexts(Batch.Column target, ColumnVector vector, int count, boolean[] nulls) {
    if (vector instanceof WritableColumnVector
        && ((WritableColumnVector) vector).hasDictionary()
        && writeDictionary(target, (WritableColumnVector) vector, count, nulls)) {
      return;
    }
    for (int row = 0; row < count; row++) {
      scratch.setText(
          row, nulls != null && nulls[row] ? UTF8String.EMPTY_UTF8 : vector.getUTF8String(row));
    }
    target.putTexts(scratch.bytes, scratch.offsets, nulls);
  }

  /**
   * Spark shows each row's entry, but not the dictionary. So an entry is read from its first row.
   */
  private boolean writeDictionary(
      Batch.Column target, WritableColumnVector vector, int count, boolean[] nulls) {
    WritableColumnVector ids = vector.getDictionaryIds();
    int[] to = scratch.ints;
    int last = 0;
    for (int row = 0; row < count; row++) {
      to[row] = nulls != null && nulls[row] ? 0 : ids.getDictId(row);
      last |= to[row];
    }
    if (last < 0 || last >= MOST_ENTRIES) {
      return false;
    }
    int[] known = positions = positions.length <= last ? new int[last + 1] : positions;
    int[] first = firstRows = firstRows.length < count ? new int[count] : firstRows;
    int size = 0;
    for (int row = 0; row < count; row++) {
      if (known[to[row]] == 0 && (nulls == null || !nulls[row])) {
        first[size] = row;
        known[to[row]] = ++size;
      }
      to[row] = known[to[row]] - 1;
    }
    for (int entry = 0; entry < size; entry++) {
      known[ids.getDictId(first[entry])] = 0;
    }
    for (int entry = 0; entry < size; entry++) {
      scratch.setText(entry, vector.getUTF8String(first[entry]));
    }
    target.putDictionary(to, nulls, size).putTexts(scratch.bytes, scratch.offsets, null);
    return true;
  }
}
