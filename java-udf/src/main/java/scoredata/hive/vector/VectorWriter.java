package scoredata.hive.vector;

import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.exec.vector.expressions.VectorExpressionWriter;
import org.apache.hadoop.hive.ql.exec.vector.expressions.VectorExpressionWriterFactory;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.BaseCharTypeInfo;
import scoredata.Batch;
import scoredata.Cells;
import scoredata.ScoreDataException;
import scoredata.hive.rows.ValueWriter;

/**
 * Copies the selected rows of one column vector into a batch. Numbers and strings go in bulk. The
 * rarer types become Hive's objects first, as they do on the way to a function that takes rows.
 */
final class VectorWriter {
  /** Strings that share an array are copied with the gaps between them, up to so much a row. */
  private static final int MOST_BYTES_A_ROW = 48;

  private static final int MOST_GATHERED_BYTES = 64 << 20;

  private final ValueWriter cell;

  /** Null for an ARRAY or a MAP. */
  private final PrimitiveObjectInspector inspector;

  private final VectorExpressionWriter objects;
  private final Scratch scratch;

  /** Arrays for the selected rows, which the columns of a call share. */
  static final class Scratch {
    private long[] longs = {};
    private double[] doubles;
    private float[] floats;
    private int[] all;
    private int[] starts;
    private int[] ends;
    private boolean[] nulls;
    private byte[] bytes = {};

    /** The positions of a batch's rows. */
    int[] select(VectorizedRowBatch batch) {
      if (longs.length < batch.size) {
        longs = new long[batch.size];
        doubles = new double[batch.size];
        floats = new float[batch.size];
        starts = new int[batch.size];
        ends = new int[batch.size];
        nulls = new boolean[batch.size];
        all = IntStream.range(0, batch.size).toArray();
      }
      return batch.selectedInUse ? batch.selected : all;
    }
  }

  VectorWriter(ObjectInspector type, Scratch scratch) throws HiveException {
    this.scratch = scratch;
    ObjectInspector writable =
        ObjectInspectorUtils.getStandardObjectInspector(
            type, ObjectInspectorUtils.ObjectInspectorCopyOption.WRITABLE);
    inspector =
        writable instanceof PrimitiveObjectInspector ? (PrimitiveObjectInspector) writable : null;
    objects = VectorExpressionWriterFactory.genVectorExpressionWritable(writable);
    cell = ValueWriter.of(type);
  }

  void writeConstant(Batch.Column column, Object value) {
    cell.write(column.putConstant(), 0, value);
  }

  void write(Batch.Column column, ColumnVector vector, int[] rows, int count) throws HiveException {
    if (vector.isRepeating) {
      writeConstant(column, objectAt(vector, 0));
    } else if (inspector == null || !writeInBulk(column, vector, rows, count)) {
      Cells cells = column.putEach();
      for (int i = 0; i < count; i++) {
        cell.write(cells, i, objectAt(vector, rows[i]));
      }
    }
  }

  private Object objectAt(ColumnVector vector, int row) throws HiveException {
    return !vector.noNulls && vector.isNull[row] ? null : objects.writeValue(vector, row);
  }

  private boolean writeInBulk(Batch.Column column, ColumnVector vector, int[] rows, int count) {
    switch (inspector.getPrimitiveCategory()) {
      case BYTE:
        return writeIntegers(column, (LongColumnVector) vector, rows, count, Byte.SIZE);
      case SHORT:
        return writeIntegers(column, (LongColumnVector) vector, rows, count, Short.SIZE);
      case INT:
        return writeIntegers(column, (LongColumnVector) vector, rows, count, Integer.SIZE);
      case LONG:
        return writeIntegers(column, (LongColumnVector) vector, rows, count, Long.SIZE);
      case FLOAT:
        return writeFloats(column, (DoubleColumnVector) vector, rows, count);
      case DOUBLE:
        return writeDoubles(column, (DoubleColumnVector) vector, rows, count);
      case STRING:
      case CHAR:
      case VARCHAR:
        return writeTexts(column, (BytesColumnVector) vector, rows, count);
      default:
        return false;
    }
  }

  private boolean[] nulls(ColumnVector vector, int[] rows, int count) {
    if (vector.noNulls) {
      return null;
    } else if (rows == scratch.all) {
      return vector.isNull;
    }
    for (int i = 0; i < count; i++) {
      scratch.nulls[i] = vector.isNull[rows[i]];
    }
    return scratch.nulls;
  }

