package scoredata.host;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * An object for each thread that asks. Spark can share one function object between threads, and a
 * shared scorer would mix their rows. Each is opened on first use, so a function that is only
 * planned holds nothing native.
 */
public final class PerThread<T> {
  private final Supplier<T> opener;
  private final Consumer<T> closer;
  private final Map<Thread, Owned<T>> byThread = new ConcurrentHashMap<>();

  /** Read without a lock: a thread that sees another's object looks its own up. */
  private Owned<T> latest;

  /** Opens and closes the objects with these. */
  public PerThread(Supplier<T> opener, Consumer<T> closer) {
    this.opener = opener;
    this.closer = closer;
  }

  /** This thread's object. */
  public T get() {
    Owned<T> owned = latest;
    if (owned == null || owned.thread != Thread.currentThread()) {
      owned = byThread.get(Thread.currentThread());
      owned = owned == null ? open() : owned;
      latest = owned;
    }
    return owned.value;
  }

  /** A pool replaces its threads over time, so each new one closes the objects of the dead. */
  private Owned<T> open() {
    byThread.keySet().stream().filter(it -> !it.isAlive()).forEach(this::close);
    Owned<T> owned = new Owned<>(opener.get());
    byThread.put(owned.thread, owned);
    return owned;
  }

  /** Closes one thread's object. It opens a new one if it asks again. */
  public void close(Thread thread) {
    Owned<T> owned = byThread.remove(thread);
    if (owned != null) {
      latest = null;
      closer.accept(owned.value);
    }
  }

  /** Closes every thread's. */
  public void close() {
    byThread.keySet().forEach(this::close);
  }

  private static final class Owned<T> {
    final Thread thread = Thread.currentThread();
    final T value;

    Owned(T value) {
      this.value = value;
    }
  }
}
