package scoredata;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * One copy of a native library, with its models, for all class loaders of a JVM.
 *
 * <p>HiveServer2 has a loader for each connection, and its thread pool and its planner's cache hold
 * on to hundreds of closed ones. With a library each, those would keep their models too. So the
 * first loader owns the library for good, and the others find it in the MBean server, a registry
 * that they all see and that no query can write to.
 */
final class SharedLibrary implements SharedLibraryMBean {
  private SharedLibrary() {}

  /**
   * Links this loader's {@link NativeMethods} to a library.
   *
   * @param load loads the library, and is run only if none with the same content was loaded before
   */
  static void join(ModelFile.Source library, Runnable load) {
    String digest = Digest.of("the native library", library, Long.MAX_VALUE).sha256;
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    try {
      ObjectName name = new ObjectName("scoredata:type=Library,sha256=" + digest);
      // An interned string is the same object in every loader.
      synchronized (name.toString().intern()) {
        if (server.isRegistered(name)) {
          linkTo(JMX.newMBeanProxy(server, name, SharedLibraryMBean.class));
        } else {
          load.run();
          SharedLibrary loaded = new SharedLibrary();
          linkTo(loaded);
          server.registerMBean(loaded, name);
        }
      }
    } catch (JMException e) {
      throw new ScoreDataException("cannot register the native library (" + e + ")", e);
    }
  }

  private static void linkTo(SharedLibraryMBean library) {
    try {
      if (library.link(NativeMethods.class, NativeMethods.PROTOCOL)) {
        return;
      }
    } catch (UnsatisfiedLinkError notOurs) {
      // The same remedy holds for a library that is not scoredata's at all.
    }
    throw new ScoreDataException(
        "the native library is not from the same release of scoredata as these classes. Check the"
            + " property scoredata.library.path; if the JAR was replaced, open a new connection");
  }

  @Override
  public native boolean link(Class<?> methods, int protocol);

  @Override
  public long getOpenCalls() {
    return NativeMethods.statistics()[0];
  }

  @Override
  public long getCachedModels() {
    return NativeMethods.statistics()[1];
  }

  @Override
  public long getModelLoads() {
    return NativeMethods.statistics()[2];
  }
}
