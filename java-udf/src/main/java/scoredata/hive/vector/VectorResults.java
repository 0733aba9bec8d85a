package scoredata.hive.vector;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import scoredata.ResultColumn;
import scoredata.Results;

/** Copies a column of results, with its parts, into one of Hive's vectors. */
final class VectorResults {
  private int[] inOrder = {};

  /** Sets the given rows of a vector. One that has failed becomes NULL. */
  void write(Results results, ColumnVector target, int[] rows) {
    write(results.column(), results, target, rows);
  }

  /** {@code results} is null below an array or a map, where positions are not rows. */
  private void write(ResultColumn source, Results results, ColumnVector target, int[] rows) {
    int count = source.size();
    boolean[] isNull = writeNulls(source, results, target, rows);
    switch (source.type().kind()) {
      case FLOAT64:
        double[] doubles = ((DoubleColumnVector) target).vector;
        for (int i = 0; i < count; i++) {
          doubles[rows[i]] = isNull[rows[i]] ? Double.NaN : source.getDouble(i);
        }
        break;
      case TEXT:
        writeTexts(source, (BytesColumnVector) target, rows);
        break;
      case STRUCT:
        ColumnVector[] fields = ((StructColumnVector) target).fields;
        for (int field = 0; field < fields.length; field++) {
          write(source.part(field), results, fields[field], rows);
        }
        break;
      case ARRAY:
        writeItems(source, (ListColumnVector) target, rows, ((ListColumnVector) target).child);
        break;
      case MAP:
        MapColumnVector map = (MapColumnVector) target;
        writeItems(source, map, rows, map.keys, map.values);
        break;
      default:
        long[] integers = ((LongColumnVector) target).vector;
        for (int i = 0; i < count; i++) {
          integers[rows[i]] = isNull[rows[i]] ? 0 : source.getLong(i);
        }
    }
  }

  /** Under CASE, other rows of the vector may hold results already. */
  private static boolean[] writeNulls(
      ResultColumn source, Results results, ColumnVector target, int[] rows) {
    boolean[] isNull = target.isNull;
    target.isRepeating = false;
    if (target.noNulls) {
      Arrays.fill(isNull, false);
      target.noNulls = !source.hasNulls();
    }
    for (int i = 0; !target.noNulls && i < source.size(); i++) {
      isNull[rows[i]] = results != null && results.isFailed(i) || source.isNull(i);
    }
    return isNull;
  }

  private static void writeTexts(ResultColumn source, BytesColumnVector target, int[] rows) {
    byte[] texts = source.texts();
    for (int i = 0; i < source.size(); i++) {
      int start = target.isNull[rows[i]] ? 0 : source.start(i);
      target.setRef(rows[i], texts, start, target.isNull[rows[i]] ? 0 : source.end(i) - start);
    }
  }

  private void writeItems(
      ResultColumn source, MultiValuedColumnVector target, int[] rows, ColumnVector... parts) {
    for (int i = 0; i < source.size(); i++) {
      int start = target.isNull[rows[i]] ? 0 : source.start(i);
      target.offsets[rows[i]] = start;
      target.lengths[rows[i]] = target.isNull[rows[i]] ? 0 : source.end(i) - start;
    }
    int count = target.childCount = source.part(0).size();
    inOrder = inOrder.length < count ? IntStream.range(0, count).toArray() : inOrder;
    for (int part = 0; part < parts.length; part++) {
      parts[part].ensureSize(count, false);
      write(source.part(part), null, parts[part], inOrder);
    }
  }
}
