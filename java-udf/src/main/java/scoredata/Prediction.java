package scoredata;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a model says of one row. It is immutable. */
public final class Prediction {
  private final boolean isNull;
  private final double score;
  private final String label;
  private final Map<String, Double> probabilities = new LinkedHashMap<>();
  private final List<String> warnings = new ArrayList<>();

  /** Copies the only row of the function {@link Function#PREDICT}. */
  Prediction(Results results) {
    ResultColumn row = results.column();
    isNull = row.isNull(0);
    score = row.part(0).getDouble(0);
    label = row.part(1).isNull(0) ? null : row.part(1).getString(0);
    ResultColumn byLabel = row.part(2);
    for (int i = byLabel.start(0); i < byLabel.end(0); i++) {
      probabilities.put(byLabel.part(0).getString(i), byLabel.part(1).getDouble(i));
    }
    for (int i = row.part(3).start(0); i < row.part(3).end(0); i++) {
      warnings.add(row.part(3).part(0).getString(i));
    }
  }

  /** Whether an option such as {@code unseen=null} has left the row without a result. */
  public boolean isNull() {
    return isNull;
  }

  /** What {@link Model#score} returns. */
  public double score() {
    return score;
  }

  /** The class by the trainer's own rule, or null unless the model is a classifier. */
  public String label() {
    return label;
  }

  /** Each class's probability by its label; none unless the model is a classifier. */
  public Map<String, Double> probabilities() {
    return Collections.unmodifiableMap(probabilities);
  }

  /** Each unseen or invalid value that an option let through. */
  public List<String> warnings() {
    return Collections.unmodifiableList(warnings);
  }

  @Override
  public String toString() {
    return String.format(
        "{score=%s, label=%s, probabilities=%s, warnings=%s}",
        score, label, probabilities, warnings);
  }
}
