package scoredata.hive;

import org.apache.hadoop.hive.ql.exec.Description;

/** The aggregate {@code scoredata_compare}: what changes when one model replaces another. */
@Description(
    name = "scoredata_compare",
    value =
        "_FUNC_('old?options', 'new?options', struct) - Compares two models: what breaks, how far"
            + " scores move, and why",
    extended =
        "Takes the columns of both models by name, or one list for both by position.\n"
            + "Example:\n  > SELECT _FUNC_('old.json', 'new.json', *).findings FROM customers;")
public class CompareUDAF extends ModelUDAF {
  /** Hosts create the function by reflection. */
  public CompareUDAF() {}
}
