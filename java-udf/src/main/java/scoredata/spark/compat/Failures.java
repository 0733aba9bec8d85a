package scoredata.spark.compat;

import java.lang.reflect.Constructor;
import java.util.Collections;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import scala.Option;
import scoredata.ScoreDataException;
import scoredata.host.Reflection;

/** Throws as Scala does, which declares no exceptions. */
public final class Failures {
  private Failures() {}

  /** Throws anything. The result is there so that a caller can write {@code throw}. */
  @SuppressWarnings("unchecked") // The cast is erased, which is its purpose.
  public static <T extends Throwable> RuntimeException raise(Throwable failure) throws T {
    throw (T) failure;
  }

  /**
   * Refuses a query as Spark's analyzer does, so that every client shows the message. The
   * constructor's other parameters, which differ between releases, take their defaults.
   */
  public static RuntimeException refuse(String message) {
    for (Constructor<?> constructor : AnalysisException.class.getConstructors()) {
      Class<?>[] types = constructor.getParameterTypes();
      if (types.length > 2 && types[0] == String.class && types[1] == Option.class) {
        Object[] arguments = Stream.of(types).map(it -> defaultOf(it, message)).toArray();
        throw raise(Reflection.make(AnalysisException.class, arguments));
      }
    }
    throw new ScoreDataException(message);
  }

  private static Object defaultOf(Class<?> type, String message) {
    if (type == String.class) {
      return message;
    } else if (type.isArray()) {
      return java.lang.reflect.Array.newInstance(type.getComponentType(), 0);
    }
    return type == Option.class ? Option.empty() : Trees.map(Collections.emptyMap());
  }
}
