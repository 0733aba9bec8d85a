package scoredata;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Types as bytes, laid out as rust-core/jni/src/types.rs describes. */
final class TypeCodec {
  private static final int VOID = 0;
  private static final int ANY = 1;
  private static final int BOOLEAN = 2;
  private static final int INTEGER = 3;
  private static final int FLOAT = 4;
  private static final int DECIMAL = 5;
  private static final int TEXT = 6;
  private static final int DATE = 7;
  private static final int TIMESTAMP = 8;
  private static final int LIST = 9;
  private static final int MAP = 10;
  private static final int STRUCT = 11;
  private static final int OTHER = 12;

  /** What lies deeper is of no use to a model, and goes as a type that none takes. */
  private static final int MOST_DEPTH = 32;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  private TypeCodec() {}

  static byte[] write(Type type) {
    TypeCodec codec = new TypeCodec();
    codec.write(type, 0);
    return codec.bytes.toByteArray();
  }

  private void write(Type given, int depth) {
    Type type = depth < MOST_DEPTH ? given : Type.other("...");
    for (int number : head(type)) {
      bytes.write(number);
    }
    if (type.kind() == Type.Kind.OTHER) {
      writeName(type.toString());
    } else if (type.kind() == Type.Kind.STRUCT) {
      writeCount(type.parts().size());
    }
    for (Field part : type.parts()) {
      if (type.kind() == Type.Kind.STRUCT) {
        writeName(part.name());
      }
      write(part.type(), depth + 1);
    }
  }

  private static int[] head(Type type) {
    switch (type.kind()) {
      case VOID:
        return new int[] {VOID};
      case ANY:
        return new int[] {ANY};
      case BOOLEAN:
        return new int[] {BOOLEAN};
      case INT8:
        return new int[] {INTEGER, 1};
      case INT16:
        return new int[] {INTEGER, 2};
      case INT32:
        return new int[] {INTEGER, 4};
      case INT64:
        return new int[] {INTEGER, 8};
      case FLOAT32:
        return new int[] {FLOAT, 4};
      case FLOAT64:
        return new int[] {FLOAT, 8};
      case DECIMAL:
        return new int[] {DECIMAL, type.precision(), type.scale()};
      case TEXT:
      case CHAR:
        return new int[] {TEXT};
      case DATE:
        return new int[] {DATE};
      case TIMESTAMP:
        return new int[] {TIMESTAMP};
      case ARRAY:
        return new int[] {LIST};
      case MAP:
        return new int[] {MAP};
      case STRUCT:
        return new int[] {STRUCT};
      default:
        return new int[] {OTHER};
    }
  }

  private void writeCount(int count) {
    bytes.write(ByteBuffer.allocate(Integer.BYTES).putInt(count).array(), 0, Integer.BYTES);
  }

  private void writeName(String name) {
    byte[] text = name.getBytes(StandardCharsets.UTF_8);
    writeCount(text.length);
    bytes.write(text, 0, text.length);
  }

  /** Reads the type of a result. */
  static Type read(ByteBuffer in) {
    switch (in.get()) {
      case INTEGER:
        return in.get() == Integer.BYTES ? Type.INT32 : Type.INT64;
      case FLOAT:
        return in.get() == Float.BYTES ? Type.FLOAT32 : Type.FLOAT64;
      case TEXT:
        return Type.TEXT;
      case LIST:
        return Type.arrayOf(read(in));
      case MAP:
        return Type.mapOf(read(in), read(in));
      case STRUCT:
        List<Field> fields = new ArrayList<>();
        for (int count = in.getInt(); fields.size() < count; ) {
          byte[] name = new byte[in.getInt()];
          in.get(name);
          fields.add(Field.of(new String(name, StandardCharsets.UTF_8), read(in)));
        }
        return Type.structOf(fields);
      default:
        throw new IllegalArgumentException("no result has this type");
    }
  }
}
