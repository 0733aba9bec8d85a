package scoredata.host;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import scoredata.ScoreDataException;

/**
 * Reaches what only some hosts have, by name, for the two {@code compat} packages. A failure of the
 * host is its exception's cause.
 */
public final class Reflection {
  private Reflection() {}

  /** One of the host's classes, or null. */
  public static Class<?> find(String name) {
    try {
      return Class.forName(name, false, Reflection.class.getClassLoader());
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  /** Whether an object has a public method of this name, for so many arguments. */
  public static boolean has(Object target, String name, int arguments) {
    return method(target, name, new Object[arguments]).isPresent();
  }

  /** Calls a public method, which is static if {@code target} is a class. */
  public static Object call(Object target, String name, Object... arguments) {
    Method method =
        method(target, name, arguments)
            .orElseThrow(() -> unreachable(name, new NoSuchMethodException()));
    return invoke(method, target, arguments);
  }

  public static Object invoke(Method method, Object target, Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw unreachable(method.getName(), e.getCause());
    } catch (IllegalAccessException e) {
      throw unreachable(method.getName(), e);
    }
  }

  /** Calls the public constructor that takes these arguments. */
  public static <T> T make(Class<T> type, Object... arguments) {
    try {
      for (Constructor<?> constructor : type.getConstructors()) {
        if (takes(constructor.getParameterTypes(), arguments)) {
          return type.cast(constructor.newInstance(arguments));
        }
      }
      throw new NoSuchMethodException();
    } catch (ReflectiveOperationException e) {
      throw unreachable("a new " + type.getSimpleName(), e.getCause() == null ? e : e.getCause());
    }
  }

  /**
   * Calls a method that takes nothing and returns the named class, and looks at no other. The
   * methods of SparkEnv cannot be listed in Spark 4.3, where one names a class that is absent.
   */
  public static Object callAlone(Object target, String name, String result) {
    MethodType type = MethodType.methodType(find(result));
    try {
      return target instanceof Class
          ? MethodHandles.lookup().findStatic((Class<?>) target, name, type).invoke()
          : MethodHandles.lookup().findVirtual(target.getClass(), name, type).invoke(target);
    } catch (Throwable e) {
      throw unreachable(name, e);
    }
  }

  /** Reads a field that the object's own class declares. */
  public static Object field(Object target, String name) {
    try {
      return get(target, target.getClass().getDeclaredField(name));
    } catch (NoSuchFieldException e) {
      throw unreachable(name, e);
    }
  }

  public static Object get(Object target, Field field) {
    try {
      field.setAccessible(true);
      return field.get(target);
    } catch (IllegalAccessException e) {
      throw unreachable(field.getName(), e);
    }
  }

  /** Sets a field, even a final one. */
  public static void set(Object target, Field field, Object value) {
    try {
      field.setAccessible(true);
      field.set(target, value);
    } catch (IllegalAccessException e) {
      throw unreachable(field.getName(), e);
    }
  }

  private static Optional<Method> method(Object target, String name, Object[] arguments) {
    Class<?> type = target instanceof Class ? (Class<?>) target : target.getClass();
    return Arrays.stream(type.getMethods())
        .filter(it -> it.getName().equals(name) && takes(it.getParameterTypes(), arguments))
        .findFirst();
  }

  private static boolean takes(Class<?>[] types, Object[] arguments) {
    boolean fits = types.length == arguments.length;
    for (int i = 0; fits && i < types.length; i++) {
      Class<?> type = types[i] == boolean.class ? Boolean.class : types[i];
      fits = arguments[i] == null || type.isInstance(arguments[i]);
    }
    return fits;
  }

  private static ScoreDataException unreachable(String name, Throwable cause) {
    return new ScoreDataException("cannot ask the host for " + name + " (" + cause + ")", cause);
  }
}
