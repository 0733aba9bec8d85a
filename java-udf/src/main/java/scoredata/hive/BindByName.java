package scoredata.hive;

import java.util.List;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hive.common.util.HiveVersionInfo;
import scoredata.ScoreDataException;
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

  /** Hive 2's vectorized operators keep their expressions in other ways. */
  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // The list's type differs between releases.
  public void postAnalyze(HiveSemanticAnalyzerHookContext context, List tasks) {
    try {
      if (!HiveVersionInfo.getVersion().startsWith("2.")) {
        new BatchRoute().rewrite(tasks);
      }
    } catch (LinkageError | ScoreDataException e) {
      // A vendor's Hive may differ within. Each replacement stands alone, so the plan is sound.
      SessionState.getConsole().printInfo("scoredata takes one row a call in this Hive: " + e);
    }
  }
}
