package scoredata;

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
  static final int PROTOCOL = 5;

  private NativeMethods() {}

  /** Returns a model argument's name and options, or null for plain text. */
  static native String[] readArgument(String text, boolean takesPaths);

  /** Returns the option {@code bind}: 0 for auto, 1 for name, 2 for position. */
  static native int checkOptions(String query);

  /** Returns what {@link Function} tells. */
  static native byte[] describe(String function);

  static native long mostFileBytes();

  /** Returns a folder's files as a zip archive. */
  static native byte[] readFolder(String path);

  /**
   * Returns the names of a {@link ModelArgument}'s inputs. {@code files} are {@link ModelFiles}.
   */
  static native String[] columnsOf(Object model, Object files);

  /** Binds columns to {@link ModelArgument}s, and returns a handle. */
  static native long open(
      Object owner,
      String function,
      Object[] models,
      Object files,
      byte[] columns,
      boolean areNamed);

  /** Returns another handle of the same plan, and reads no file for it. */
  static native long fork(Object owner, long handle, Object newOwner);

  /** Returns the columns that have a cell, in ascending order. */
  static native int[] usedColumns(Object owner, long handle);

  static native void checkOrder(Object owner, long handle, String[] columns);

  /** Returns the position of each input's key, or -1. */
  static native int[] bindKeys(Object owner, long handle, String[] keys);

  static native void attach(Object owner, long handle, ByteBuffer rows, ByteBuffer reply);

  /** Runs the row in the buffer, and returns as {@link #reply} does. */
  static native int runRow(Object owner, long handle);

  static native int runBatch(Object owner, long handle, int rows);

  static native int refuseRow(Object owner, long handle, String problem);

  /**
   * Writes the last results. Returns any row's flags or, if they did not fit, their size negated.
   */
  static native int reply(Object owner, long handle);

  /** Returns why a row of the last run has failed. */
  static native String problem(Object owner, long handle, int row);

  static native byte[] addRows(Object owner, long handle, byte[] state, byte[] rows, int length);

  static native byte[] addBatch(Object owner, long handle, byte[] state, int rows);

  static native byte[] merge(String function, byte[] first, byte[] second);

  static native byte[] finish(String function, byte[] state);

  static native void release(Object owner, long handle);

  /** Returns the number of open handles, of cached models, and of models parsed so far. */
  static native long[] statistics();
}
