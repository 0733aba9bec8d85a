package scoredata.spark.compat;

import static scoredata.host.Reflection.call;

import java.util.function.Supplier;
import scoredata.host.PlannedCall;

/** The calls of our Hive functions, whose wrapper only a Spark with Hive support has. */
public final class HiveCalls {
  private HiveCalls() {}

  /** What an expression's function has planned, or null if it is no such call. */
  public static PlannedCall planOf(Object expression) {
    if (!isScalar(expression) && !Scala.is(expression, "HiveUDAFFunction")) {
      return null;
    }
    Object wrapper = call(expression, "funcWrapper");
    if (!call(wrapper, "functionClassName")
        .toString()
        .matches("(scoredata|ai\\.h2o)\\.hive\\..*")) {
      return null;
    }
    // This initializes the function with the expression's present arguments.
    call(expression, "dataType");
    Object function = call(wrapper, "createFunction");
    Object planned = function instanceof Supplier ? ((Supplier<?>) function).get() : null;
    return planned instanceof PlannedCall ? (PlannedCall) planned : null;
  }

  /** Whether an expression calls a Hive function that has a result for each row. */
  public static boolean isScalar(Object expression) {
    return Scala.is(expression, "HiveGenericUDF");
  }

  /** Whether a session has the extension, which takes such calls over. */
  public static boolean areAdopted(Object session) {
    Object analyzer = call(call(session, "sessionState"), "analyzer");
    return Scala.list(call(analyzer, "postHocResolutionRules")).stream()
        .anyMatch(it -> Scala.is(it, "AdoptHiveCalls"));
  }
}
