package scoredata;

/** A loaded native library, as JMX shows it under {@code scoredata:type=Library,sha256=...}. */
public interface SharedLibraryMBean {
  /** The function calls that are open, or abandoned and not yet collected. */
  long getOpenCalls();

  /** The compiled models in native memory. */
  long getCachedModels();

  /** How often a model file was parsed. */
  long getModelLoads();

  /**
   * For scoredata's own use: lets another class loader share the library, if their releases fit.
   */
  boolean link(Class<?> methods, int protocol);
}
