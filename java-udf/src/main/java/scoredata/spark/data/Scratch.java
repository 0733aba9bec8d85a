package scoredata.spark.data;

import java.util.Arrays;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import scoredata.ScoreDataException;

/** The arrays in which one column at a time is gathered. They grow to the largest batch. */
public final class Scratch {
  private static final int MOST_BYTES = 1 << 30;

  double[] doubles = {};
  float[] floats;
  long[] longs;
  int[] ints;
  boolean[] nulls;

  /** Texts end to end: where each starts, and then where the last ends. */
  int[] offsets;

  byte[] bytes = {};

  /** Starts with no room. */
  public Scratch() {}

  void reserve(int rows) {
    if (doubles.length <= rows) {
      doubles = new double[rows + 1];
      floats = new float[rows];
      longs = new long[rows];
      ints = new int[rows];
      nulls = new boolean[rows];
      offsets = new int[rows + 1];
    }
  }

  /** Sets the text at a position, which must follow the last one that was set. */
  void setText(int position, UTF8String text) {
    int start = offsets[position];
    long end = (long) start + text.numBytes();
    if (end > MOST_BYTES) {
      throw new ScoreDataException(
          "a column of a batch holds over 1 GiB of text; lower the reader's batch size");
    } else if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, (int) Math.min(end + end / 2, MOST_BYTES));
    }
    text.writeToMemory(bytes, (long) Platform.BYTE_ARRAY_OFFSET + start);
    offsets[position + 1] = (int) end;
  }
}
