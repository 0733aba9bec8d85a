package scoredata;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/**
 * The name of a model's file with its options, which SQL writes as {@code
 * 'wage.zip?unseen=missing'}. It is immutable.
 */
public final class ModelArgument implements Serializable {
  private static final long serialVersionUID = 1L;

  /** What a call without a model argument means: the default model, whose name is empty. */
  public static final ModelArgument ABSENT = new ModelArgument("", Options.NONE);

  private final String name;
  private final Options options;

  private ModelArgument(String name, Options options) {
    this.name = Objects.requireNonNull(name);
    this.options = Objects.requireNonNull(options);
  }

  /** The model that {@link ModelFiles} know by this name. */
  public static ModelArgument of(String name, Options options) {
    return new ModelArgument(name, options);
  }

  /**
   * Reads a query's constant string, and returns {@link #ABSENT} if it is a feature's value
   * instead.
   *
   * @throws ScoreDataException for a bad option, or if a file has more than a bare name
   */
  public static ModelArgument read(String text) {
    return read(text, false);
  }

  /** The same as {@link #read}, for a query that may name files by their paths. */
  public static ModelArgument readWithPaths(String text) {
    return read(text, true);
  }

  private static ModelArgument read(String text, boolean takesPaths) {
    NativeLoader.load();
    String[] parts = NativeMethods.readArgument(Objects.requireNonNull(text), takesPaths);
    return parts == null ? ABSENT : new ModelArgument(parts[0], Options.parse(parts[1]));
  }

  /** The name of the model's file. */
  public String name() {
    return name;
  }

  /** The options. */
  public Options options() {
    return options;
  }

  /** The same model under other options. */
  public ModelArgument with(Options others) {
    return new ModelArgument(name, others);
  }

  /**
   * Loads the model, and returns the names of its features in order, and then that of any offset.
   */
  public List<String> columns(ModelFiles files) {
    NativeLoader.load();
    return Collections.unmodifiableList(
        Arrays.asList(NativeMethods.columnsOf(this, Objects.requireNonNull(files))));
  }

  /** The native library calls this. */
  String query() {
    return options.toString();
  }

  /** The native library calls this. */
  int presets() {
    return options.presets();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ModelArgument
        && name.equals(((ModelArgument) other).name)
        && options.equals(((ModelArgument) other).options);
  }

  @Override
  public int hashCode() {
    return 31 * name.hashCode() + options.hashCode();
  }

  /** The argument as SQL writes it. */
  @Override
  public String toString() {
    return query().isEmpty() ? name : name + "?" + query();
  }
}