  /** A vector's arithmetic does not wrap around at the width of its type, as SQL's does. */
  private boolean writeIntegers(
      Batch.Column column, LongColumnVector vector, int[] rows, int count, int bits) {
    long[] from = vector.vector;
    long[] to = scratch.longs;
    int spare = Long.SIZE - bits;
    for (int i = 0; i < count; i++) {
      to[i] = from[rows[i]] << spare >> spare;
    }
    column.putLongs(to, nulls(vector, rows, count));
    return true;
  }

  private boolean writeDoubles(
      Batch.Column column, DoubleColumnVector vector, int[] rows, int count) {
    double[] values = vector.vector;
    if (rows != scratch.all) {
      values = scratch.doubles;
      for (int i = 0; i < count; i++) {
        values[i] = vector.vector[rows[i]];
      }
    }
    column.putDoubles(values, nulls(vector, rows, count));
    return true;
  }

  private boolean writeFloats(
      Batch.Column column, DoubleColumnVector vector, int[] rows, int count) {
    for (int i = 0; i < count; i++) {
      scratch.floats[i] = (float) vector.vector[rows[i]];
    }
    column.putFloats(scratch.floats, nulls(vector, rows, count));
    return true;
  }

  /** Returns false for a value that may be too long for its type, which Hive then cuts. */
  private boolean writeTexts(Batch.Column column, BytesColumnVector vector, int[] rows, int count) {
    boolean[] nulls = nulls(vector, rows, count);
    int[] starts = scratch.starts;
    int[] ends = scratch.ends;
    byte[] shared = null;
    boolean isShared = true;
    int from = Integer.MAX_VALUE;
    int to = 0;
    for (int i = 0; i < count; i++) {
      if (nulls == null || !nulls[i]) {
        int row = rows[i];
        shared = shared == null ? vector.vector[row] : shared;
        isShared &= vector.vector[row] == shared;
        starts[i] = vector.start[row];
        ends[i] = starts[i] + vector.length[row];
        from = Math.min(from, starts[i]);
        to = Math.max(to, ends[i]);
      } else {
        starts[i] = ends[i] = 0;
      }
    }
    if (inspector.getTypeInfo() instanceof BaseCharTypeInfo && !trim(vector, rows, count)) {
      return false;
    }
    if (shared != null && isShared && to - from <= MOST_BYTES_A_ROW * count) {
      column.putTexts(shared, starts, ends, nulls);
    } else {
      gather(vector, rows, count);
      column.putTexts(scratch.bytes, starts, ends, nulls);
    }
    return true;
  }

  /** Drops a CHAR's padding, and tells whether all values surely fit their type. */
  private boolean trim(BytesColumnVector vector, int[] rows, int count) {
    boolean isChar =
        inspector.getPrimitiveCategory() == PrimitiveObjectInspector.PrimitiveCategory.CHAR;
    int most = ((BaseCharTypeInfo) inspector.getTypeInfo()).getLength();
    int[] starts = scratch.starts;
    int[] ends = scratch.ends;
    boolean fit = true;
    for (int i = 0; i < count; i++) {
      while (isChar && ends[i] > starts[i] && vector.vector[rows[i]][ends[i] - 1] == ' ') {
        ends[i]--;
      }
      fit &= ends[i] - starts[i] <= most;
    }
    return fit;
  }

  /** Copies the texts end to end. */
  private void gather(BytesColumnVector vector, int[] rows, int count) {
    int[] starts = scratch.starts;
    int[] ends = scratch.ends;
    long total = 0;
    for (int i = 0; i < count; i++) {
      total += ends[i] - starts[i];
    }
    if (total > MOST_GATHERED_BYTES) {
      throw new ScoreDataException("the batch holds too much text to copy at once");
    } else if (scratch.bytes.length < total) {
      scratch.bytes = new byte[(int) total];
    }
    int end = 0;
    for (int i = 0; i < count; i++) {
      int length = ends[i] - starts[i];
      if (length > 0) {
        System.arraycopy(vector.vector[rows[i]], starts[i], scratch.bytes, end, length);
      }
      starts[i] = end;
      ends[i] = end += length;
    }
  }
}
