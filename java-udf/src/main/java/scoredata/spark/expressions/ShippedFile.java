package scoredata.spark.expressions;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.Serializable;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import scoredata.ModelFile;
import scoredata.ScoreDataException;

/**
 * A file's content, broadcast in pieces so that Spark can spill them. An executor fetches it only
 * if it has not loaded that model yet.
 */
final class ShippedFile implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int PIECE_BYTES = 8 << 20;

  /** By application and digest, for as long as a plan uses them. Spark then cleans up. */
  private static final Map<SparkContext, Map<String, Reference<ShippedFile>>> SHIPPED =
      new WeakHashMap<>();

  private final ArrayList<Broadcast<byte[]>> pieces = new ArrayList<>();
  private final String sha256;
  private final long size;

  private ShippedFile(ModelFile file, SparkContext context) {
    sha256 = file.sha256();
    size = file.size();
    try (DataInputStream in = new DataInputStream(file.open())) {
      for (long left = size; left > 0; left -= PIECE_BYTES) {
        byte[] piece = new byte[(int) Math.min(left, PIECE_BYTES)];
        in.readFully(piece);
        pieces.add(JavaSparkContext.fromSparkContext(context).broadcast(piece));
      }
    } catch (IOException e) {
      throw new ScoreDataException("cannot read " + file.name() + " (" + e + ")", e);
    }
    if (!ModelFile.of(file.name(), this::open).sha256().equals(sha256)) {
      throw new ScoreDataException("'" + file.name() + "' changed while it was being read");
    }
  }

  static ShippedFile of(ModelFile file, SparkContext context) {
    Map<String, Reference<ShippedFile>> known;
    synchronized (SHIPPED) {
      known = SHIPPED.computeIfAbsent(context, it -> new ConcurrentHashMap<>());
    }
    known.values().removeIf(it -> it.get() == null);
    ShippedFile shipped =
        Optional.ofNullable(known.get(file.sha256())).map(Reference::get).orElse(null);
    if (shipped == null) {
      shipped = new ShippedFile(file, context);
      known.put(file.sha256(), new WeakReference<>(shipped));
    }
    return shipped;
  }

  ModelFile named(String name) {
    return ModelFile.of(name, this::open, sha256, size);
  }

  private InputStream open() {
    Iterator<Broadcast<byte[]>> rest = pieces.iterator();
    return new SequenceInputStream(
        new java.util.Enumeration<InputStream>() {
          @Override
          public boolean hasMoreElements() {
            return rest.hasNext();
          }

          @Override
          public InputStream nextElement() {
            return new ByteArrayInputStream(rest.next().value());
          }
        });
  }
}
