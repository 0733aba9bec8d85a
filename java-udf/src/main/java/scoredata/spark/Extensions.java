package scoredata.spark;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Tuple3;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;
import scoredata.Function;
import scoredata.spark.analysis.AdoptHiveCalls;
import scoredata.spark.analysis.Binder;
import scoredata.spark.analysis.SettleCalls;
import scoredata.spark.analysis.StarsInFilters;
import scoredata.spark.compat.Trees;
import scoredata.spark.execution.ExplainRows;
import scoredata.spark.execution.LiftCalls;
import scoredata.spark.execution.ProjectCalls;

/**
 * Adds all functions to a Spark session, with or without Hive support. Name this class in {@code
 * spark.sql.extensions}, and put the JAR in {@code spark.jars}.
 */
public class Extensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  /** Spark creates it by reflection. */
  public Extensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions session) {
    for (Function function : Function.values()) {
      session.injectFunction(
          new Tuple3<>(
              FunctionIdentifier.apply(function.sqlName()),
              Trees.describe(getClass(), function.sqlName(), "_FUNC_(...) - " + function.summary()),
              Trees.ofSeq(arguments -> Binder.bind(function, arguments))));
    }
    session.injectResolutionRule(Trees.lambda(it -> new StarsInFilters()));
    session.injectPostHocResolutionRule(Trees.lambda(it -> new AdoptHiveCalls()));
    session.injectPostHocResolutionRule(Trees.lambda(it -> new SettleCalls()));
    session.injectPreCBORule(Trees.lambda(it -> new ProjectCalls()));
    // The first shows in the EXPLAIN of an adaptive plan, and the second serves all others.
    session.injectQueryStagePrepRule(Trees.lambda(it -> new LiftCalls()));
    session.injectColumnar(Trees.lambda(it -> new BeforeTransitions()));
    return BoxedUnit.UNIT;
  }

  private static final class BeforeTransitions extends ColumnarRule {
    @Override
    public Rule<SparkPlan> preColumnarTransitions() {
      return new LiftCalls();
    }

    @Override
    public Rule<SparkPlan> postColumnarTransitions() {
      return new ExplainRows();
    }
  }
}
