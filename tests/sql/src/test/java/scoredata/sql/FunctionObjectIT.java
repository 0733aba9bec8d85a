package scoredata.sql;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Collections.nCopies;
import static java.util.stream.Collectors.toList;
import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory.getPrimitiveWritableConstantObjectInspector;
import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory.javaStringObjectInspector;
import static org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory.stringTypeInfo;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.SerializationUtilities;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredJavaObject;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.Text;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What hosts do to a function object at moments that no query can choose, done here with the host's
 * own classes.
 */
class FunctionObjectIT {
  private static final List<String> LINES = Wage.lines();
  private static final List<DeferredObject[]> ROWS =
      LINES.stream().map(FunctionObjectIT::arguments).collect(toList());
  private static final List<Double> H2O =
      LINES.stream().map(line -> Double.valueOf(line.split("\t")[13])).collect(toList());

  private final Path models = ModelJar.withDefault("wage.zip", Wage.MOJO);

  /** Spark leaves the last connection's JARs on the thread, with their default model. */
  @BeforeEach
  void forgetAddedJars() {
    Thread.currentThread().setContextClassLoader(FunctionObjectIT.class.getClassLoader());
  }

  /** A handle that travelled would be stale, since the original is closed. */
  @Test
  void aUsedFunctionSurvivesSerializationIntoAnotherClassLoader() throws Exception {
    GenericUDF used = initialized(create());
    assertEquals(H2O, scores(used));
    GenericUDF copy = shipped(used, models);
    used.close();
    assertEquals(H2O, scores(initialized(copy)));
  }

  @Test
  void aTaskThatFindsOtherContentThanWasPlannedFails() throws Exception {
    GenericUDF planned = initialized(create());
    // Hive clones a function as it plans. Spark does not, and from 4.1 lacks the classes for it.
    if (!System.getProperty("scoredata.server").contains("Spark")) {
      planned = FunctionRegistry.cloneGenericUDF(planned);
    }
    GenericUDF task =
        shipped(planned, ModelJar.withDefault("wage.zip", Wage.CHALLENGER.modelFile()));
    Exception failure = assertThrows(UDFArgumentException.class, () -> initialized(task));
    Checks.assertMentions(failure.getMessage(), "has changed since the query was planned");
    GenericUDF stranded = shipped(planned, ModelJar.named("other.zip", Wage.MOJO));
    failure = assertThrows(UDFArgumentException.class, () -> initialized(stranded));
    Checks.assertMentions(failure.getMessage(), "did not reach this process");
  }

  /** Hive's serializer can hand a later connection the class that a closed one loaded. */
  @Test
  void aFunctionOutlivesItsClassLoader() throws Exception {
    GenericUDF function = initialized(create());
    ((URLClassLoader) function.getClass().getClassLoader()).close();
    assertEquals(H2O, scores(function));
    DeferredObject[] flawed = arguments(LINES.get(0).replaceFirst("\t", "\tx"));
    ClassLoader original = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(loaderWith(models));
    try {
      Exception failure = assertThrows(RuntimeException.class, () -> function.evaluate(flawed));
      Checks.assertMentions(failure.getMessage(), "scoredata: feature 'AGEP' has the invalid");
    } finally {
      Thread.currentThread().setContextClassLoader(original);
    }
  }

  @Test
  void aRunningQueryKeepsItsModelWhenTheFileIsReplaced() throws Exception {
    GenericUDF function = initialized(create());
    Files.move(
        ModelJar.withDefault("wage.zip", Wage.CHALLENGER.modelFile()), models, REPLACE_EXISTING);
    assertEquals(H2O, scores(function));
  }

  @Test
  void initializingAgainWithOtherInspectorsChangesNoScore() throws Exception {
    GenericUDF function = initialized(create());
    assertEquals(H2O, scores(function));
    ObjectInspector[] inspectors = inspectors();
    inspectors[0] = getPrimitiveWritableConstantObjectInspector(stringTypeInfo, new Text("48"));
    function.initialize(inspectors);
    assertEquals(H2O, scores(function));
    assertEquals(H2O, scores(initialized(function)));
    function.close();
    function.close();
    assertEquals(H2O, scores(function));
  }

