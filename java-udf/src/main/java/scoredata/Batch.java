package scoredata;

/**
 * The rows that a {@link Scorer} runs next, a column at a time. From a few hundred rows on, a batch
 * is several times faster than single rows. It may hold 1 GiB.
 *
 * <p>Each method copies the first {@link #rows} values of its arrays, so they can be reused at
 * once. Each {@code nulls} says which rows are NULL, and may be null if none is.
 */
public final class Batch {
  // The layout is described in rust-core/jni/src/batch.rs.
  private static final int INTS = 16;
  private static final int LONGS = 17;
  private static final int FLOATS = 18;
  private static final int DOUBLES = 19;
  private static final int TEXTS = 20;
  private static final int PADDED_TEXTS = 21;
  private static final int CELLS = 22;
  private static final int DICTIONARY = 23;

  final Scorer scorer;
  private final InputBuffer buffer;
  private final Column[] columns;
  private int rows;
  private byte[] flags = {};
  private int[] shifted = {};

  Batch(Scorer scorer, InputBuffer buffer) {
    this.scorer = scorer;
    this.buffer = buffer;
    columns = new Column[buffer.places.length];
  }

  Batch start(int count) {
    rows = count;
    return this;
  }

  /** The number of rows. */
  public int rows() {
    return rows;
  }

  /** The column at a position of the plan's {@link Schema}. */
  public Column column(int position) {
    if (columns[position] == null) {
      columns[position] = new Column(buffer.padded[position]);
    }
    return columns[position].moveTo(buffer.places[position], rows);
  }

  /** A batch holds more than its limit. Pass fewer rows at a time. */
  public static final class TooLarge extends ScoreDataException {
    private static final long serialVersionUID = 1L;

    TooLarge() {
      super("a batch holds more than the limit of 1 GiB; pass fewer rows at a time");
    }
  }

  /** One column of a batch. One call of one of its methods puts all of its rows. */
  public final class Column {
    private final boolean isPadded;
    private int place;
    private int count;
    private Cells cells;
    private Column entries;

    private Column(boolean isPadded) {
      this.isPadded = isPadded;
    }

    private Column moveTo(int head, int length) {
      place = head;
      count = length;
      return this;
    }

    /** Puts integers of up to 32 bits. */
    public void putInts(int[] values, boolean[] nulls) {
      head(INTS, nulls, appendInts(values), 0);
    }

    /** Puts integers of up to 64 bits. */
    public void putLongs(long[] values, boolean[] nulls) {
      int start = buffer.reserve((long) Long.BYTES * count);
      buffer.at(start).asLongBuffer().put(values, 0, count);
      head(LONGS, nulls, start, 0);
    }

    /** Puts FLOATs. */
    public void putFloats(float[] values, boolean[] nulls) {
      int start = buffer.reserve((long) Float.BYTES * count);
      buffer.at(start).asFloatBuffer().put(values, 0, count);
      head(FLOATS, nulls, start, 0);
    }

    /** Puts DOUBLEs. */
    public void putDoubles(double[] values, boolean[] nulls) {
      int start = buffer.reserve((long) Double.BYTES * count);
      buffer.at(start).asDoubleBuffer().put(values, 0, count);
      head(DOUBLES, nulls, start, 0);
    }

    /**
     * Puts UTF-8 texts that lie end to end, as in Arrow: a row's goes from its offset to the next,
     * so there is one more offset than rows.
     */
    public void putTexts(byte[] bytes, int[] offsets, boolean[] nulls) {
      int shift = buffer.append(bytes, offsets[0], offsets[count] - offsets[0]) - offsets[0];
      for (int row = 0; row < count; row++) {
        if (offsets[row] > offsets[row + 1]) {
          throw new IllegalArgumentException("the offset of row " + row + " lies past the next");
        }
      }
      int starts = appendShifted(offsets, count + 1, shift);
      head(isPadded ? PADDED_TEXTS : TEXTS, nulls, starts, starts + Integer.BYTES);
    }

    /**
     * Puts UTF-8 texts that lie anywhere in one array, and may overlap. All from the first start to
     * the last end is copied, so they should lie close. The place of a NULL row is not read.
     */
    public void putTexts(byte[] bytes, int[] starts, int[] ends, boolean[] nulls) {
      int from = bytes.length;
      int to = 0;
      for (int row = 0; row < count; row++) {
        if (nulls == null || !nulls[row]) {
          from = Math.min(from, starts[row]);
          to = Math.max(to, ends[row]);
        }
      }
      int shift = buffer.append(bytes, from, Math.max(0, to - from)) - from;
      head(
          isPadded ? PADDED_TEXTS : TEXTS,
          nulls,
          appendShifted(starts, count, shift),
          appendShifted(ends, count, shift));
    }

    /** Puts strings, of which any may be null. */
    public void putTexts(String[] values) {
      Cells each = putEach();
      for (int row = 0; row < count; row++) {
        each.put(row, values[row]);
      }
    }

    /**
     * Puts a column with few distinct values, each of which is then converted only once.
     *
     * @param positions for each row that is not NULL, the position of its value among them
     * @param size the number of those values
     * @return the column into which they must be put
     */
    public Column putDictionary(int[] positions, boolean[] nulls, int size) {
      if (size < 0) {
        throw new IllegalArgumentException("a dictionary of " + size + " values");
      }
      int start = appendInts(positions);
      int head = buffer.reserve(InputBuffer.CELL + Integer.BYTES);
      buffer.unset(head, InputBuffer.CELL);
      buffer.bytes().putInt(head + InputBuffer.CELL, size);
      head(DICTIONARY, nulls, start, head);
      entries = entries == null ? new Column(isPadded) : entries;
      return entries.moveTo(head, size);
    }

    /** Returns a place for each row, for values of any type. */
    public Cells putEach() {
      int start = buffer.reserve((long) InputBuffer.CELL * count);
      head(CELLS, null, start, 0);
      return cells().moveTo(start, count, isPadded);
    }

    /** Returns one place, at position 0, for the value that every row has. */
    public Cells putConstant() {
      return cells().moveTo(place, 1, isPadded);
    }

    private Cells cells() {
      cells = cells == null ? new Cells(buffer, null) : cells;
      return cells;
    }

    private int appendInts(int[] values) {
      int start = buffer.reserve((long) Integer.BYTES * count);
      buffer.at(start).asIntBuffer().put(values, 0, count);
      return start;
    }

    private int appendShifted(int[] places, int length, int shift) {
      int[] moved = shifted = shifted.length < length ? new int[length] : shifted;
      for (int i = 0; i < length; i++) {
        moved[i] = places[i] + shift;
      }
      int start = buffer.reserve((long) Integer.BYTES * length);
      buffer.at(start).asIntBuffer().put(moved, 0, length);
      return start;
    }

    private void head(int tag, boolean[] nulls, int first, int second) {
      int start = 0;
      if (nulls != null) {
        byte[] bytes = flags = flags.length < count ? new byte[count] : flags;
        for (int row = 0, length = count; row < length; row++) {
          bytes[row] = (byte) (nulls[row] ? 1 : 0);
        }
        start = buffer.append(bytes, 0, count);
      }
      buffer.put(place, tag, start, (long) second << 32 | first);
    }
  }
}
