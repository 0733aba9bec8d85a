package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The function {@code scoredata}: the score of a row, as a DOUBLE. */
@Description(
    name = "scoredata",
    value =
        "_FUNC_(['model?options',] feature, ...) - Scores a row with a tree model: the value, the positive class's probability, or the class index",
    extended =
        "The model is a file given to ADD FILE, or one under models/ in an added JAR; without it, the JAR's default model scores.\n"
            + "Features go by name in one struct, or in the model's order, which scoredata_info lists.\n"
            + "Options include null=auto|missing|null|error, unseen=error|missing|null, output=score|margin|class|calibrated and bind=auto|name|position; an unknown one gets the whole list.\n"
            + "Example:\n  > SELECT _FUNC_('wage.zip?unseen=missing', AGEP, COW, SCHL) FROM adult_data_set;")
public class ScoreDataUDF extends ModelUDF {
  /** Hosts create the function by reflection. */
  public ScoreDataUDF() {}
}
