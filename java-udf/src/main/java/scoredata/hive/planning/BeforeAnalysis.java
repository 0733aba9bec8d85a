package scoredata.hive.planning;

import java.util.List;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizer;
import org.apache.hadoop.hive.ql.session.SessionState;
import scoredata.ScoreDataException;

/** What the hook does to a statement before Hive resolves its columns. */
public final class BeforeAnalysis {
  /** Statements whose text Hive parses again without calling the hook. */
  private static final String[] KEPT_AS_TEXT = {
    "TOK_CREATEVIEW", "TOK_ALTERVIEW", "TOK_CREATE_MATERIALIZED_VIEW", "TOK_MERGE"
  };

  private BeforeAnalysis() {}

  /** Expands the stars of our calls, and keeps their results out of the cache. */
  public static void prepare(HiveSemanticAnalyzerHookContext context, ASTNode statement)
      throws SemanticException {
    if (HivePlanner.isHive2()) {
      HivePlanner.tellText(context.getConf(), context.getCommand());
    }
    List<ASTNode> calls = HiveStatement.callsIn(statement);
    // The annotation on ModelUDF covers no aggregate, and in Hive 3 no subquery of a condition.
    if (context.getConf().getBoolean(ResultReuse.CACHE, false)
        && (!calls.isEmpty() || isCalledInView(statement, context))) {
      context.getConf().setBoolean(ResultReuse.CACHE, false);
    }
    for (ASTNode call : calls) {
      if (HiveStatement.hasStar(call)) {
        try {
          bind(new StarCall(call), statement, context);
        } catch (ScoreDataException | HiveException e) {
          throw new SemanticException(Syntax.name(call, 0) + ": " + e.getMessage());
        }
      }
    }
  }

  private static boolean isCalledInView(ASTNode statement, HiveSemanticAnalyzerHookContext hive)
      throws SemanticException {
    try {
      return !new HiveStatement(statement, hive.getHive()).calls().isEmpty();
    } catch (HiveException e) {
      throw new SemanticException(e);
    }
  }

  private static void bind(StarCall call, ASTNode statement, HiveSemanticAnalyzerHookContext hive)
      throws HiveException {
    if (call.bindsByPosition()) {
      return;
    }
    call.resolve(new ColumnNames(statement, hive.getHive()));
    if (!Syntax.findAll(statement, KEPT_AS_TEXT).isEmpty()) {
      throw new ScoreDataException(
          "a star cannot bind by name in a view or a MERGE, because Hive reads their text again"
              + " and would then bind it by position. Write "
              + call.toSql());
    }
    if (!call.demandsNames() && mayFilterOrMask()) {
      throw new ScoreDataException(
          "a star needs the option bind=name on this server: if a table has a row filter or a"
              + " mask, Hive reads the text again and would bind it by position. Add that option,"
              + " or write "
              + call.toSql());
    }
    call.expand();
  }

  private static boolean mayFilterOrMask() {
    HiveAuthorizer authorizer = SessionState.get().getAuthorizerV2();
    return authorizer != null && authorizer.needTransform();
  }
}
