package scoredata.bridge;

/** A first argument such as {@code 'wage.zip?unseen=missing'}, checked by the native library. */
public final class ModelArgument {
  /** What a call without a model argument means: the default model, with no options. */
  public static final ModelArgument ABSENT = new ModelArgument("", "", "", "auto");

  private final String text;
  private final String modelName;
  private final String levelsName;
  private final String binding;

  private ModelArgument(String text, String modelName, String levelsName, String binding) {
    this.text = text;
    this.modelName = modelName;
    this.levelsName = levelsName;
    this.binding = binding;
  }

  /**
   * Reads a constant string, and returns {@link #ABSENT} if it is a feature's value instead.
   *
   * @throws ScoreDataException for a bad option, or a name that is not a bare file name
   */
  public static ModelArgument read(String text) {
    NativeLoader.load();
    String[] parts = NativeMethods.readArgument(text);
    return parts == null ? ABSENT : new ModelArgument(text, parts[0], parts[1], parts[2]);
  }

  /** The argument as it was written. */
  public String text() {
    return text;
  }

  /** The model's file name, or the empty string for the default model. */
  public String modelName() {
    return modelName;
  }

  /** The file that the option {@code levels} names, or the empty string. */
  public String levelsName() {
    return levelsName;
  }

  /** Whether the argument asks for {@code bind=name}. */
  public boolean bindsByName() {
    return binding.equals("name");
  }

  /** Whether the argument asks for {@code bind=position}. */
  public boolean bindsByPosition() {
    return binding.equals("position");
  }
}
