package scoredata.hive.planning;

import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import scoredata.ScoreDataException;
import scoredata.hive.statement.Expression;

/**
 * The names that a statement's columns may have, known before Hive resolves them: its identifiers
 * and its tables' columns. They tell whether the feature "capital gain" is spelled with an
 * underscore here.
 */
final class ColumnNames {
  private final Set<String> names = new TreeSet<>();

  ColumnNames(ASTNode statement, Hive metastore) throws HiveException {
    for (ASTNode identifier : Syntax.findAll(statement, "Identifier")) {
      add(identifier.getText());
    }
    for (Table table : HiveStatement.tables(statement, metastore)) {
      table.getAllCols().stream().map(FieldSchema::getName).forEach(this::add);
    }
  }

  private void add(String name) {
    names.add(name.toLowerCase(Locale.ROOT));
  }

  /** The column for a feature. If none fits, the feature's own name, for Hive to report. */
  String columnFor(String feature) {
    String wanted = fold(feature);
    String found = null;
    for (String name : names) {
      if (fold(name).equals(wanted)) {
        if (found != null) {
          throw new ScoreDataException(
              String.format(
                  "both %s and %s could be the feature '%s'. List the columns instead of the star",
                  Expression.quoted(found), Expression.quoted(name), feature));
        }
        found = name;
      }
    }
    return found == null ? feature : found;
  }

  /** As {@code fold_name} in rust-core/src/input/binding.rs, which binds a struct's fields. */
  private static String fold(String name) {
    return name.trim().toLowerCase(Locale.ROOT).replace(' ', '_');
  }
}
