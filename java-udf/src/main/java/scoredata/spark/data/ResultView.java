package scoredata.spark.data;

import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import scoredata.Function;
import scoredata.ResultColumn;
import scoredata.Results;
import scoredata.Type;

/** Shows Spark the last results of a scorer as vectors, without copying them. */
public final class ResultView {
  private final Function function;
  private final Values values;
  private Results results;
  private int rows;

  /** For each row its position among the results, or -1 if it was left out. Null if none was. */
  private int[] positions;

  /** Starts with no results. */
  public ResultView(Function function) {
    this.function = function;
    values = new Values(function.resultType(), true);
  }

  /**
   * Shows the results of some of {@code count} rows, at these positions, or of all if that is null.
   */
  public void show(Results latest, int count, int[] at) {
    results = latest;
    rows = count;
    positions = at;
    values.show(latest.column());
  }

  /** The results. That of a row that has failed, or was left out, is NULL. */
  public ColumnVector values() {
    return values;
  }

  /** The message of each row that has failed, which is made when it is read. */
  public ColumnVector problems() {
    return new Problems();
  }

  private int position(int row) {
    return positions == null ? row : positions[row];
  }

  private final class Problems extends ReadOnlyVector {
    Problems() {
      super(DataTypes.StringType);
    }

    @Override
    int size() {
      return rows;
    }

    @Override
    public boolean isNullAt(int row) {
      return !results.hasFlags() || position(row) < 0 || !results.isFailed(position(row));
    }

    @Override
    public UTF8String getUTF8String(int row) {
      return isNullAt(row)
          ? null
          : UTF8String.fromString(function.sqlName() + ": " + results.problem(position(row)));
    }
  }

  private final class Values extends ReadOnlyVector {
    /** False below an array or a map. */
    private final boolean isOfRows;

    private final Values[] parts;
    private ResultColumn column;

    /** Copied to the heap when the first is read. */
    private byte[] texts;

    Values(Type type, boolean isOfRows) {
      super(Types.toSpark(type));
      this.isOfRows = isOfRows;
      boolean partsAreOfRows = isOfRows && type.kind() == Type.Kind.STRUCT;
      parts =
          type.parts().stream()
              .map(it -> new Values(it.type(), partsAreOfRows))
              .toArray(Values[]::new);
    }

    void show(ResultColumn latest) {
      column = latest;
      texts = null;
      for (int i = 0; i < parts.length; i++) {
        parts[i].show(latest.part(i));
      }
    }

    private int at(int row) {
      return isOfRows ? position(row) : row;
    }

    @Override
    int size() {
      return isOfRows ? rows : column.size();
    }

    @Override
    public boolean isNullAt(int row) {
      int at = at(row);
      return at < 0 || column.hasNulls() && (isOfRows && results.isFailed(at) || column.isNull(at));
    }

    // Spark may read a number before it asks whether that is NULL.

    @Override
    public double getDouble(int row) {
      return isNullAt(row) ? 0 : column.getDouble(at(row));
    }

    @Override
    public long getLong(int row) {
      return isNullAt(row) ? 0 : column.getLong(at(row));
    }

    @Override
    public int getInt(int row) {
      return (int) getLong(row);
    }

    @Override
    public UTF8String getUTF8String(int row) {
      texts = texts == null ? column.texts() : texts;
      return isNullAt(row) ? null : UTF8String.fromBytes(texts, start(row), length(row));
    }

    @Override
    public ColumnarArray getArray(int row) {
      return isNullAt(row) ? null : new ColumnarArray(parts[0], start(row), length(row));
    }

    @Override
    public ColumnarMap getMap(int row) {
      return isNullAt(row) ? null : new ColumnarMap(parts[0], parts[1], start(row), length(row));
    }

    @Override
    public ColumnVector getChild(int field) {
      return parts[field];
    }

    private int start(int row) {
      return column.start(at(row));
    }

    private int length(int row) {
      return column.end(at(row)) - start(row);
    }
  }
}
