package scoredata;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * A function with its models, bound to columns and checked as far as it can be without a row.
 *
 * <p>It is immutable and serializable. It holds the digests of its files, but not their content, so
 * it can be sent to other processes and opens there only with the very same files.
 */
public final class Plan implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Function function;
  private final ModelArgument[] models;
  private final Schema schema;
  private final TreeMap<String, String> digests = new TreeMap<>();
  private final int[] usedColumns;

  private Plan(Function function, List<ModelArgument> models, Schema schema, ModelFiles files) {
    if (models.size() != function.models()) {
      throw new IllegalArgumentException(function + " takes " + function.models() + " models");
    }
    this.function = function;
    this.models = models.stream().map(Objects::requireNonNull).toArray(ModelArgument[]::new);
    this.schema = schema;
    long handle = openNative(this, name -> note(name, files.find(name)));
    try {
      usedColumns = NativeMethods.usedColumns(this, handle);
    } finally {
      NativeMethods.release(this, handle);
    }
  }

  /**
   * Loads the models, unless they are cached, and binds the columns to their features.
   *
   * @param models as many as the function {@link Function#models takes}
   * @throws ScoreDataException if a model cannot be read, or the columns do not fit it
   */
  public static Plan of(
      Function function, List<ModelArgument> models, Schema schema, ModelFiles files) {
    return new Plan(function, models, schema, files);
  }

  private ModelFile note(String name, ModelFile file) {
    digests.put(name, file.sha256());
    return file;
  }

  private long openNative(Object owner, ModelFiles files) {
    NativeLoader.load();
    return NativeMethods.open(
        owner, function.sqlName(), models, files, schema.encoded(), schema.hasNames());
  }

  /**
   * Opens a scorer, for one thread at a time.
   *
   * @throws ScoreDataException if a file is not the one that was planned
   */
  public Scorer open(ModelFiles files) {
    return new Scorer(this, owner -> openNative(owner, name -> check(name, files.find(name))));
  }

  private ModelFile check(String name, ModelFile file) {
    if (!file.sha256().equals(digests.get(name))) {
      throw new ScoreDataException(
          String.format(
              "'%s' has changed since it was planned: it had SHA-256 %.12s, but here is %s",
              name, digests.get(name), file));
    }
    return file;
  }

  /**
   * Refuses columns that bind by position, if one has a feature's name but stands in another's
   * place.
   *
   * @param names for each column its name, or the empty string if it has none
   */
  public void checkOrder(List<String> names, ModelFiles files) {
    try (Scorer scorer = open(files)) {
      scorer.checkOrder(names.stream().map(Objects::requireNonNull).toArray(String[]::new));
    }
  }

  /** The function. */
  public Function function() {
    return function;
  }

  /** Its models. */
  public List<ModelArgument> models() {
    return Collections.unmodifiableList(Arrays.asList(models));
  }

  /** The columns that it is given. */
  public Schema schema() {
    return schema;
  }

  /** The SHA-256 of each of its files, by name. */
  public Map<String, String> digests() {
    return Collections.unmodifiableMap(digests);
  }

  /**
   * The positions of the columns that the models read, in ascending order. The others need not be
   * put.
   */
  public int[] usedColumns() {
    return usedColumns.clone();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Plan && identity().equals(((Plan) other).identity());
  }

  @Override
  public int hashCode() {
    return identity().hashCode();
  }

  private List<Object> identity() {
    return Arrays.asList(function.sqlName(), models(), schema, digests);
  }

  @Override
  public String toString() {
    return function.sqlName() + models() + schema;
  }
}
