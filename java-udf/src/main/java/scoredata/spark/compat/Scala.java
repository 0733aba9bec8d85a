package scoredata.spark.compat;

import static scoredata.host.Reflection.call;
import static scoredata.host.Reflection.find;
import static scoredata.host.Reflection.invoke;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reads Scala's values by reflection, which serves both of its releases. */
public final class Scala {
  private static final Class<?> ITERABLE = find("scala.collection.Iterable");
  private static final Class<?> PRODUCT = find("scala.Product");

  /** These are looked up once, because a long statement has very many parts. */
  private static final Method ITERATOR = method(ITERABLE, "iterator", 0);

  private static final Method FIELDS = method(PRODUCT, "productIterator", 0);
  private static final Method HAS_NEXT = method(find("scala.collection.Iterator"), "hasNext", 0);
  private static final Method NEXT = method(find("scala.collection.Iterator"), "next", 0);

  private Scala() {}

  public static boolean is(Object value, String className) {
    return value != null && value.getClass().getName().endsWith("." + className);
  }

  public static Object orNull(Object option) {
    return (Boolean) call(option, "isEmpty") ? null : call(option, "get");
  }

  public static List<Object> list(Object collection) {
    return items(invoke(ITERATOR, collection));
  }

  /** Calls a function through its interface, since a lambda's own class is not public. */
  public static Object apply(Object function, Object... arguments) {
    int count = arguments.length;
    return invoke(method(find("scala.Function" + count), "apply", count), function, arguments);
  }

  /** A value, and all that lies in its collections and case classes. */
  public static List<Object> parts(Object whole) {
    List<Object> parts = new ArrayList<>();
    parts.add(whole);
    for (int next = 0; next < parts.size(); next++) {
      Object part = parts.get(next);
      if (ITERABLE.isInstance(part)) {
        parts.addAll(list(part));
      } else if (PRODUCT.isInstance(part)) {
        parts.addAll(items(invoke(FIELDS, part)));
      }
    }
    return parts;
  }

  private static List<Object> items(Object iterator) {
    List<Object> items = new ArrayList<>();
    while ((Boolean) invoke(HAS_NEXT, iterator)) {
      items.add(invoke(NEXT, iterator));
    }
    return items;
  }

  private static Method method(Class<?> type, String name, int arguments) {
    try {
      return type.getMethod(
          name, Collections.nCopies(arguments, Object.class).toArray(new Class<?>[0]));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }
}
