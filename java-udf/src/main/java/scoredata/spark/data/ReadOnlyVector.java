package scoredata.spark.data;

import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;

/** A vector of one of the types that results have. It owns no memory. */
abstract class ReadOnlyVector extends ColumnVector {
  ReadOnlyVector(DataType type) {
    super(type);
  }

  /** The number of rows. */
  abstract int size();

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, size()).filter(this::isNullAt).count();
  }

  @Override
  public boolean getBoolean(int position) {
    throw mistyped();
  }

  @Override
  public byte getByte(int position) {
    throw mistyped();
  }

  @Override
  public short getShort(int position) {
    throw mistyped();
  }

  @Override
  public int getInt(int position) {
    throw mistyped();
  }

  @Override
  public long getLong(int position) {
    throw mistyped();
  }

  @Override
  public float getFloat(int position) {
    throw mistyped();
  }

  @Override
  public double getDouble(int position) {
    throw mistyped();
  }

  @Override
  public ColumnarArray getArray(int position) {
    throw mistyped();
  }

  @Override
  public ColumnarMap getMap(int position) {
    throw mistyped();
  }

  @Override
  public byte[] getBinary(int position) {
    throw mistyped();
  }

  @Override
  public ColumnVector getChild(int position) {
    throw mistyped();
  }

  @Override
  public Decimal getDecimal(int position, int precision, int scale) {
    throw mistyped();
  }

  private RuntimeException mistyped() {
    return new UnsupportedOperationException("the vector has the type " + type);
  }
}
