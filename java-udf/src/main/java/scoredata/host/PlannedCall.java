package scoredata.host;

import scoredata.ModelFiles;
import scoredata.Plan;

/** A call that one adapter has planned, so that another can run it. */
public interface PlannedCall {
  /** Its columns are the call's last arguments, or if they have names, the last one's fields. */
  Plan plan();

  /** The very files that were planned. */
  ModelFiles files();
}
