package scoredata.bridge;

import java.nio.ByteBuffer;

/**
 * The entry points of rust-core/jni. Each throws {@link ScoreDataException} for an error, a panic
 * or a handle that is not open. {@link NativeLoader#load} must come first.
 *
 * <p>An {@code owner} is the object whose collection would release the handle. Passing it keeps it
 * reachable for the length of the call.
 */
final class NativeMethods {
  /** Changes whenever a signature here, or the layout of a buffer, does. */
  static final int PROTOCOL = 4;

  private NativeMethods() {}

  /** Returns a model argument's option {@code bind}, or null for plain text. */
  static native String bindingOf(String text);

  /** Returns what {@link SqlFunction} tells. */
  static native String[] describe(String function);

  /** Binds columns to models and returns a handle. {@code files} is a {@link ModelFiles}. */
  static native long open(
      Object owner,
      String function,
      boolean followsTemplate,
      boolean doubtsPadding,
      String[] arguments,
      Object files,
      String[] columnNames,
      String[] columnTypes);

  static native void checkOrder(Object owner, long handle, String[] columns);

  static native int[] usedColumns(Object owner, long handle);

  static native void attach(Object owner, long handle, ByteBuffer row, ByteBuffer reply);

  /** Returns the row's flags or, if the reply did not fit, its size negated. */
  static native int evaluate(Object owner, long handle);

  static native void scoreBatch(Object owner, long handle, int rows);

  static native byte[] add(Object owner, long handle, byte[] state, byte[] rows, int length);

  static native byte[] merge(String function, byte[] first, byte[] second);

  static native byte[] finish(String function, byte[] state);

  static native void release(Object owner, long handle);

  /** Returns the number of open handles, of cached models, and of models parsed so far. */
  static native long[] statistics();
}
