package scoredata.bench;

import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory.getPrimitiveWritableConstantObjectInspector;
import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory.writableDoubleObjectInspector;
import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory.writableStringObjectInspector;

import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.DoubleObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.Text;

/** A function's whole {@code evaluate}, fed the writables that Hive reads from an ORC table. */
final class FunctionSubject implements Subject {
  private final GenericUDF function;
  private final DoubleObjectInspector result;
  private final DeferredObject[] arguments;
  private final Object[][] rows;
  private Object[] current;

  FunctionSubject(String className, String model, String[][] fields)
      throws ReflectiveOperationException, HiveException {
    int columns = fields[0].length;
    ObjectInspector[] types = new ObjectInspector[columns + 1];
    arguments = new DeferredObject[columns + 1];
    Text name = new Text(model);
    types[0] = getPrimitiveWritableConstantObjectInspector(TypeInfoFactory.stringTypeInfo, name);
    arguments[0] = new GenericUDF.DeferredJavaObject(name);
    for (int column = 0; column < columns; column++) {
      boolean string = column < Rows.STRING_COLUMNS;
      types[column + 1] = string ? writableStringObjectInspector : writableDoubleObjectInspector;
      arguments[column + 1] = new Field(column);
    }
    function = (GenericUDF) Class.forName(className).getConstructor().newInstance();
    result = (DoubleObjectInspector) function.initialize(types);
    rows = new Object[fields.length][];
    for (int row = 0; row < rows.length; row++) {
      rows[row] = writables(fields[row]);
    }
  }

  @Override
  public void pass(int count, double[] scores) throws HiveException {
    for (int row = 0; row < count; row++) {
      current = rows[row];
      scores[row] = result.get(function.evaluate(arguments));
    }
  }

  private static Object[] writables(String[] fields) {
    Object[] values = new Object[fields.length];
    for (int column = 0; column < values.length; column++) {
      String field = fields[column];
      if (!Rows.NULL.equals(field)) {
        values[column] =
            column < Rows.STRING_COLUMNS ? new Text(field) : new DoubleWritable(Rows.number(field));
      }
    }
    return values;
  }

  private final class Field implements DeferredObject {
    private final int column;

    Field(int column) {
      this.column = column;
    }

    @Override
    public void prepare(int version) {}

    @Override
    public Object get() {
      return current[column];
    }
  }
}
