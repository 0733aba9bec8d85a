package scoredata;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A function's result for each row of a run. They last until their {@link Scorer} starts other
 * rows.
 *
 * <p>A row that has failed has no result: reading it throws a {@link ScoreDataException} with its
 * {@link #problem}. So a bad row matters only if it is used.
 */
public final class Results {
  /** What can become of a row. */
  public enum Flag {
    /** An option let a category through that the model does not know. */
    UNSEEN,
    /** An option let text through that is no number. */
    INVALID,
    /** An option made the result NULL. */
    NULL,
    /** It cannot be scored. */
    FAILED
  }

  private static final int FAILED = 1 << Flag.FAILED.ordinal();

  private final IntFunction<String> problems;

  /** In the order of their heads, which rust-core/jni/src/results.rs describes. */
  private final ResultColumn[] columns;

  private ByteBuffer bytes;
  private int rows;
  private int anyFlags;

  Results(Type type, IntFunction<String> problems) {
    this.problems = problems;
    List<ResultColumn> all = new ArrayList<>();
    ResultColumn.add(type, this, true, all);
    columns = all.toArray(new ResultColumn[0]);
  }

  Results read(ByteBuffer reply, int count, int flags) {
    if (bytes != reply) {
      bytes = reply;
    }
    rows = count;
    anyFlags = flags;
    for (ResultColumn column : columns) {
      column.read(reply);
    }
    return this;
  }

  void expire() {
    rows = 0;
    for (ResultColumn column : columns) {
      column.expire();
    }
  }

  /** The number of rows. */
  public int rows() {
    return rows;
  }

  /** The whole result. */
  public ResultColumn column() {
    return columns[0];
  }

  /** One field of a result that is a struct. */
  public ResultColumn column(String field) {
    return columns[0].part(field);
  }

  /** Whether a row has a flag. */
  public boolean has(int row, Flag flag) {
    if (row < 0 || row >= rows) {
      throw new IndexOutOfBoundsException("row " + row + " of " + rows);
    }
    return (bytes.get(columns.length * ResultColumn.HEAD + row) >> flag.ordinal() & 1) != 0;
  }

  /** Whether any row has any flag. Most runs have none, and then need no {@link #count}. */
  public boolean hasFlags() {
    return anyFlags != 0;
  }

  /** The number of rows that have a flag. */
  public int count(Flag flag) {
    int count = 0;
    for (int row = 0; (anyFlags >> flag.ordinal() & 1) != 0 && row < rows; row++) {
      count += has(row, flag) ? 1 : 0;
    }
    return count;
  }

  /** Whether a row cannot be scored. */
  public boolean isFailed(int row) {
    return (anyFlags & FAILED) != 0 && has(row, Flag.FAILED);
  }

  /** Why a row cannot be scored, or null if it can. The text is made only now. */
  public String problem(int row) {
    return has(row, Flag.FAILED) ? problems.apply(row) : null;
  }

  /** Throws the problem of a row that has failed. */
  void check(int row) {
    if (isFailed(row)) {
      throw new ScoreDataException(problem(row));
    }
  }
}
