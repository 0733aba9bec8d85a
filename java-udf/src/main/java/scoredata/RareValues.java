package scoredata;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Puts Java's less common classes into cells. */
final class RareValues {
  private RareValues() {}

  static void put(Cells cells, int position, Object value) {
    if (value instanceof Long || value instanceof Short || value instanceof Byte) {
      cells.putLong(position, ((Number) value).longValue());
    } else if (value instanceof Float) {
      cells.putFloat(position, (Float) value);
    } else if (value instanceof Boolean) {
      cells.putBoolean(position, (Boolean) value);
    } else if (value instanceof BigDecimal || value instanceof BigInteger) {
      BigDecimal number = new BigDecimal(value.toString()).stripTrailingZeros();
      // Written out, an exponent could ask for gigabytes.
      String text =
          Math.abs((long) number.scale()) < 400 ? number.toPlainString() : number.toString();
      cells.putDecimal(position, text.getBytes(StandardCharsets.US_ASCII), 0, text.length());
    } else if (value instanceof CharSequence || value instanceof Character) {
      cells.putText(position, value.toString());
    } else if (value instanceof Enum) {
      cells.putText(position, ((Enum<?>) value).name());
    } else {
      putTime(cells, position, value);
    }
  }

  private static void putTime(Cells cells, int position, Object value) {
    if (value instanceof LocalDate
        && ((LocalDate) value).toEpochDay() == (int) ((LocalDate) value).toEpochDay()) {
      cells.putDate(position, (int) ((LocalDate) value).toEpochDay());
    } else if (value instanceof LocalDateTime) {
      putTime(cells, position, ((LocalDateTime) value).toInstant(ZoneOffset.UTC));
    } else if (value instanceof Instant) {
      cells.putTimestamp(position, ((Instant) value).getEpochSecond(), ((Instant) value).getNano());
    } else if (value instanceof java.sql.Date) {
      putTime(cells, position, ((java.sql.Date) value).toLocalDate());
    } else if (value instanceof java.sql.Timestamp) {
      putTime(cells, position, ((java.sql.Timestamp) value).toLocalDateTime());
    } else {
      throw new ScoreDataException(
          "cannot score this "
              + value.getClass().getName()
              + "; pass a number, a string, a boolean, a LocalDate or a LocalDateTime");
    }
  }
}
