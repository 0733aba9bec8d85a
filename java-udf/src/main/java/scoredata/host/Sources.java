package scoredata.host;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;

/** Where a host took its copies of added files from. */
public interface Sources {
  /** Those of the copy of an added file or JAR, as far as they are known. */
  List<URI> of(File copy);

  /** Reads one of them. */
  InputStream open(URI source) throws IOException;

  /** The permanent functions that have brought files. */
  PermanentFunctions functions();

  /** The addresses that the metastore now has for one of them; none if it was dropped. */
  List<String> addressesOf(String function);

  /** What makes the host forget its copies. */
  String remedy();
}
