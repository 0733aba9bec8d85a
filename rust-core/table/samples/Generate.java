import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Date;
import java.sql.Timestamp;
import java.util.TimeZone;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.serde2.io.DateWritable;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;

/**
 * Writes java.orc with what only Java's writer has: a zone, the Julian calendar, CHAR, a union and
 * LZO. Run it in this folder, with hive-exec 4.0.1, Hadoop's client and SLF4J on the class path.
 */
final class Generate {
  private static final String[] TIMES = {
    "0001-01-01 00:00:00",
    "1500-06-01 12:00:00",
    "1880-01-01 00:00:00",
    "1960-07-01 00:00:00.5",
    "2024-07-01 12:00:00.123456789",
    "9999-12-31 23:59:59.999999999"
  };

  public static void main(String[] args) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone("America/Los_Angeles"));
    TypeDescription schema =
        TypeDescription.fromString(
            "struct<code:int,at:timestamp,day:date,pad:char(40),price:decimal(20,3),"
                + "either:uniontype<int,string>>");
    Configuration settings = new Configuration();
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(settings)
            .fileSystem(FileSystem.getLocal(settings).getRaw())
            .overwrite(true)
            .setSchema(schema)
            .compress(CompressionKind.LZO);
    VectorizedRowBatch batch = schema.createRowBatch();
    UnionColumnVector either = (UnionColumnVector) batch.cols[5];
    for (String time : TIMES) {
      int row = batch.size++;
      ((TimestampColumnVector) batch.cols[1]).set(row, Timestamp.valueOf(time));
      Date day = Date.valueOf(time.substring(0, 10));
      ((LongColumnVector) batch.cols[2]).vector[row] = DateWritable.dateToDays(day);
      ((BytesColumnVector) batch.cols[3]).setRef(row, "a b".getBytes(UTF_8), 0, 3);
      ((DecimalColumnVector) batch.cols[4]).set(row, HiveDecimal.create("-" + row + ".5"));
      either.tags[row] = row % 2;
      ((LongColumnVector) either.fields[0]).vector[row] = row;
      ((BytesColumnVector) either.fields[1]).setRef(row, "odd".getBytes(UTF_8), 0, 3);
    }
    try (Writer writer = OrcFile.createWriter(new Path("java.orc"), options)) {
      writer.addRowBatch(batch);
    }
  }
}
