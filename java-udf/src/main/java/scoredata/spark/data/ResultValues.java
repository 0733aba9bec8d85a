package scoredata.spark.data;

import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.unsafe.types.UTF8String;
import scoredata.ResultColumn;

/** Copies results into Spark's own objects, which Spark may keep. */
public final class ResultValues {
  private ResultValues() {}

  /** One value. It throws for a row that has failed. */
  public static Object of(ResultColumn column, int position) {
    if (column.isNull(position)) {
      return null;
    }
    switch (column.type().kind()) {
      case TEXT:
        byte[] text = new byte[column.end(position) - column.start(position)];
        column.getText(position, text);
        return UTF8String.fromBytes(text);
      case ARRAY:
        return items(column, position, 0);
      case MAP:
        return new ArrayBasedMapData(items(column, position, 0), items(column, position, 1));
      case STRUCT:
        return new GenericInternalRow(
            IntStream.range(0, column.type().parts().size())
                .mapToObj(it -> of(column.part(it), position))
                .toArray());
      default:
        return column.get(position);
    }
  }

  private static ArrayData items(ResultColumn column, int position, int part) {
    return new GenericArrayData(
        IntStream.range(column.start(position), column.end(position))
            .mapToObj(it -> of(column.part(part), it))
            .toArray());
  }
}
