package scoredata.hive.planning;

import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;

/**
 * What planning found out about a call, and all of it that travels to the tasks. It is never
 * changed once a function holds it, so copies of the function can share it.
 */
public final class Planned implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The SHA-256 of each file, by its name. */
  HashMap<String, String> digests = new HashMap<>();

  /** The positions of the STRING columns that are known to hold a CHAR, with its padding. */
  HashSet<Integer> paddedColumns = new HashSet<>();

  /** Whether another STRING may be such a CHAR too. */
  boolean doubtsPadding = true;

  /** The Spark Connect client whose added files the call reads, or the empty string. */
  String client = "";

  /** The id of the Hive statement that planned the call, or the empty string. */
  String statement = "";

  /** Nothing has been planned yet. */
  public Planned() {}

  Planned copy() {
    Planned copy = new Planned();
    copy.digests.putAll(digests);
    copy.paddedColumns.addAll(paddedColumns);
    copy.doubtsPadding = doubtsPadding;
    copy.client = client;
    copy.statement = statement;
    return copy;
  }

  /** Whether the call has yet to be planned. */
  boolean isEmpty() {
    return digests.isEmpty();
  }
}
