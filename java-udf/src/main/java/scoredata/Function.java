package scoredata;

import java.nio.ByteBuffer;

/** What can be asked of a model. Each is the SQL function of the same name. */
public enum Function {
  /** The score, as a DOUBLE. */
  SCORE("scoredata", "The value, the positive class's probability, or the class index"),
  /**
   * A struct of {@code score}, {@code label}, {@code probabilities}, {@code warnings} and {@code
   * model}.
   */
  PREDICT("scoredata_predict", "The score, label, probabilities and warnings"),
  /** A struct of {@code score}, {@code label}, {@code problem} and {@code model}. No row fails. */
  TRY("scoredata_try", "The score and label, or else the problem; no row fails"),
  /** A map of each output's score, by the output's name. */
  OUTPUTS("scoredata_outputs", "The score of each of a model's outputs, by name"),
  /** An array of structs of {@code feature}, {@code value} and {@code contribution}. */
  EXPLAIN("scoredata_explain", "What each feature adds to the margin, largest first"),
  /** A map of the columns that the final estimator is fed, by name. */
  PREPARED("scoredata_prepared", "What the final estimator is fed, by name"),
  /** An array of the leaf that is reached in each tree. */
  LEAVES("scoredata_leaves", "The leaf reached in each tree"),
  /** Why the row cannot be scored, or NULL. No row fails. */
  PROBLEM("scoredata_problem", "Why a row cannot be scored, or NULL"),
  /** What the model is and needs, as JSON. It takes no columns. */
  INFO("scoredata_info", "What a model is and needs, as JSON; it takes no features"),
  /** An aggregate: how well the rows fit the model. */
  AUDIT("scoredata_audit", "An aggregate: how well the rows fit the model"),
  /** An aggregate: the JSON of the rows that the option {@code baseline} takes, as a STRING. */
  BASELINE("scoredata_baseline", "An aggregate: the JSON that the option baseline takes"),
  /** An aggregate of two models: what changes from the first to the second. */
  COMPARE("scoredata_compare", "An aggregate: what changes from one model to another"),
  /** An aggregate of a label, a score and perhaps a weight. It takes no model. */
  METRICS(
      "scoredata_metrics", "An aggregate of a label, a score and perhaps a weight: AUC and more");

  private final String sqlName;
  private final String summary;
  private volatile Facts facts;

  Function(String sqlName, String summary) {
    this.sqlName = sqlName;
    this.summary = summary;
  }

  /** Its name in SQL, such as {@code scoredata_predict}. */
  public String sqlName() {
    return sqlName;
  }

  /** What it returns, in a line. */
  public String summary() {
    return summary;
  }

  /** The type of its result. */
  public Type resultType() {
    return facts().resultType;
  }

  /** The number of models that it takes. */
  public int models() {
    return facts().models;
  }

  /** Whether it has one result for many rows, which an {@link Aggregation} collects. */
  public boolean isAggregate() {
    return facts().isAggregate;
  }

  /** Whether columns may stand in any order, because finding that out is its job. */
  public boolean takesAnyOrder() {
    return facts().takesAnyOrder;
  }

  /** Whether it has a result for a row that cannot be scored, so that no row fails. */
  public boolean reportsFailures() {
    return facts().reportsFailures;
  }

  private Facts facts() {
    if (facts == null) {
      NativeLoader.load();
      facts = new Facts(ByteBuffer.wrap(NativeMethods.describe(sqlName)));
    }
    return facts;
  }

  /** What the native library says of a function. */
  private static final class Facts {
    final int models;
    final boolean isAggregate;
    final boolean takesAnyOrder;
    final boolean reportsFailures;
    final Type resultType;

    Facts(ByteBuffer in) {
      models = in.get();
      isAggregate = in.get() != 0;
      takesAnyOrder = in.get() != 0;
      reportsFailures = in.get() != 0;
      resultType = TypeCodec.read(in);
    }
  }
}
