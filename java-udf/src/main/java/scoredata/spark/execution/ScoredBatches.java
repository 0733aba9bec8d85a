package scoredata.spark.execution;

import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A task's batches, each with the results appended. Its own vectors are passed on as they are. */
final class ScoredBatches implements Iterator<ColumnarBatch> {
  private final Iterator<ColumnarBatch> input;
  private final List<Step> steps;

  /** Null until there is a batch, so that an empty partition loads no model. */
  private List<Step.Running> running;

  ScoredBatches(Iterator<ColumnarBatch> input, List<Step> steps) {
    this.input = input;
    this.steps = steps;
  }

  @Override
  public boolean hasNext() {
    return input.hasNext();
  }

  @Override
  public ColumnarBatch next() {
    ColumnarBatch batch = input.next();
    running = running == null ? Step.start(steps) : running;
    running.forEach(it -> it.run(batch));
    Stream<ColumnVector> own = IntStream.range(0, batch.numCols()).mapToObj(batch::column);
    return new ColumnarBatch(
        Stream.concat(own, Step.columnsOf(running)).toArray(ColumnVector[]::new), batch.numRows());
  }
}
