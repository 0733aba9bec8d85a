package scoredata.sql;

import static java.util.stream.Collectors.toList;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizer;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HivePrivilegeObject;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Gives a connection an authorizer that filters the rows of the table "guarded", as Ranger would.
 * It is a hook, because Hive's setting for that holds for the whole server.
 */
public final class RowFilter extends AbstractSemanticAnalyzerHook {
  /** Hive creates the hook by reflection. */
  public RowFilter() {}

  @Override
  public ASTNode preAnalyze(HiveSemanticAnalyzerHookContext context, ASTNode statement) {
    // A proxy, since each release of Hive has other methods.
    InvocationHandler policy =
        (proxy, method, arguments) -> {
          switch (method.getName()) {
            case "needTransform":
              return true;
            case "applyRowFilterAndColumnMasking":
              return filtered((List<?>) arguments[1]);
            default:
              return null;
          }
        };
    Class<?>[] types = {HiveAuthorizer.class};
    SessionState.get().getAuthorizerV2();
    return Host.unchecked(
        () -> {
          Field authorizer = SessionState.class.getDeclaredField("authorizerV2");
          authorizer.setAccessible(true);
          authorizer.set(
              SessionState.get(), Proxy.newProxyInstance(types[0].getClassLoader(), types, policy));
          return statement;
        });
  }

  private static List<HivePrivilegeObject> filtered(List<?> tables) {
    List<HivePrivilegeObject> guarded =
        tables.stream()
            .map(HivePrivilegeObject.class::cast)
            .filter(table -> table.getObjectName().equals("guarded"))
            .collect(toList());
    guarded.forEach(table -> table.setRowFilterExpression("id <= 3"));
    return guarded;
  }
}
