package scoredata;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Collectors;

/**
 * A loaded model under its options. Any number of threads can share it.
 *
 * <p>A row is a map from feature names to the values that {@link Cells#put} takes. It binds as a
 * MAP does in SQL: letter case and spare keys do not matter, and a feature that is absent is
 * missing. But a row fails if none of its keys is a feature, or if a spare key looks like a typo of
 * an absent one.
 */
public final class Model implements AutoCloseable {
  private final ModelArgument argument;
  private final ModelFiles files;
  private final List<String> columns;
  private final Schema schema;

  /** It is never run, but keeps the compiled model in memory. */
  private final Scorer keeper;

  /** For each function, from its first row on. */
  private final AtomicReferenceArray<MapScorers> scorers =
      new AtomicReferenceArray<>(Function.values().length);

  private volatile boolean closed;

  private Model(ModelArgument argument, ModelFiles files, Map<String, Type> types) {
    this.argument = argument;
    this.files = files;
    columns = argument.columns(files);
    for (String name : types.keySet()) {
      if (!columns.contains(name)) {
        throw new ScoreDataException("the model has no column '" + name + "'; it has " + columns);
      }
    }
    schema =
        schemaOf(!argument.options().bindsByPosition(), name -> types.getOrDefault(name, Type.ANY));
    keeper =
        plan(
                Function.PROBLEM,
                schemaOf(
                    argument.options().bindsByName(), name -> types.getOrDefault(name, Type.VOID)))
            .open(files);
  }

  private Schema schemaOf(boolean byName, java.util.function.Function<String, Type> types) {
    return byName
        ? Schema.of(
            columns.stream().map(it -> Field.of(it, types.apply(it))).collect(Collectors.toList()))
        : Schema.byPosition(columns.stream().map(types).collect(Collectors.toList()));
  }

  /** The same as {@link #load(Path, Options)}, with the default options. */
  public static Model load(Path path) {
    return load(path, Options.NONE);
  }

  /**
   * Reads a model's file or folder. Nothing in it is run, not even in a pickle. A file that an
   * option names is looked for beside it.
   *
   * @throws ScoreDataException if it cannot be read, or cannot be scored exactly
   */
  public static Model load(Path path, Options options) {
    ModelFile model = ModelFile.of(path);
    Map<String, ModelFile> found =
        new ConcurrentHashMap<>(Collections.singletonMap(model.name(), model));
    return load(
        ModelArgument.of(model.name(), options),
        name -> found.computeIfAbsent(name, it -> held(it, path.resolveSibling(it))));
  }

  /** Such a file is read for each new function, by which time it may have been replaced. */
  private static ModelFile held(String name, Path path) {
    ModelFile file = ModelFile.of(path);
    try (DataInputStream in = new DataInputStream(file.open())) {
      byte[] content = new byte[Math.toIntExact(file.size())];
      in.readFully(content);
      return ModelFile.of(name, content);
    } catch (IOException e) {
      throw new ScoreDataException("cannot read " + path + " (" + e + ")", e);
    }
  }

  /** Reads a model from anywhere, such as the class path or an array of bytes. */
  public static Model load(ModelFile file, Options options) {
    return load(ModelArgument.of(file.name(), options), ModelFiles.of(file));
  }

  /** The same for a model whose options name more files. Threads may ask for those at once. */
  public static Model load(ModelArgument argument, ModelFiles files) {
    return new Model(argument, files, Collections.emptyMap());
  }

  /**
   * The same model for maps whose columns have these types, by their exact names. It must be closed
   * by itself. Types matter only to a pipeline that computes in them, and whose file does not
   * record them. Its message then asks for them.
   */
  public Model withTypes(Map<String, Type> types) {
    return new Model(argument, files, types);
  }

  /** The names of the features in the model's order, and then that of any offset. */
  public List<String> columns() {
    return columns;
  }

  /** What the model is and needs, as the JSON of {@code scoredata_info}. */
  public String info() {
    try (Scorer scorer = plan(Function.INFO, Schema.byPosition()).open(files)) {
      return scorer.run(scorer.row()).column().getString(0);
    }
  }

  /**
   * The value of a regression, the positive class's probability, the class index of a multiclass
   * model, or the anomaly score. It is NaN where an option makes the result NULL.
   *
   * @throws ScoreDataException if the row cannot be scored
   */
  public double score(Map<String, ?> row) {
    MapScorers pool = scorersOf(Function.SCORE);
    MapScorer scorer = pool.take();
    try {
      return scorer.run(row).column().getDouble(0);
    } finally {
      pool.giveBack(scorer);
    }
  }

  /**
   * The score with its label, probabilities and warnings.
   *
   * @throws ScoreDataException if the row cannot be scored
   */
  public Prediction predict(Map<String, ?> row) {
    return run(Function.PREDICT, row, Prediction::new);
  }

  /**
   * The result of any function of a row, as {@link ResultColumn#get} gives it.
   *
   * @throws ScoreDataException if the row cannot be scored, unless the function reports that
   */
  public Object call(Function function, Map<String, ?> row) {
    return run(function, row, results -> results.column().get(0));
  }

  private <T> T run(
      Function function, Map<String, ?> row, java.util.function.Function<Results, T> reader) {
    MapScorers pool = scorersOf(function);
    MapScorer scorer = pool.take();
    try {
      return reader.apply(scorer.run(row));
    } finally {
      pool.giveBack(scorer);
    }
  }

  private MapScorers scorersOf(Function function) {
    MapScorers pool = scorers.get(function.ordinal());
    return pool == null ? start(function) : pool;
  }

  private synchronized MapScorers start(Function function) {
    if (scorers.get(function.ordinal()) == null) {
      scorers.set(function.ordinal(), new MapScorers(plan(function, schema).open(files), columns));
    }
    return scorers.get(function.ordinal());
  }

  /**
   * Binds columns to the model, for batches or for an aggregate.
   *
   * @throws ScoreDataException if they do not fit, or the model cannot give that result
   */
  public Plan plan(Function function, Schema given) {
    if (closed) {
      throw new IllegalStateException("the model is closed");
    }
    return Plan.of(function, Collections.singletonList(argument), given, files);
  }

  /** Its files, for {@link Plan#open}. */
  public ModelFiles files() {
    return files;
  }

  /**
   * Frees the native memory now, where it would otherwise wait for a garbage collection. Rows that
   * other threads have begun are finished, and open scorers go on working.
   */
  @Override
  public synchronized void close() {
    closed = true;
    for (int i = 0; i < scorers.length(); i++) {
      MapScorers pool = scorers.getAndSet(i, null);
      if (pool != null) {
        pool.close();
      }
    }
    keeper.close();
  }
}
