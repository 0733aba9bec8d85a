package scoredata;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** Runs rows that are maps, for one thread at a time. */
final class MapScorer {
  private static final int MOST_KEY_SETS = 64;

  private final Scorer scorer;
  private final String[] columns;

  /** For each set of keys that needed the library's rules, the key of each column, or null. */
  private final Map<Set<String>, String[]> bound = new HashMap<>();

  MapScorer(Scorer scorer, String[] columns) {
    this.scorer = scorer;
    this.columns = columns;
  }

  Results run(Map<String, ?> values) {
    Row row = scorer.row();
    try {
      int found = put(row, values, columns);
      // A spare key may be another spelling of an absent feature, or a typo.
      if (found < columns.length && found < values.size()) {
        put(scorer.row(), values, keysAmong(values.keySet()));
      }
    } catch (ScoreDataException e) {
      return scorer.refuse(e.getMessage());
    }
    return scorer.run(row);
  }

  /** Returns how many of the keys the map has. */
  private int put(Row row, Map<String, ?> values, String[] keys) {
    int found = 0;
    for (int column = 0; column < keys.length; column++) {
      Object value = keys[column] == null ? null : values.get(keys[column]);
      found += value != null || keys[column] != null && values.containsKey(keys[column]) ? 1 : 0;
      try {
        row.put(column, value);
      } catch (ScoreDataException e) {
        throw new ScoreDataException("feature '" + columns[column] + "': " + e.getMessage(), e);
      }
    }
    return found;
  }

  private String[] keysAmong(Set<String> given) {
    String[] keys = bound.get(given);
    if (keys == null) {
      String[] all = given.stream().filter(Objects::nonNull).toArray(String[]::new);
      keys =
          IntStream.of(scorer.bindKeys(all))
              .mapToObj(it -> it < 0 ? null : all[it])
              .toArray(String[]::new);
      if (bound.size() == MOST_KEY_SETS) {
        bound.clear();
      }
      bound.put(new HashSet<>(given), keys);
    }
    return keys;
  }

  void close() {
    scorer.close();
  }
}
