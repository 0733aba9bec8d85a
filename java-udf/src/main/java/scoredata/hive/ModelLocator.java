package scoredata.hive;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import scoredata.bridge.ModelFile;
import scoredata.bridge.ModelFiles;
import scoredata.bridge.ScoreDataException;

/**
 * Chooses the files that a call means. While a query is planned, all that go by one name must be
 * the same. From then on only the planned content will do, wherever the call runs.
 */
final class ModelLocator implements ModelFiles {
  private static final String DEFAULT_MODEL = "the default model";

  private final Planned planned;
  private final boolean inTask;
  private final Planner planner;
  private final List<WrittenCall> calls;
  private final Map<String, ModelFile> chosenByName = new HashMap<>();
  private final HashMap<String, String> found = new HashMap<>();

  /**
   * Creates a locator.
   *
   * @param planned with the digests that an earlier locator {@link #found}, if there was one
   * @param inTask whether this is a Hive task, whose working directory holds the added files
   * @param planner what knows where the added files came from, or null
   * @param calls those in the statement's text that may be this one
   */
  ModelLocator(Planned planned, boolean inTask, Planner planner, List<WrittenCall> calls) {
    this.calls = calls;
    this.planner = planner;
    this.planned = planned;
    this.inTask = inTask;
  }

  @Override
  public synchronized ModelFile find(String name) {
    return chosenByName.computeIfAbsent(name, it -> it.isEmpty() ? defaultModel() : byName(it));
  }

  /** The digest of each file chosen so far. */
  HashMap<String, String> found() {
    return found;
  }

  private ModelFile defaultModel() {
    List<ModelFile> candidates = AddedFiles.defaultModels();
    if (candidates.isEmpty() && !planned.digests.containsKey(DEFAULT_MODEL)) {
      throw new ScoreDataException(
          "no model is named, and no added JAR has a default model. Give the file name of a model"
              + " as a constant first argument, as in scoredata('wage.zip', ...), or pack a"
              + " default model with 'mvn package -Dmodel=FILE'");
    }
    List<ModelFile> meant = new ArrayList<>();
    for (WrittenCall call : calls) {
      meant.addAll(preferOwn(call, candidates));
    }
    return choose(DEFAULT_MODEL, meant.isEmpty() ? candidates : meant);
  }

  /** A permanent function that was created with a default model sees no other. */
  private static List<ModelFile> preferOwn(WrittenCall call, List<ModelFile> models) {
    List<ModelFile> own = new ArrayList<>();
    for (ModelFile model : models) {
      String jar = AddedFiles.holderOf(model).getName();
      if (call.resources.stream().anyMatch(it -> new Path(it).getName().equals(jar))) {
        own.add(model);
      }
    }
    return own.isEmpty() ? models : own;
  }

  private ModelFile byName(String name) {
    String title = "'" + name + "'";
    List<ModelFile> candidates = AddedFiles.named(name, inTask, planned.client);
    if (candidates.isEmpty() && !planned.digests.containsKey(title)) {
      throw new ScoreDataException(
          title
              + " is neither an added file nor under models/ in an added JAR. Run ADD FILE with"
              + " its path first; letter case counts");
    }
    return choose(title, candidates);
  }

  private ModelFile choose(String title, List<ModelFile> candidates) {
    String digest = planned.digests.get(title);
    ModelFile chosen = digest == null ? only(title, candidates) : same(title, digest, candidates);
    if (digest == null && planner != null) {
      StaleCopies.check(chosen, planner);
    }
    found.put(title, chosen.sha256());
    return chosen;
  }

  private static ModelFile only(String title, List<ModelFile> candidates) {
    ModelFile first = candidates.get(0);
    for (ModelFile other : candidates) {
      if (!other.sha256().equals(first.sha256())) {
        throw new ScoreDataException(
            String.format(
                "%s could be either of two different files: %s and %s. Remove one, or give each"
                    + " its own file name and call it by that name",
                title, first, other));
      }
    }
    return first;
  }

  private static ModelFile same(String title, String digest, List<ModelFile> candidates) {
    for (ModelFile candidate : candidates) {
      if (candidate.sha256().equals(digest)) {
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
