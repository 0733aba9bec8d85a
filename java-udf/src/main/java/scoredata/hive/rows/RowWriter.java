package scoredata.hive.rows;

import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import scoredata.Results;
import scoredata.Row;
import scoredata.ScoreDataException;
import scoredata.Scorer;
import scoredata.hive.planning.Arguments;

/** Copies the columns that a model uses into a scorer's row. Spare ones are never read. */
public final class RowWriter {
  private final Scorer scorer;
  private final int first;
  private final int[] used;
  private final ValueWriter[] writers;

  /** Null for a flat list. */
  private final StructObjectInspector struct;

  private final StructField[] fields;

  /** Writes into a scorer that the arguments have opened. */
  public RowWriter(Arguments arguments, Scorer scorer) {
    this.scorer = scorer;
    first = arguments.first;
    struct = arguments.struct;
    used = scorer.plan().usedColumns();
    writers = new ValueWriter[used.length];
    fields = new StructField[used.length];
    for (int i = 0; i < used.length; i++) {
      writers[i] = ValueWriter.of(arguments.columns.get(used[i]));
      fields[i] = struct == null ? null : struct.getAllStructFieldRefs().get(used[i]);
    }
  }

  /** Runs the arguments of a function. */
  Results run(DeferredObject[] arguments) throws HiveException {
    Object whole = struct == null ? null : arguments[first].get();
    Row row = scorer.row();
    for (int i = 0; i < used.length; i++) {
      // An argument that is another call may throw, and that is no problem of this row.
      Object value = struct == null ? arguments[first + used[i]].get() : field(whole, i);
      try {
        writers[i].write(row, used[i], value);
      } catch (ScoreDataException e) {
        return scorer.refuse(e.getMessage());
      }
    }
    return scorer.run(row);
  }

  /** Writes the arguments of an aggregate. */
  public Row writeValues(Object[] arguments) {
    Row row = scorer.row();
    for (int i = 0; i < used.length; i++) {
      writers[i].write(
          row, used[i], struct == null ? arguments[first + used[i]] : field(arguments[first], i));
    }
    return row;
  }

  /** The fields of a NULL are NULL, as in SQL. */
  private Object field(Object whole, int i) {
    return whole == null ? null : struct.getStructFieldData(whole, fields[i]);
  }
}
