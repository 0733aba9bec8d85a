package scoredata;

import java.io.Serializable;
import java.util.Objects;

/** The options of a model, which are those of the SQL functions. They are immutable. */
public final class Options implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The defaults. */
  public static final Options NONE = new Options("", 0, 0);

  private static final int BY_NAME = 1;
  private static final int BY_POSITION = 2;
  private static final int H2O_TEMPLATE = 1;
  private static final int DOUBTS_PADDING = 2;

  private final String query;
  private final int binding;
  private final int presets;

  private Options(String query, int binding, int presets) {
    this.query = query;
    this.binding = binding;
    this.presets = presets;
  }

  /**
   * Reads options as SQL writes them after the question mark: {@code unseen=missing&top=3}.
   *
   * @throws ScoreDataException if one is unknown or given twice, or has a value that it does not
   *     take
   */
  public static Options parse(String query) {
    NativeLoader.load();
    return new Options(query, NativeMethods.checkOptions(Objects.requireNonNull(query)), 0);
  }

  /**
   * These options and one more, whose value needs no escaping.
   *
   * @throws ScoreDataException as {@link #parse} does
   */
  public Options with(String name, String value) {
    Options more =
        parse((query.isEmpty() ? "" : query + "&") + escaped(name) + "=" + escaped(value));
    return new Options(more.query, more.binding, presets);
  }

  private static String escaped(String text) {
    return text.replace("%", "%25").replace("&", "%26").replace("=", "%3D");
  }

  /**
   * These options over the defaults of the code in H2O's Hive tutorial: a NULL feature gives NULL,
   * and a classifier gives its class index.
   */
  public Options withH2oTemplateDefaults() {
    return new Options(query, binding, presets | H2O_TEMPLATE);
  }

  /**
   * These options for a source that may, or may not, pass a CHAR as padded TEXT without saying so.
   * If it may, text that is a level but for trailing spaces fails its row, where it would otherwise
   * be scored as an unknown level.
   */
  public Options withDoubtfulPadding(boolean isDoubtful) {
    return new Options(
        query, binding, presets & ~DOUBTS_PADDING | (isDoubtful ? DOUBTS_PADDING : 0));
  }

  /** Whether they hold {@code bind=name}. */
  public boolean bindsByName() {
    return binding == BY_NAME;
  }

  /** Whether they hold {@code bind=position}. */
  public boolean bindsByPosition() {
    return binding == BY_POSITION;
  }

  int presets() {
    return presets;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Options
        && query.equals(((Options) other).query)
        && presets == ((Options) other).presets;
  }

  @Override
  public int hashCode() {
    return query.hashCode();
  }

  /** The options as {@link #parse} reads them. */
  @Override
  public String toString() {
    return query;
  }
}
