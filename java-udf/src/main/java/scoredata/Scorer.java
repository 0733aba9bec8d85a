package scoredata;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.ToLongFunction;

/**
 * An open {@link Plan}, with the memory for one row or batch and its results. It serves one thread
 * at a time, and reuses the objects that it hands out.
 */
public final class Scorer implements AutoCloseable {
  private final Plan plan;
  private final long handle;
  private final InputBuffer input;
  private final Row row;
  private final Batch batch;
  private final Results results;
  private ByteBuffer attached;
  private ByteBuffer reply = InputBuffer.allocate(512);
  private boolean closed;

  /** The opener is given the owner of the handle that it returns. */
  Scorer(Plan plan, ToLongFunction<Object> opener) {
    this.plan = plan;
    handle = opener.applyAsLong(this);
    input = new InputBuffer(plan);
    row = new Row(this, input);
    batch = new Batch(this, input);
    results =
        new Results(plan.function().resultType(), at -> NativeMethods.problem(this, handle, at));
  }

  /** What it runs. */
  public Plan plan() {
    return plan;
  }

  /**
   * Starts a single row, each of whose used columns must then be put. The last results end here.
   */
  public Row row() {
    results.expire();
    input.clear(false);
    return row;
  }

  /** Starts a batch, each of whose used columns must then be put. The last results end here. */
  public Batch batch(int rows) {
    if (rows < 0) {
      throw new IllegalArgumentException("a batch of " + rows + " rows");
    }
    results.expire();
    input.clear(true);
    return batch.start(rows);
  }

  /** Runs the row that was last started. If it fails, its result throws when it is read. */
  public Results run(Row filled) {
    prepare(filled.scorer, false);
    return read(NativeMethods.runRow(this, handle), 1);
  }

  /** Runs the batch that was last started. A row that fails stops no other. */
  public Results run(Batch filled) {
    prepare(filled.scorer, true);
    return read(NativeMethods.runBatch(this, handle, batch.rows()), batch.rows());
  }

  /**
   * The result of a single row that could not be put: it has failed for this reason, unless the
   * function {@link Function#reportsFailures reports failures}.
   */
  public Results refuse(String problem) {
    attach();
    return read(NativeMethods.refuseRow(this, handle, Objects.requireNonNull(problem)), 1);
  }

  private void prepare(Scorer owner, boolean isBatch) {
    if (owner != this) {
      throw new IllegalArgumentException("these rows are another scorer's");
    }
    input.checkWhole(isBatch);
    if (input.bytes() != attached) {
      attach();
    }
  }

  private void attach() {
    if (plan.function().isAggregate()) {
      throw new IllegalStateException(plan.function() + " is an aggregate; use an Aggregation");
    }
    NativeMethods.attach(this, handle, input.bytes(), reply);
    attached = input.bytes();
  }

  private Results read(int answer, int rows) {
    if (answer >= 0) {
      return results.read(reply, rows, answer);
    }
    reply = InputBuffer.allocate((int) Math.min(Integer.MAX_VALUE, -3L * answer / 2));
    attach();
    return read(NativeMethods.reply(this, handle), rows);
  }

  /** Another scorer of the same plan. Threads may call this at once, if this one runs nothing. */
  synchronized Scorer fork() {
    return new Scorer(plan, owner -> NativeMethods.fork(this, handle, owner));
  }

  void checkOrder(String[] names) {
    NativeMethods.checkOrder(this, handle, names);
  }

  int[] bindKeys(String[] keys) {
    return NativeMethods.bindKeys(this, handle, keys);
  }

  /** The buffer, once it is known to hold a whole row. */
  InputBuffer wholeRow() {
    input.checkWhole(false);
    return input;
  }

  byte[] addRows(byte[] state, byte[] rows, int length) {
    return NativeMethods.addRows(this, handle, state, rows, length);
  }

  byte[] addBatch(byte[] state) {
    input.checkWhole(true);
    NativeMethods.attach(this, handle, input.bytes(), reply);
    return NativeMethods.addBatch(this, handle, state, batch.rows());
  }

  /** Frees the native memory now, where it would otherwise wait for a garbage collection. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      NativeMethods.release(this, handle);
    }
  }
}
