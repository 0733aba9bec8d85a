package scoredata;

/**
 * The one row that a {@link Scorer} runs next. A position is that of a column in the plan's {@link
 * Schema}. It may hold 64 MiB of text.
 */
public final class Row extends Cells {
  final Scorer scorer;

  Row(Scorer scorer, InputBuffer buffer) {
    super(buffer, buffer.places);
    this.scorer = scorer;
  }
}
