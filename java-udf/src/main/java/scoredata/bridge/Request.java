package scoredata.bridge;

import java.io.IOException;
import java.io.InputStream;

/** All that is needed to open a native call, as often as needed. It holds nothing native itself. */
public final class Request {
  private final SqlFunction function;
  private final boolean followsTemplate;
  private final ModelArgument argument;
  private final ModelFile model;
  private final ModelFile levels;

  /**
   * Creates a request.
   *
   * @param followsTemplate whether options default to the behaviour of H2O's template
   * @param levels the file that the option {@code levels} names, or null
   */
  public Request(
      SqlFunction function,
      boolean followsTemplate,
      ModelArgument argument,
      ModelFile model,
      ModelFile levels) {
    this.function = function;
    this.followsTemplate = followsTemplate;
    this.argument = argument;
    this.model = model;
    this.levels = levels;
  }

  /**
   * Loads the model, unless it is cached, and binds columns to its features.
   *
   * @param names the columns' names, or null if the host gave none
   * @param types the columns' SQL types, in Hive's notation
   */
  public NativeCall open(String[] names, String[] types) {
    NativeLoader.load();
    try (InputStream modelBytes = model.open();
        InputStream levelsBytes = levels == null ? null : levels.open()) {
      return new NativeCall(
          owner ->
              NativeMethods.open(
                  owner,
                  function.name(),
                  followsTemplate,
                  argument.text(),
                  model.name(),
                  model.sha256(),
                  modelBytes,
                  levels == null ? "" : levels.sha256(),
                  levelsBytes,
                  names,
                  types));
    } catch (IOException e) {
      throw model.unreadable(e);
    }
  }
}
