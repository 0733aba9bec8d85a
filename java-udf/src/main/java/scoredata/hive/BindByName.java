package scoredata.hive;

import java.util.List;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import scoredata.hive.compat.OwnClasses;
import scoredata.hive.planning.BeforeAnalysis;
import scoredata.hive.vector.BatchRoute;

/**
 * Makes {@code scoredata('wage.zip', *)} bind by name. Hive gives a function no column names, so
 * this hook replaces the star by the model's feature names before Hive resolves columns. It also
 * keeps the statements that call these functions out of Hive's result cache.
 *
 * <p>Once the plan is finished, it also lets the functions take {@link BatchRoute whole batches}.
 *
 * <p>Switch it on with {@code SET hive.semantic.analyzer.hook=scoredata.hive.BindByName}.
 */
public class BindByName extends AbstractSemanticAnalyzerHook {
  /** Hive creates the hook by reflection. */
  public BindByName() {}

  @Override
  public ASTNode preAnalyze(HiveSemanticAnalyzerHookContext context, ASTNode statement)
      throws SemanticException {
    OwnClasses.loadAll();
    BeforeAnalysis.prepare(context, statement);
    return statement;
  }

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // The list's type differs between releases.
  public void postAnalyze(HiveSemanticAnalyzerHookContext context, List tasks) {
    BatchRoute.arrange(tasks, context.getConf());
  }
}
