package scoredata;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;

/**
 * Places for single values: the columns of a {@link Row}, the rows of a {@link Batch.Column}, or
 * the items of an array. Each must be put once. Values are only copied here, since the model
 * decides what they mean: the number 7 is the level {@code 7} to a categorical feature.
 */
public class Cells {
  // The layout is described in rust-core/jni/src/cells.rs.
  private static final int INTEGER = 1;
  private static final int DOUBLE = 2;
  private static final int TEXT = 3;
  private static final int BOOLEAN = 4;
  private static final int FLOAT = 5;
  private static final int DECIMAL = 6;
  private static final int DATE = 7;
  private static final int TIMESTAMP = 8;
  private static final int PADDED = 9;
  private static final int ITEMS = 10;
  private static final int NULL = 11;
  private static final int INLINE = 8;

  private final InputBuffer buffer;

  /** Null unless these are the columns of a row. */
  private final int[] places;

  private final byte[] ascii = new byte[64];
  private int start;
  private int count;
  private boolean arePadded;
  private Cells items;

  Cells(InputBuffer buffer, int[] places) {
    this.buffer = buffer;
    this.places = places;
  }

  /** Makes these the cells that lie end to end from {@code first} on. */
  final Cells moveTo(int first, int length, boolean padded) {
    start = first;
    count = length;
    arePadded = padded;
    buffer.unset(start, count * InputBuffer.CELL);
    return this;
  }

  private int place(int position) {
    if (places != null) {
      return places[position];
    } else if (position < 0 || position >= count) {
      throw new IndexOutOfBoundsException("position " + position + " of " + count);
    }
    return start + position * InputBuffer.CELL;
  }

  /** Puts NULL. */
  public final void putNull(int position) {
    buffer.put(place(position), NULL, 0, 0);
  }

  /** Puts an integer of any width. */
  public final void putLong(int position, long value) {
    buffer.put(place(position), INTEGER, 0, value);
  }

  /** Puts a DOUBLE. To most models NaN is a missing value. */
  public final void putDouble(int position, double value) {
    buffer.put(place(position), DOUBLE, 0, Double.doubleToRawLongBits(value));
  }

  /** Puts a FLOAT. */
  public final void putFloat(int position, float value) {
    buffer.put(place(position), FLOAT, 0, Float.floatToRawIntBits(value));
  }

  /** Puts a BOOLEAN. */
  public final void putBoolean(int position, boolean value) {
    buffer.put(place(position), BOOLEAN, 0, value ? 1 : 0);
  }

  /** Puts a DATE, as days since 1970. */
  public final void putDate(int position, int days) {
    buffer.put(place(position), DATE, 0, days);
  }

  /** Puts a TIMESTAMP, as the time since 1970 of its clock reading taken as UTC. */
  public final void putTimestamp(int position, long seconds, int nanos) {
    buffer.put(place(position), TIMESTAMP, nanos, seconds);
  }

  /** Puts a DECIMAL as its ASCII digits, such as {@code -12.5}. */
  public final void putDecimal(int position, byte[] digits, int from, int length) {
    putBytes(position, DECIMAL, digits, from, length);
  }

  /** Puts the DECIMAL that is {@code unscaled} divided by 10 to the power of {@code scale}. */
  public final void putDecimal(int position, long unscaled, int scale) {
    if (scale < 0 || scale > ascii.length / 2) {
      put(position, BigDecimal.valueOf(unscaled, scale));
      return;
    }
    long rest = unscaled;
    int fraction = scale;
    for (; fraction > 0 && rest % 10 == 0; fraction--) {
      rest /= 10;
    }
    int first = ascii.length;
    for (int written = 0; rest != 0 || written <= fraction; written++, rest /= 10) {
      if (written == fraction && fraction > 0) {
        ascii[--first] = '.';
      }
      ascii[--first] = (byte) ('0' + Math.abs(rest % 10));
    }
    if (unscaled < 0) {
      ascii[--first] = '-';
    }
    putDecimal(position, ascii, first, ascii.length - first);
  }

  /** Puts text in UTF-8. */
  public final void putText(int position, byte[] text, int from, int length) {
    boolean isPadded = places == null ? arePadded : buffer.padded[position];
    putBytes(position, isPadded ? PADDED : TEXT, text, from, length);
  }

  /** Puts a string. Only one that is long or not ASCII allocates. */
  public final void putText(int position, String text) {
    int length = text.length();
    int seen = length <= ascii.length ? 0 : 0x80;
    for (int i = 0; i < length && seen < 0x80; i++) {
      char letter = text.charAt(i);
      ascii[i] = (byte) letter;
      seen |= letter;
    }
    byte[] utf8 = seen < 0x80 ? ascii : text.getBytes(StandardCharsets.UTF_8);
    putText(position, utf8, 0, seen < 0x80 ? length : utf8.length);
  }

  /** Puts an array, and returns the places of its items. They last until the next array or map. */
  public final Cells putArray(int position, int length) {
    if (length < 0) {
      throw new IllegalArgumentException("an array of " + length + " items");
    }
    int first = buffer.reserve((long) InputBuffer.CELL * length);
    buffer.put(place(position), ITEMS, length, first);
    items = items == null ? new Cells(buffer, null) : items;
    return items.moveTo(first, length, false);
  }

  /**
   * Puts a map, and returns the places of its keys and values in turn, as {@link #putArray} does.
   */
  public final Cells putMap(int position, int entries) {
    return putArray(position, Math.multiplyExact(2, entries));
  }

  /**
   * Puts null, a string, a character, an enum's name, a boolean, any of the JDK's boxed or big
   * numbers, a date or a time. {@code LocalDate}, {@code LocalDateTime} and the classes of {@code
   * java.sql} go as they read, and an {@code Instant} as it reads in UTC.
   *
   * @throws ScoreDataException for a value of any other class
   */
  public final void put(int position, Object value) {
    if (value instanceof String) {
      putText(position, (String) value);
    } else if (value instanceof Double) {
      putDouble(position, (Double) value);
    } else if (value instanceof Integer) {
      putLong(position, (Integer) value);
    } else if (value == null) {
      putNull(position);
    } else {
      RareValues.put(this, position, value);
    }
  }

  private void putBytes(int position, int tag, byte[] source, int from, int length) {
    if (length < 0) {
      throw new IndexOutOfBoundsException("a text of " + length + " bytes");
    }
    long payload =
        length <= INLINE ? pack(source, from, length) : buffer.append(source, from, length);
    buffer.put(place(position), tag, length, payload);
  }

  /** Up to 8 bytes. The reads overlap, as the end of a loop would often be mispredicted. */
  private static long pack(byte[] source, int from, int length) {
    if (length >= 4) {
      return four(source, from) | four(source, from + length - 4) << 8 * (length - 4);
    }
    if (length == 0) {
      return 0;
    }
    return one(source, from, 0) | one(source, from, length >> 1) | one(source, from, length - 1);
  }

  private static long four(byte[] source, int from) {
    return one(source, from, 0)
        | one(source, from, 1)
        | one(source, from, 2)
        | one(source, from, 3);
  }

  private static long one(byte[] source, int from, int place) {
    return (source[from + place] & 0xFFL) << 8 * place;
  }
}
