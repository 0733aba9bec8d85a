package scoredata;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * An aggregate function's state for one group of rows. It serves one thread at a time. It lies
 * wholly on the heap, so it needs no closing, and its size does not grow with the rows.
 */
public final class Aggregation {
  private static final int WAITING_BYTES = 256 << 10;
  private static final byte[] NOTHING = {};

  private final Function function;

  /** The native state, serialized; empty until there is one. */
  private byte[] state = NOTHING;

  /** Single rows, each after its size. One native call folds them into the state. */
  private byte[] waiting = NOTHING;

  private int waitingLength;
  private Scorer lastScorer;

  /** Starts with no rows. */
  public Aggregation(Function function) {
    if (!function.isAggregate()) {
      throw new IllegalArgumentException(function + " is no aggregate");
    }
    this.function = function;
  }

  /**
   * Adds a row. Rows wait, and are run some thousands at a time, so their scorer must stay open
   * until the state is read or {@link #flush} is called.
   */
  public void add(Row row) {
    use(row.scorer);
    InputBuffer cells = row.scorer.wholeRow();
    int needed = waitingLength + Integer.BYTES + cells.length();
    if (needed > waiting.length) {
      waiting =
          Arrays.copyOf(waiting, Math.max(needed, Math.min(2 * waiting.length, WAITING_BYTES)));
    }
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
      waiting[waitingLength++] = (byte) (cells.length() >> shift);
    }
    cells.at(0).get(waiting, waitingLength, cells.length());
    waitingLength = needed;
    if (waitingLength + Integer.BYTES + cells.length() > WAITING_BYTES) {
      flush(row.scorer);
    }
  }

  /** Adds the rows of a batch. */
  public void add(Batch batch) {
    flush(batch.scorer);
    state = batch.rows() == 0 ? state : batch.scorer.addBatch(state);
  }

  private void use(Scorer scorer) {
    if (scorer != lastScorer) {
      if (scorer.plan().function() != function) {
        throw new IllegalArgumentException("the rows are not planned for " + function);
      } else if (hasWaitingRows() && !scorer.plan().equals(lastScorer.plan())) {
        flush(lastScorer);
      }
      lastScorer = scorer;
    }
  }

  /** Whether rows are waiting for {@link #flush}. */
  public boolean hasWaitingRows() {
    return waitingLength > 0;
  }

  /** Runs the waiting rows now, with any open scorer of their plan. */
  public void flush(Scorer scorer) {
    use(scorer);
    int length = waitingLength;
    if (length > 0) {
      state = scorer.addRows(state, waiting, length);
      waitingLength = 0;
    }
  }

  /** The state, for {@link #merge} in this or another process. It is empty without rows. */
  public byte[] toBytes() {
    return settled().clone();
  }

  private byte[] settled() {
    if (hasWaitingRows()) {
      flush(lastScorer);
    }
    return state;
  }

  /** Adds the rows of another aggregation, given as its {@link #toBytes}. It needs no model. */
  public void merge(byte[] other) {
    if (state.length == 0) {
      state = other.clone();
    } else if (other.length > 0) {
      state = NativeMethods.merge(function.sqlName(), state, other);
    }
  }

  /** The result, as one row; or null if there were no rows. More can be added afterwards. */
  public Results result() {
    if (settled().length == 0) {
      return null;
    }
    ByteBuffer reply = ByteBuffer.wrap(NativeMethods.finish(function.sqlName(), state));
    return new Results(function.resultType(), null)
        .read(reply.order(ByteOrder.LITTLE_ENDIAN), 1, 0);
  }

  /** The heap that it takes, in bytes. */
  public int size() {
    return state.length + waiting.length;
  }
}
