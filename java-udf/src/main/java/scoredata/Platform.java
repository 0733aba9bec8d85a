package scoredata;

import java.util.Locale;

/** An operating system and a CPU, under the names that the JAR's folders use. */
final class Platform {
  private final String os;
  private final String arch;

  Platform(String osName, String osArch) {
    String name = osName.toLowerCase(Locale.ROOT).replace(" ", "");
    os = name.startsWith("mac") || name.equals("darwin") ? "macos" : name;
    arch = canonicalArch(osArch.toLowerCase(Locale.ROOT));
  }

  static Platform current() {
    return new Platform(System.getProperty("os.name"), System.getProperty("os.arch"));
  }

  private static String canonicalArch(String arch) {
    switch (arch) {
      case "amd64":
      case "x64":
      case "x86-64":
        return "x86_64";
      case "arm64":
        return "aarch64";
      default:
        return arch;
    }
  }

  String librarySuffix() {
    return os.equals("macos") ? ".dylib" : ".so";
  }

  /** Where the JAR keeps this platform's library. */
  String libraryResource() {
    return "scoredata/native/" + this + "/libscoredata_jni" + librarySuffix();
  }

  @Override
  public String toString() {
    return os + "-" + arch;
  }
}
