package scoredata.sql;

import org.junit.jupiter.api.Nested;

/** Permanent functions in a Spark session that has the extension too. */
class ExtensionRolloutIT {
  @Nested
  @WithExtension
  class Rollout extends RolloutIT {}

  @Nested
  @WithExtension
  class Batches extends PermanentBatchesIT {}
}
