package scoredata.hive.compat;

import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URLConnection;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import scoredata.ScoreDataException;

/**
 * Loads all of this JAR's classes while its class loader is still open.
 *
 * <p>Hive closes a connection's loader with the connection, but its serializer remembers classes by
 * name, and hands them to later connections. Such a class could no longer load one that it had not
 * needed before.
 */
public final class OwnClasses {
  private static final String SUFFIX = ".class";

  private static boolean loaded;

  private OwnClasses() {}

  /** Loads them, unless that is done. Those for Spark alone are left out. */
  public static synchronized void loadAll() {
    if (loaded) {
      return;
    }
    loaded = true;
    try {
      URLConnection self = OwnClasses.class.getResource("OwnClasses" + SUFFIX).openConnection();
      if (self instanceof JarURLConnection) {
        self.setUseCaches(false);
        try (JarFile jar = ((JarURLConnection) self).getJarFile()) {
          Collections.list(jar.entries()).stream()
              .map(JarEntry::getName)
              .filter(name -> name.startsWith("scoredata/") && name.endsWith(SUFFIX))
              .filter(name -> !name.startsWith("scoredata/spark/"))
              .forEach(OwnClasses::load);
        }
      }
    } catch (IOException e) {
      throw new ScoreDataException("cannot read scoredata's JAR (" + e + ")", e);
    }
  }

  private static void load(String entry) {
    String name = entry.substring(0, entry.length() - SUFFIX.length()).replace('/', '.');
    try {
      Class.forName(name, false, OwnClasses.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError unusable) {
      // It extends a class that this host lacks, so the host will never ask for it.
    }
  }
}
