package scoredata;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where the files are that a call names: its models, and those of options such as {@code levels}.
 */
@FunctionalInterface
public interface ModelFiles {
  /**
   * The file of a name, which is empty for the default model. It is asked several times for a name,
   * and must give the same content each time.
   *
   * @throws ScoreDataException if there is none
   */
  ModelFile find(String name);

  /** These files, each under its own name. */
  static ModelFiles of(ModelFile... files) {
    Map<String, ModelFile> byName =
        Stream.of(files).collect(Collectors.toMap(ModelFile::name, it -> it));
    return name -> {
      if (!byName.containsKey(name)) {
        throw new ScoreDataException(
            "'" + name + "' is none of the given files, " + byName.keySet());
      }
      return byName.get(name);
    };
  }
}
