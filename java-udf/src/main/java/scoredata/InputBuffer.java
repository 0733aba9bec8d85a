package scoredata;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The direct buffer in which a row or a batch goes to the native library. It starts with a cell for
 * each used column, and one that takes what is put into a spare column.
 */
final class InputBuffer {
  static final int CELL = 16;

  /** Where each column's cell lies. */
  final int[] places;

  /** Whether each column is a CHAR. */
  final boolean[] padded;

  private final int cellBytes;
  private ByteBuffer bytes;
  private int end;
  private int most;

  /** The least of the capacity and the most. */
  private int room;

  private boolean isBatch;

  InputBuffer(Plan plan) {
    int[] used = plan.usedColumns();
    List<Field> columns = plan.schema().columns();
    cellBytes = used.length * CELL;
    places = new int[columns.size()];
    padded = new boolean[columns.size()];
    Arrays.fill(places, cellBytes);
    for (int slot = 0; slot < used.length; slot++) {
      places[used[slot]] = slot * CELL;
      padded[used[slot]] = columns.get(used[slot]).type().kind() == Type.Kind.CHAR;
    }
    bytes = allocate(cellBytes + 256);
  }

  /** A buffer that the library can read and write. */
  static ByteBuffer allocate(int capacity) {
    return ByteBuffer.allocateDirect(capacity).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Starts a row or a batch, of which no column has been put. */
  void clear(boolean forBatch) {
    isBatch = forBatch;
    most = forBatch ? 1 << 30 : 64 << 20;
    room = Math.min(bytes.capacity(), most);
    end = cellBytes + CELL;
    unset(0, cellBytes);
  }

  void unset(int start, int length) {
    ByteBuffer target = bytes;
    for (int place = start; place < start + length; place += CELL) {
      target.putInt(place, 0);
    }
  }

  /** Fails unless this is the kind of input that was started, and each used column has been put. */
  void checkWhole(boolean asBatch) {
    if (asBatch != isBatch) {
      throw new IllegalStateException("the scorer has started other rows since");
    }
    ByteBuffer source = bytes;
    for (int place = 0; place < cellBytes; place += CELL) {
      if (source.getInt(place) == 0) {
        throw notPut(place);
      }
    }
  }

  private IllegalStateException notPut(int place) {
    int column = IntStream.range(0, places.length).filter(it -> places[it] == place).sum();
    return new IllegalStateException("column " + column + " was not put");
  }

  void put(int place, int tag, int detail, long payload) {
    ByteBuffer target = bytes;
    target.putLong(place, (long) detail << 32 | tag);
    target.putLong(place + 8, payload);
  }

  /** Makes room that is aligned like a cell, and returns where it starts. */
  int reserve(long length) {
    int start = end + CELL - 1 & -CELL;
    if (start + length > room) {
      grow(start + length);
    }
    end = start + (int) length;
    return start;
  }

  /** Appends bytes, and returns where they start. */
  int append(byte[] source, int from, int length) {
    int start = reserve(length);
    at(start).put(source, from, length);
    return start;
  }

  private void grow(long size) {
    if (size > most) {
      throw isBatch
          ? new Batch.TooLarge()
          : new ScoreDataException("a row holds more than the limit of 64 MiB of text");
    }
    ByteBuffer larger = allocate((int) Math.min(size + size / 2, most));
    larger.put(at(0));
    bytes = larger;
    room = larger.capacity();
  }

  /** The buffer, with its position set. */
  ByteBuffer at(int position) {
    bytes.position(position);
    return bytes;
  }

  ByteBuffer bytes() {
    return bytes;
  }

  /** The size of the present row, in bytes. */
  int length() {
    return end;
  }
}
