package scoredata;

/**
 * Any failure of scoredata. Its message names the cause and, where there is one, the remedy.
 *
 * <p>It is serialized as a plain {@link RuntimeException} with the same message, because Spark's
 * driver reads a task's failure without the added JARs.
 */
public class ScoreDataException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception. */
  public ScoreDataException(String message) {
    super(message);
  }

  /** Creates the exception with its cause. */
  public ScoreDataException(String message, Throwable cause) {
    super(message, cause);
  }

  private Object writeReplace() {
    RuntimeException plain = new RuntimeException(getMessage(), getCause());
    plain.setStackTrace(getStackTrace());
    return plain;
  }

  /** The same failure, with a function named in its message. */
  public ScoreDataException in(String function) {
    ScoreDataException named = new ScoreDataException(function + ": " + getMessage(), getCause());
    named.setStackTrace(getStackTrace());
    return named;
  }
}
