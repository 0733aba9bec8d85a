package scoredata.hive.planning;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hive.common.util.HiveVersionInfo;
import scoredata.Function;

/**
 * Gets a statement's calls whole batches, or says in its log why not. Only a hook can change a
 * finished plan. From release 4 on, Hive reads the hooks that run before execution only when it
 * gets there, and from the statement's own settings: so a function can add one while it is planned.
 */
public final class Batches {
  /** If this setting is false, plans stay as Hive made them. */
  private static final String SWITCH = "scoredata.batches";

  private static final String HOOKS = "hive.exec.pre.hooks";
  private static final String HOOK = "scoredata.hive.vector.BeforeExecution";

  /** These hold a statement's id, since a client may hand its settings on to the next. */
  private static final String ASKED = "scoredata.batches.asked";

  private static final String TOLD = "scoredata.batches.told.";

  private Batches() {}

  static void ask(Function function, Configuration settings) {
    if (function.isAggregate()) {
      explain(settings, "Hive hands the aggregate " + function.sqlName() + " no batches");
    } else if (HivePlanner.isHive2()) {
      explain(settings, "batches need Hive 3.1 or later");
    } else if (!areOn(settings)) {
      explain(settings, SWITCH + " is false");
    } else {
      settings.set(ASKED, HivePlanner.statementId(settings));
      if (!HivePlanner.hasHook(settings)) {
        addHook(settings);
      }
    }
  }

  private static void addHook(Configuration settings) {
    List<String> hooks = new ArrayList<>(settings.getTrimmedStringCollection(HOOKS));
    if (HiveVersionInfo.getVersion().startsWith("3.")) {
      explain(
          settings,
          "on Hive 3, batches need 'SET hive.semantic.analyzer.hook=scoredata.hive.BindByName'");
    } else if (!hooks.contains(HOOK)) {
      hooks.add(HOOK);
      settings.set(HOOKS, String.join(",", hooks));
    }
  }

  /** Whether plans may be changed. */
  public static boolean areOn(Configuration settings) {
    return settings.getBoolean(SWITCH, true);
  }

  /** Whether the statement has a call that could take batches. */
  public static boolean areAsked(Configuration settings) {
    return HivePlanner.statementId(settings).equals(settings.get(ASKED));
  }

  /** Writes a reason to the statement's log, once. */
  public static void explain(Configuration settings, String reason) {
    String key = TOLD + Integer.toHexString(reason.hashCode());
    if (!HivePlanner.statementId(settings).equals(settings.get(key))) {
      settings.set(key, HivePlanner.statementId(settings));
      SessionState.getConsole().printInfo("scoredata takes one row at a time: " + reason);
    }
  }
}
