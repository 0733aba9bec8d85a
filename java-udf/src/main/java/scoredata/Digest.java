package scoredata;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The SHA-256 and the size of a file's content. */
final class Digest {
  final String sha256;
  final long size;

  Digest(String sha256, long size) {
    this.sha256 = sha256;
    this.size = size;
  }

  /** Reads the content, but no more than {@code most} bytes of it. */
  static Digest of(String name, ModelFile.Source source, long most) {
    try (InputStream in = open(name, source)) {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      long size = 0;
      byte[] chunk = new byte[1 << 16];
      for (int read = in.read(chunk); read >= 0; read = in.read(chunk)) {
        // A local file tells how much is left, which spares hashing one that is too large.
        if (size + read + (size == 0 ? in.available() : 0L) > most) {
          throw new ScoreDataException(
              name + " is larger than the limit of " + (most >> 20) + " MiB");
        }
        size += read;
        sha.update(chunk, 0, read);
      }
      return new Digest(String.format("%064x", new BigInteger(1, sha.digest())), size);
    } catch (IOException | NoSuchAlgorithmException e) {
      throw unreadable(name, e);
    }
  }

  static InputStream open(String name, ModelFile.Source source) {
    try {
      return source.open();
    } catch (IOException e) {
      throw unreadable(name, e);
    }
  }

  private static ScoreDataException unreadable(String name, Exception cause) {
    return new ScoreDataException("cannot read " + name + " (" + cause + ")", cause);
  }
}
