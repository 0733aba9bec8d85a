package scoredata.hive.planning;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hive.common.util.HiveVersionInfo;
import scoredata.Function;
import scoredata.Plan;
import scoredata.ScoreDataException;
import scoredata.hive.compat.LongDecimals;
import scoredata.hive.statement.CharColumns;
import scoredata.hive.statement.Expression;
import scoredata.hive.statement.Planner;
import scoredata.hive.statement.WrittenCall;
import scoredata.host.Sources;

/**
 * Hive's compiler. Its settings are the query's own copy, which the optimizer and the vectorizer
 * read after functions are initialized: so a function can switch off what would change its values.
 */
final class HivePlanner implements Planner {
  private static final String TOLD = "scoredata.statement";
  private static final String QUERY_ID = "hive.query.id";

  private final HiveConf settings;
  private final HiveStatement statement;
  private final List<WrittenCall> calls = new ArrayList<>();

  private HivePlanner(Hive metastore) throws HiveException {
    settings = metastore.getConf();
    ASTNode tree = HiveStatement.parse(text(settings), metastore);
    if (tree != null && hasHook(settings)) {
      StarCall.expandAll(tree, metastore);
    }
    statement = new HiveStatement(tree, metastore);
    for (ASTNode call : statement.calls()) {
      calls.add(HiveStatement.written(call));
    }
    if (calls.isEmpty() && isHive2()) {
      Definitions.noteAll();
    }
  }

  static boolean hasHook(Configuration settings) {
    return settings.get("hive.semantic.analyzer.hook", "").contains("scoredata.hive.BindByName");
  }

  static String statementId(Configuration settings) {
    return settings.get(QUERY_ID, "");
  }

  /** The id of the statement that this thread plans, or the empty string. */
  static String statementId() {
    return SessionState.get() == null || MapredContext.get() != null
        ? ""
        : statementId(HiveSources.settings());
  }

  /**
   * Hive 2 holds the text of the statement before while it plans, and tells only a hook its own.
   */
  static boolean isHive2() {
    return HiveVersionInfo.getVersion().startsWith("2.");
  }

  static void tellText(Configuration settings, String text) {
    settings.set(TOLD, settings.get(QUERY_ID) + " " + text);
  }

  private static String text(HiveConf settings) {
    String[] told = settings.getRaw(TOLD) == null ? null : settings.getRaw(TOLD).split(" ", 2);
    if (told != null && told[0].equals(settings.get(QUERY_ID))) {
      return told[1];
    }
    return isHive2() ? "" : settings.getQueryString();
  }

  static Planner current() {
    if (SessionState.get() == null || MapredContext.get() != null) {
      return null;
    }
    try {
      return new HivePlanner(Hive.get());
    } catch (HiveException e) {
      throw unreadable(e);
    }
  }

  private static ScoreDataException unreadable(HiveException cause) {
    return new ScoreDataException("cannot read the statement (" + cause.getMessage() + ")", cause);
  }

  @Override
  public List<WrittenCall> calls() {
    return calls;
  }

  @Override
  public boolean hidesNames() {
    return false;
  }

  @Override
  public Sources sources() {
    return new HiveSources(calls);
  }

  @Override
  public CharColumns columns() {
    return statement.columns();
  }

  /**
   * Under {@code WHERE column = 'text'}, the optimizer passes that text, padded, for a CHAR. A
   * macro is planned before the statements that use it are known, and a union hides all but the
   * first of its columns' names.
   */
  @Override
  public boolean mayPad(List<Expression> sources) {
    if (calls.isEmpty() || !statement.findAll("TOK_CHAR", "TOK_CREATEMACRO").isEmpty()) {
      return true;
    }
    return !columns().isEmpty()
        && (!statement.findAll("TOK_UNIONALL", "TOK_UNIONDISTINCT").isEmpty()
            || !sources.stream().allMatch(columns()::isPlain));
  }

  @Override
  public void askForBatches(Function function) {
    Batches.ask(function, settings);
  }

  @Override
  public void forbidReuse(Plan plan) {
    boolean isHive3 = HiveVersionInfo.getVersion().startsWith("3.");
    try {
      if (statement.callsAggregate() || isHive3 && statement.mayCallInCondition()) {
        ResultReuse.forbid(statement, settings);
      }
    } catch (HiveException e) {
      throw unreadable(e);
    }
  }

  @Override
  public void protect(ObjectInspector[] columns) {
    // With 64-bit decimals, the vectorizer gives one argument's expression the place of another.
    // That can happen inside any argument, so no type that arrives here rules it out.
    settings.set("hive.vectorized.input.format.supports.enabled", "");
    if (LongDecimals.among(columns) != null) {
      settings.setBoolean("hive.vectorized.execution.enabled", false);
    }
    // A vectorized window mixes up the vectors that hold the parts of a computed argument.
    if (!statement.findAll("TOK_WINDOWSPEC").isEmpty()) {
      settings.setBoolean("hive.vectorized.execution.ptf.enabled", false);
    }
    if (HiveVersionInfo.getVersion().matches("4\\.[01]\\..*")
        && LateralFilters.areAtRisk(statement)) {
      settings.setBoolean("hive.optimize.ppd", false);
    }
  }
}
