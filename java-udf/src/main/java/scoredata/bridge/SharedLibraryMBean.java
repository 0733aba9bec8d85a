package scoredata.bridge;

/** A loaded native library, as JMX shows it under {@code scoredata:type=Library,sha256=...}. */
public interface SharedLibraryMBean {
  /** The function calls that are open, or abandoned and not yet collected. */
  long getOpenCalls();

  /** The compiled models in native memory. */
  long getCachedModels();

  /** How often a model file was parsed. */
  long getModelLoads();

  /** Gives a class loader's {@code NativeMethods} their code. False if the protocols differ. */
  boolean link(Class<?> methods, int protocol);
}
