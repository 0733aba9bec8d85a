package scoredata.spark.execution;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import scoredata.spark.compat.Failures;

/** A task's rows, each with the results appended. It reads ahead by a batch of bounded size. */
final class ScoredRows implements Iterator<InternalRow> {
  private static final int MOST_ROWS = 1024;
  private static final int MOST_BYTES = 4 << 20;

  private final Iterator<InternalRow> input;
  private final StructType schema;
  private final List<Step> steps;
  private final JoinedRow joined = new JoinedRow();

  /** They point into the page, since the input reuses its row. */
  private final UnsafeRow[] rows = new UnsafeRow[MOST_ROWS];

  private final int[] offsets = new int[MOST_ROWS + 1];
  private final UnsafeRow[] selected = new UnsafeRow[MOST_ROWS];
  private final int[][] positions;
  private byte[] page = {};
  private int count;
  private int next;

  /** These three are null until they are needed. */
  private UnsafeProjection toUnsafe;

  private List<Step.Running> running;
  private ColumnarBatch results;

  /** What the input threw while it was read ahead. It counts only if that row is asked for. */
  private Exception postponed;

  ScoredRows(Iterator<InternalRow> input, StructType schema, List<Step> steps) {
    this.input = input;
    this.schema = schema;
    this.steps = steps;
    positions = new int[steps.size()][MOST_ROWS];
    Arrays.setAll(rows, it -> new UnsafeRow(schema.size()));
  }

  @Override
  public boolean hasNext() {
    if (next == count && postponed == null) {
      readAhead();
      score();
    }
    if (next == count && postponed != null) {
      throw Failures.raise(postponed);
    }
    return next < count;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return joined.apply(rows[next], results.getRow(next++));
  }

  private void readAhead() {
    count = next = 0;
    try {
      while (count < MOST_ROWS && offsets[count] < MOST_BYTES && input.hasNext()) {
        append(input.next());
      }
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      postponed = e;
    }
    for (int i = 0; i < count; i++) {
      rows[i].pointTo(
          page, (long) Platform.BYTE_ARRAY_OFFSET + offsets[i], offsets[i + 1] - offsets[i]);
    }
  }

  private void append(InternalRow given) {
    if (!(given instanceof UnsafeRow) && toUnsafe == null) {
      toUnsafe = UnsafeProjection.create(schema);
    }
    UnsafeRow row = given instanceof UnsafeRow ? (UnsafeRow) given : toUnsafe.apply(given);
    int end = Math.addExact(offsets[count], row.getSizeInBytes());
    if (end > page.length) {
      page = Arrays.copyOf(page, Math.max(end, Math.min(2 * page.length, 2 * MOST_BYTES)));
    }
    row.writeToMemory(page, (long) Platform.BYTE_ARRAY_OFFSET + offsets[count]);
    offsets[++count] = end;
  }

  private void score() {
    if (count == 0) {
      return;
    } else if (running == null) {
      running = Step.start(steps);
      results = new ColumnarBatch(Step.columnsOf(running).toArray(ColumnVector[]::new), MOST_ROWS);
    }
    for (int i = 0; i < steps.size(); i++) {
      Step.Running step = running.get(i);
      if (steps.get(i).guard < 0) {
        step.view.show(step.run(rows, count), count, null);
      } else {
        step.view.show(
            step.run(selected, select(steps.get(i).guard, positions[i])), count, positions[i]);
      }
    }
  }

  /** Selects the rows that pass a guard, notes where each row went, and returns their number. */
  private int select(int guard, int[] places) {
    int passed = 0;
    for (int row = 0; row < count; row++) {
      selected[passed] = rows[row];
      places[row] = rows[row].getBoolean(guard) ? passed++ : -1;
    }
    return passed;
  }
}
