package scoredata.hive;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizer;
import org.apache.hadoop.hive.ql.session.SessionState;
import scoredata.bridge.ScoreDataException;

/**
 * Makes {@code scoredata('wage.zip', *)} bind by name. Hive gives a function no column names, so
 * this hook replaces the star by the model's feature names before Hive resolves columns. It also
 * keeps the statements that call these functions out of Hive's result cache.
 *
 * <p>Switch it on with {@code SET hive.semantic.analyzer.hook=scoredata.hive.BindByName}.
 */
public class BindByName extends AbstractSemanticAnalyzerHook {
  /** By name, because a permanent function's classes can come from another loader than the hook. */
  private static final List<String> OUR_CLASSES =
      Arrays.asList(ModelUDF.class.getName(), AuditUDAF.class.getName());

  /** Statements whose text Hive parses again without calling the hook. */
  private static final String[] KEPT_AS_TEXT = {
    "TOK_CREATEVIEW", "TOK_ALTERVIEW", "TOK_CREATE_MATERIALIZED_VIEW", "TOK_MERGE"
  };

  /** Hive creates the hook by reflection. */
  public BindByName() {}

  @Override
  public ASTNode preAnalyze(HiveSemanticAnalyzerHookContext context, ASTNode statement)
      throws SemanticException {
    for (ASTNode call : Syntax.findAll(statement, "TOK_FUNCTION", "TOK_FUNCTIONSTAR")) {
      String name = call.getChild(0).getText();
      if (!Syntax.is(Syntax.child(call, 0), "Identifier") || !isOurs(name)) {
        continue;
      }
      // The annotation on ModelUDF covers no aggregate, and in Hive 3 no subquery of a condition.
      context.getConf().setBoolean("hive.query.results.cache.enabled", false);
      if (StarCall.hasStar(call)) {
        try {
          bind(new StarCall(call), statement, context);
        } catch (ScoreDataException | HiveException e) {
          throw new SemanticException(name + ": " + e.getMessage());
        }
      }
    }
    return statement;
  }

  private static void bind(StarCall call, ASTNode statement, HiveSemanticAnalyzerHookContext hive)
      throws HiveException {
    if (call.bindsByPosition()) {
      return;
    }
    List<String> columns = call.columns(new ColumnNames(statement, hive.getHive()));
    if (!Syntax.findAll(statement, KEPT_AS_TEXT).isEmpty()) {
      throw new ScoreDataException(
          "a star cannot bind by name in a view or a MERGE, because Hive reads their text again"
              + " and would then bind it by position. Write "
              + call.toSql(columns));
    }
    if (!call.demandsNames() && mayFilterOrMask()) {
      throw new ScoreDataException(
          "a star needs the option bind=name on this server: if a table has a row filter or a"
              + " mask, Hive reads the text again and would bind it by position. Add that option,"
              + " or write "
              + call.toSql(columns));
    }
    call.expand(columns);
  }

  private static boolean mayFilterOrMask() {
    HiveAuthorizer authorizer = SessionState.get().getAuthorizerV2();
    return authorizer != null && authorizer.needTransform();
  }

  private static boolean isOurs(String function) throws SemanticException {
    FunctionInfo info = FunctionRegistry.getFunctionInfo(function);
    Class<?> type = info == null ? null : info.getFunctionClass();
    while (type != null && !OUR_CLASSES.contains(type.getName())) {
      type = type.getSuperclass();
    }
    return type != null;
  }
}
