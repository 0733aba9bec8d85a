package scoredata.hive.compat;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;
import scoredata.ScoreDataException;
import scoredata.host.Reflection;
import scoredata.spark.compat.SparkFiles;

/** What Spark SQL knows of a value, but does not pass through Hive's interfaces. */
public final class Spark {
  private static final Class<?> SETTINGS = Reflection.find("org.apache.spark.sql.internal.SQLConf");

  private Spark() {}

  public static boolean isHost() {
    return SETTINGS != null;
  }

  /** Whether this thread is the driver's, at work on a query. */
  public static boolean isPlanning() {
    return isHost() && SparkFiles.session() != null;
  }

  /**
   * How the running query shows timestamps. Spark passes instants, whose clock reading is that of
   * the session's time zone, not the JVM's.
   */
  static Function<Timestamp, LocalDateTime> clock() {
    try {
      Class<?> times =
          Class.forName(
              "org.apache.spark.sql.catalyst.util.DateTimeUtils", true, SETTINGS.getClassLoader());
      Object settings = SETTINGS.getMethod("get").invoke(null);
      Object zoneName = SETTINGS.getMethod("sessionLocalTimeZone").invoke(settings);
      ZoneId zone = (ZoneId) times.getMethod("getZoneId", String.class).invoke(null, zoneName);
      // Unlike toInstant, this undoes Spark's change of calendar for early dates.
      MethodHandle toMicros =
          MethodHandles.publicLookup()
              .findStatic(
                  times, "fromJavaTimestamp", MethodType.methodType(long.class, Timestamp.class));
      return time -> LocalDateTime.ofInstant(instant(toMicros, time), zone);
    } catch (ReflectiveOperationException e) {
      throw unreadable(e);
    }
  }

  private static Instant instant(MethodHandle toMicros, Timestamp time) {
    try {
      return Instant.EPOCH.plus((long) toMicros.invokeExact(time), ChronoUnit.MICROS);
    } catch (Throwable e) {
      throw unreadable(e);
    }
  }

  private static ScoreDataException unreadable(Throwable cause) {
    return new ScoreDataException(
        "cannot read a TIMESTAMP of this Spark (" + cause + "); pass a number or a string", cause);
  }
}
