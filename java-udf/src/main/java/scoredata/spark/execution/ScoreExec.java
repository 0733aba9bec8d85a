package scoredata.spark.execution;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scoredata.spark.compat.Trees;
import scoredata.spark.expressions.ScoreCall;

/**
 * Runs calls on whole batches, and appends two columns for each: its results and its problems. It
 * takes a scan's vectors as they are, and collects the rows of any other input.
 */
@SuppressWarnings("serial") // Scala's lists are serializable, though their interface is not.
public final class ScoreExec extends SparkPlan {
  private static final long serialVersionUID = 1L;

  private final scala.collection.immutable.List<Expression> calls;
  private final scala.collection.immutable.List<Expression> guards;
  private final scala.collection.immutable.List<Attribute> results;
  private final SparkPlan child;
  private Counters counters;

  /**
   * Makes the operator.
   *
   * @param calls each with columns and constants as its arguments
   * @param guards for each call, TRUE or the column that tells which rows to score
   */
  public ScoreExec(
      scala.collection.Seq<Expression> calls,
      scala.collection.Seq<Expression> guards,
      scala.collection.Seq<Attribute> results,
      SparkPlan child) {
    this.calls = Trees.seq(Trees.list(calls));
    this.guards = Trees.seq(Trees.list(guards));
    this.results = Trees.seq(Trees.list(results));
    this.child = child;
  }

  @Override
  public String nodeName() {
    return "ScoreData";
  }

  @Override
  public String argString(int mostFields) {
    List<Expression> conditions = Trees.list(guards);
    List<Object> columns = Trees.list(results);
    StringJoiner text = new StringJoiner(", ", "[", "]");
    for (Object call : Trees.list(calls)) {
      Expression guard = conditions.remove(0);
      text.add(
          call + " AS " + columns.remove(0) + (guard instanceof Literal ? "" : " IF " + guard));
      columns.remove(0);
    }
    return text.toString();
  }

  @Override
  public scala.collection.immutable.Seq<Attribute> output() {
    List<Attribute> columns = Trees.output(child);
    columns.addAll(Trees.list(results));
    return Trees.seq(columns);
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Trees.<Expression>seq(Trees.list(results)));
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public scala.collection.immutable.Seq<SortOrder> outputOrdering() {
    return Trees.seq(Trees.listOf(child, "outputOrdering"));
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Trees.map(counters().byName());
  }

  private synchronized Counters counters() {
    counters = counters == null ? new Counters(sparkContext()) : counters;
    return counters;
  }

  @Override
  public boolean supportsColumnar() {
    return child.supportsColumnar()
        && Trees.list(guards).stream().allMatch(it -> it instanceof Literal);
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    ArrayList<Step> steps = steps();
    return child
        .executeColumnar()
        .toJavaRDD()
        .mapPartitions(input -> new ScoredBatches(input, steps))
        .rdd();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    ArrayList<Step> steps = steps();
    StructType schema = child.schema();
    return child
        .execute()
        .toJavaRDD()
        .mapPartitions(input -> new ScoredRows(input, schema, steps))
        .rdd();
  }

  private ArrayList<Step> steps() {
    ArrayList<Step> steps = new ArrayList<>();
    List<Expression> conditions = Trees.list(guards);
    for (ScoreCall call : Trees.<ScoreCall>list(calls)) {
      steps.add(new Step(call, conditions.get(steps.size()), Trees.output(child), counters()));
    }
    return steps;
  }

  /** The narrower type gives it the signatures of both Scalas. */
  @Override
  public scala.collection.immutable.Seq<SparkPlan> children() {
    return Trees.seq(Collections.singletonList(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> others) {
    return new ScoreExec(calls, guards, results, Trees.<SparkPlan>list(others).get(0));
  }

  /** The same under its signature in Scala 2.13. */
  public TreeNode<SparkPlan> withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> others) {
    return withNewChildrenInternal((scala.collection.IndexedSeq<SparkPlan>) others);
  }

  @Override
  public int productArity() {
    return elements().length;
  }

  @Override
  public Object productElement(int position) {
    return elements()[position];
  }

  /** What Spark copies it from, in the order of the constructor. */
  private Object[] elements() {
    return new Object[] {calls, guards, results, child};
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof ScoreExec;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ScoreExec && Arrays.equals(elements(), ((ScoreExec) other).elements());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(elements());
  }

  /**
   * Spark would find the fields of its JSON through Scala's reflection, which sees no Java class.
   */
  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // The items' class differs between releases.
  public scala.collection.immutable.List jsonFields() {
    return Trees.seq(Collections.emptyList());
  }
}
