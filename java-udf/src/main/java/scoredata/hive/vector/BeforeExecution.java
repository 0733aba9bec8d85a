package scoredata.hive.vector;

import org.apache.hadoop.hive.ql.hooks.ExecuteWithHookContext;
import org.apache.hadoop.hive.ql.hooks.HookContext;

/** Gives whole batches to a connection that has set no hook. The functions add it themselves. */
public final class BeforeExecution implements ExecuteWithHookContext {
  /** Hive creates the hook by reflection. */
  public BeforeExecution() {}

  @Override
  public void run(HookContext context) {
    BatchRoute.arrange(context.getQueryPlan().getRootTasks(), context.getConf());
  }
}
