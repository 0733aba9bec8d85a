package scoredata.hive.planning;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Description;
import scoredata.Function;

/** Recognizes our functions by their classes' names, since those can come from another loader. */
public final class OwnFunctions {
  private static final List<String> BASES =
      Arrays.asList("scoredata.hive.ModelUDF", "scoredata.hive.ModelUDAF");

  private OwnFunctions() {}

  /** The function that a class is, or null if the class is null or none of ours. */
  public static Function of(Class<?> given) {
    Class<?> type = given;
    while (type != null
        && (type.getSuperclass() == null || !BASES.contains(type.getSuperclass().getName()))) {
      type = type.getSuperclass();
    }
    String name = type == null ? null : type.getAnnotation(Description.class).name();
    return Stream.of(Function.values())
        .filter(it -> it.sqlName().equals(name))
        .findAny()
        .orElse(null);
  }
}
