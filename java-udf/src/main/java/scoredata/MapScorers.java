package scoredata;

import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * The idle scorers of one function of a {@link Model}. There are as many as threads have needed at
 * once, however many threads come and go.
 */
final class MapScorers {
  private static final int SLOTS = 64;

  /** Slots lie a cache line apart, so that threads do not slow each other. */
  private static final int STRIDE = 16;

  private final Scorer original;
  private final String[] columns;

  /** A thread mostly finds the one that it left in its slot. */
  private final AtomicReferenceArray<MapScorer> slots = new AtomicReferenceArray<>(SLOTS * STRIDE);

  private final Queue<MapScorer> others = new ConcurrentLinkedQueue<>();

  MapScorers(Scorer original, List<String> columns) {
    this.original = original;
    this.columns = columns.toArray(new String[0]);
  }

  private static int slot() {
    return (System.identityHashCode(Thread.currentThread()) & SLOTS - 1) * STRIDE;
  }

  MapScorer take() {
    MapScorer idle = slots.getAndSet(slot(), null);
    idle = idle == null ? others.poll() : idle;
    return idle == null ? new MapScorer(original.fork(), columns) : idle;
  }

  void giveBack(MapScorer scorer) {
    if (!slots.compareAndSet(slot(), null, scorer)) {
      others.add(scorer);
    }
  }

  /** One that is in use is freed once it is collected. */
  void close() {
    original.close();
    for (int slot = 0; slot < slots.length(); slot += STRIDE) {
      Optional.ofNullable(slots.getAndSet(slot, null)).ifPresent(others::add);
    }
    for (MapScorer idle = others.poll(); idle != null; idle = others.poll()) {
      idle.close();
    }
  }
}