  @Test
  void eightThreadsCanShareOneObject() throws Exception {
    GenericUDF function = initialized(create());
    ExecutorService pool = Executors.newFixedThreadPool(8);
    try {
      Callable<List<Double>> task = () -> scores(function);
      for (Future<List<Double>> scores : pool.invokeAll(nCopies(40, task))) {
        assertEquals(H2O, scores.get());
      }
    } finally {
      pool.shutdown();
    }
  }

  @Test
  void theHandlesOfDeadThreadsAreReleased() throws Exception {
    GenericUDF function = initialized(create());
    Method counts =
        function
            .getClass()
            .getClassLoader()
            .loadClass("scoredata.NativeMethods")
            .getDeclaredMethod("statistics");
    counts.setAccessible(true);
    long before = ((long[]) counts.invoke(null))[0];
    for (int started = 0; started < 20; started++) {
      FutureTask<Object> row = new FutureTask<>(() -> function.evaluate(ROWS.get(0)));
      Thread thread = new Thread(row);
      thread.start();
      thread.join();
      assertEquals(H2O.get(0), ((DoubleWritable) row.get()).get());
    }
    assertTrue(((long[]) counts.invoke(null))[0] <= before + 1);
  }

  @Test
  @SuppressWarnings("deprecation") // Java 8 lacks the successor of Thread.getId.
  void aRowAllocatesNothing() throws Exception {
    GenericUDF function = initialized(create());
    scores(function);
    com.sun.management.ThreadMXBean threads =
        (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getThreadAllocatedBytes(Thread.currentThread().getId());
    for (int row = 0; row < 20_000; row++) {
      function.evaluate(ROWS.get(row % ROWS.size()));
    }
    long bytes = threads.getThreadAllocatedBytes(Thread.currentThread().getId()) - before;
    assertTrue(bytes < 20_000, bytes + " bytes for 20,000 rows");
  }

  private static ClassLoader loaderWith(Path models) throws Exception {
    URL[] jars = {Repository.jar().toUri().toURL(), models.toUri().toURL()};
    return new URLClassLoader(jars, FunctionObjectIT.class.getClassLoader());
  }

  private GenericUDF create() throws Exception {
    Class<?> type = loaderWith(models).loadClass("scoredata.hive.ScoreDataUDF");
    return (GenericUDF) type.getConstructor().newInstance();
  }

  /** The function after Kryo has carried it to a class loader that has these models. */
  private static GenericUDF shipped(GenericUDF function, Path models) throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader original = thread.getContextClassLoader();
    try {
      thread.setContextClassLoader(function.getClass().getClassLoader());
      ExprNodeGenericFuncDesc call =
          new ExprNodeGenericFuncDesc(TypeInfoFactory.doubleTypeInfo, function, new ArrayList<>());
      String plan = SerializationUtilities.serializeExpression(call);
      ClassLoader task = loaderWith(models);
      thread.setContextClassLoader(task);
      forgetClasses();
      GenericUDF copy = SerializationUtilities.deserializeExpression(plan).getGenericUDF();
      assertEquals(task, copy.getClass().getClassLoader());
      return copy;
    } finally {
      thread.setContextClassLoader(original);
      forgetClasses();
    }
  }

  /** Empties Hive's pool of serializers, which remember classes by name. A new JVM has none. */
  private static void forgetClasses() throws Exception {
    for (int pooled = 0; pooled < 40; pooled++) {
      SerializationUtilities.class.getMethod("borrowKryo").invoke(null);
    }
  }

  private static ObjectInspector[] inspectors() {
    return nCopies(12, javaStringObjectInspector).toArray(new ObjectInspector[0]);
  }

  private static GenericUDF initialized(GenericUDF function) throws UDFArgumentException {
    function.initialize(inspectors());
    return function;
  }

  private static DeferredObject[] arguments(String line) {
    return Arrays.stream(line.split("\t"), 1, 13)
        .map(DeferredJavaObject::new)
        .toArray(DeferredObject[]::new);
  }

  private static List<Double> scores(GenericUDF function) throws Exception {
    List<Double> scores = new ArrayList<>();
    for (DeferredObject[] row : ROWS) {
      scores.add(((DoubleWritable) function.evaluate(row)).get());
    }
    return scores;
  }
}
