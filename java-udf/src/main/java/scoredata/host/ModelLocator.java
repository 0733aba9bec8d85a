package scoredata.host;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import scoredata.ModelFile;
import scoredata.ModelFiles;
import scoredata.ScoreDataException;

/**
 * Chooses the files that a call means. While a query is planned, all that go by one name must be
 * the same. From then on only the planned content will do, wherever the call runs.
 */
public final class ModelLocator implements ModelFiles {
  private final Function<String, List<File>> places;
  private final ClassLoader jars;
  private final Map<String, String> planned;
  private final Sources sources;
  private final List<List<String>> resources;
  private final Map<String, ModelFile> chosenByName = new HashMap<>();

  /**
   * Creates a locator. It must be asked only for bare names, which {@link
   * scoredata.ModelArgument#read} makes sure of.
   *
   * @param places where the host may keep the added file of a name
   * @param jars the loader of added JARs, if it may not be the thread's; or null
   * @param planned the digests of an earlier plan, if there was one
   * @param sources where the added files came from, or null
   * @param resources for each function that the call may be, the addresses that it was created with
   */
  public ModelLocator(
      Function<String, List<File>> places,
      ClassLoader jars,
      Map<String, String> planned,
      Sources sources,
      List<List<String>> resources) {
    this.places = places;
    this.jars = jars;
    this.planned = planned;
    this.sources = sources;
    this.resources = resources;
  }

  @Override
  public synchronized ModelFile find(String name) {
    return chosenByName.computeIfAbsent(name, it -> it.isEmpty() ? defaultModel() : byName(it));
  }

  private ModelFile defaultModel() {
    List<AddedFile> candidates = AddedFile.defaultModels(jars);
    if (candidates.isEmpty() && !planned.containsKey("")) {
      throw new ScoreDataException(
          "no model is named, and no added JAR has a default model. Give the file name of a model"
              + " as a constant first argument, as in scoredata('wage.zip', ...), or pack a"
              + " default model with 'mvn package -Dmodel=FILE'");
    }
    return choose("", "the default model", candidates);
  }

  private ModelFile byName(String name) {
    String title = "'" + name + "'";
    List<AddedFile> candidates = AddedFile.named(name, places.apply(name), jars);
    if (candidates.isEmpty() && !planned.containsKey(name)) {
      throw new ScoreDataException(
          title
              + " is neither an added file nor under models/ in an added JAR. Run ADD FILE with"
              + " its path first; letter case counts");
    }
    return choose(name, title, candidates);
  }

  private ModelFile choose(String name, String title, List<AddedFile> candidates) {
    String digest = planned.get(name);
    AddedFile chosen =
        digest == null ? only(title, meant(candidates)) : same(title, digest, candidates);
    if (sources != null) {
      if (resources.stream().noneMatch(chosen::isFrom)) {
        StaleCopies.checkDefinitions(title, chosen, sources);
      }
      StaleCopies.check(chosen, sources);
    }
    return chosen.content;
  }

  private List<AddedFile> meant(List<AddedFile> candidates) {
    List<AddedFile> meant = new ArrayList<>();
    resources.forEach(own -> meant.addAll(preferOwn(own, candidates)));
    return meant.isEmpty() ? candidates : meant;
  }

  /**
   * A function that was created with a model overlooks those of other JARs and of other functions,
   * which include its own earlier versions. A file that the user added is not overlooked.
   */
  private List<AddedFile> preferOwn(List<String> own, List<AddedFile> candidates) {
    List<AddedFile> kept = new ArrayList<>(candidates);
    if (candidates.stream().anyMatch(it -> it.isFrom(own))) {
      kept.removeIf(it -> !it.isFrom(own) && (it.isInJar() || cameWithFunction(it)));
    }
    return kept;
  }

  private boolean cameWithFunction(AddedFile file) {
    return sources != null && !sources.functions().thatBrought(file).isEmpty();
  }

  private static AddedFile only(String title, List<AddedFile> candidates) {
    AddedFile first = candidates.get(0);
    for (AddedFile other : candidates) {
      if (!other.content.sha256().equals(first.content.sha256())) {
        throw new ScoreDataException(
            String.format(
                "%s could be either of two different files: %s and %s. Remove one, or give each"
                    + " its own file name and call it by that name",
                title, first, other));
      }
    }
    return first;
  }

  private static AddedFile same(String title, String digest, List<AddedFile> candidates) {
    for (AddedFile candidate : candidates) {
      if (candidate.content.sha256().equals(digest)) {
        return candidate;
      }
    }
    if (candidates.isEmpty()) {
      throw new ScoreDataException(
          title
              + " was there when the query was planned, but did not reach this process. Where"
              + " added files are not shipped, as under LLAP, pack it in a JAR with 'scoredata"
              + " bundle'");
    }
    throw new ScoreDataException(
        String.format(
            "%s has changed since the query was planned: it had SHA-256 %.12s, but here is %s."
                + " Add the file again in a new connection, or under a new name",
            title, digest, candidates.get(0)));
  }
}
