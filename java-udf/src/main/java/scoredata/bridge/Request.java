package scoredata.bridge;

import java.util.List;

/** All that is needed to open a native call, as often as needed. It holds nothing native itself. */
public final class Request {
  private final SqlFunction function;
  private final boolean followsTemplate;
  private final String[] arguments;
  private final ModelFiles files;

  /**
   * Creates a request.
   *
   * @param followsTemplate whether options default to the behaviour of H2O's template
   * @param models as many as the function takes
   */
  public Request(
      SqlFunction function, boolean followsTemplate, List<ModelArgument> models, ModelFiles files) {
    this.function = function;
    this.followsTemplate = followsTemplate;
    arguments = models.stream().map(ModelArgument::text).toArray(String[]::new);
    this.files = files;
  }

  /**
   * Loads the models, unless they are cached, and binds columns to their features.
   *
   * @param names the columns' names, or null if the host gave none
   * @param types the columns' SQL types, in Hive's notation
   * @param doubtsPadding whether a STRING that is not marked may still be a CHAR with its padding
   */
  public NativeCall open(String[] names, String[] types, boolean doubtsPadding) {
    return new NativeCall(
        owner ->
            NativeMethods.open(
                owner,
                function.name(),
                followsTemplate,
                doubtsPadding,
                arguments,
                files,
                names,
                types));
  }
}
