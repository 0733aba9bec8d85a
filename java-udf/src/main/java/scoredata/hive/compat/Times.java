package scoredata.hive.compat;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.function.Function;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import scoredata.Cells;
import scoredata.ScoreDataException;

/**
 * Copies dates and timestamps into cells, on any host. Hive 3 replaced their classes, so they are
 * reached by name. A timestamp's clock reading is taken as UTC, whatever the JVM's time zone.
 */
public final class Times {
  private static final Getter DAYS = new Getter("DateWritableV2", "getDays", long.class);
  private static final Getter SECONDS = new Getter("TimestampWritableV2", "getSeconds", long.class);
  private static final Getter NANOS = new Getter("TimestampWritableV2", "getNanos", long.class);
  private static final Getter OLD_DAYS = new Getter("DateWritable", "getDays", long.class);
  private static final Getter OLD_TIMESTAMP =
      new Getter("TimestampWritable", "getTimestamp", Object.class);

  /** Set at the first timestamp, when a query is running in this thread. */
  private Function<Timestamp, LocalDateTime> clock;

  /** Makes one for a column. */
  public Times() {}

  /** Returns false, having put nothing, if the value is of no class known here. */
  public boolean putDate(Cells row, int cell, Object value) {
    if (DAYS.reads(value)) {
      row.putDate(cell, (int) DAYS.number(value));
    } else if (OLD_DAYS.reads(value)) {
      row.putDate(cell, (int) OLD_DAYS.number(value));
    } else if (value instanceof Date) {
      row.putDate(cell, (int) ((Date) value).toLocalDate().toEpochDay());
    } else {
      return false;
    }
    return true;
  }

  /** Returns false, having put nothing, if the value is of no class known here. */
  public boolean putTimestamp(Cells row, int cell, Object value) {
    if (SECONDS.reads(value)) {
      row.putTimestamp(cell, SECONDS.number(value), (int) NANOS.number(value));
    } else if (OLD_TIMESTAMP.reads(value)) {
      return putTimestamp(row, cell, OLD_TIMESTAMP.object(value));
    } else if (value instanceof Timestamp) {
      if (clock == null) {
        clock = Spark.isHost() ? Spark.clock() : Timestamp::toLocalDateTime;
      }
      LocalDateTime reading = clock.apply((Timestamp) value);
      row.putTimestamp(cell, reading.toEpochSecond(ZoneOffset.UTC), reading.getNano());
    } else {
      return false;
    }
    return true;
  }

  /** A method of one of Hive's writables, which this host may lack. */
  private static final class Getter {
    private Class<?> owner;
    private MethodHandle method;

    Getter(String className, String methodName, Class<?> result) {
      ClassLoader hive = PrimitiveObjectInspector.class.getClassLoader();
      try {
        Class<?> found = Class.forName("org.apache.hadoop.hive.serde2.io." + className, true, hive);
        method =
            MethodHandles.publicLookup()
                .unreflect(found.getMethod(methodName))
                .asType(MethodType.methodType(result, Object.class));
        owner = found;
      } catch (ReflectiveOperationException absent) {
        owner = Void.class;
      }
    }

    boolean reads(Object value) {
      return owner.isInstance(value);
    }

    long number(Object value) {
      try {
        return (long) method.invokeExact(value);
      } catch (Throwable e) {
        throw unreadable(e);
      }
    }

    Object object(Object value) {
      try {
        return method.invokeExact(value);
      } catch (Throwable e) {
        throw unreadable(e);
      }
    }

    private ScoreDataException unreadable(Throwable cause) {
      return new ScoreDataException("cannot read a " + owner.getSimpleName(), cause);
    }
  }
}
