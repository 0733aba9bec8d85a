package scoredata.hive.compat;

import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.WritableConstantHiveDecimalObjectInspector;
import scoredata.host.Reflection;

/**
 * Spark, and Hive's vectorized tasks, force a DECIMAL constant into DECIMAL(38,18). That makes a
 * large one NULL, and rounds a small one.
 */
public final class LongDecimals {
  private LongDecimals() {}

  /** A constant among the columns that would become another double, or null. */
  public static HiveDecimal among(ObjectInspector[] columns) {
    for (ObjectInspector column : columns) {
      if (column instanceof WritableConstantHiveDecimalObjectInspector) {
        // In Spark the getter has forced it already.
        HiveDecimalWritable stored = (HiveDecimalWritable) Reflection.field(column, "value");
        HiveDecimal value = stored == null ? null : stored.getHiveDecimal();
        HiveDecimal forced = HiveDecimal.enforcePrecisionScale(value, 38, 18);
        if (value != null && (forced == null || forced.doubleValue() != value.doubleValue())) {
          return value;
        }
      }
    }
    return null;
  }
}
