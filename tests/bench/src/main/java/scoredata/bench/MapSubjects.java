package scoredata.bench;

import hex.genmodel.GenModel;
import hex.genmodel.easy.EasyPredictModelWrapper;
import hex.genmodel.easy.RowData;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import scoredata.Model;

/** The two APIs that take a row as a map. Both get equal maps, with levels as text. */
final class MapSubjects {
  private MapSubjects() {}

  static Subject ours(String file, String[][] fields) {
    Model model = Model.load(Paths.get(file));
    RowData[] rows = maps(model.columns(), fields);
    return (count, scores) -> {
      for (int row = 0; row < count; row++) {
        scores[row] = model.score(rows[row]);
      }
    };
  }

  static Subject h2os(GenModel model, String[][] fields) {
    EasyPredictModelWrapper wrapper = new EasyPredictModelWrapper(model);
    RowData[] rows = maps(Arrays.asList(model.getNames()), fields);
    return (count, scores) -> {
      for (int row = 0; row < count; row++) {
        scores[row] = wrapper.predictRegression(rows[row]).value;
      }
    };
  }

  /** A NULL is left out, which both take for a missing value. */
  private static RowData[] maps(List<String> names, String[][] fields) {
    RowData[] rows = new RowData[fields.length];
    for (int row = 0; row < rows.length; row++) {
      rows[row] = new RowData();
      for (int column = 0; column < fields[row].length; column++) {
        String field = fields[row][column];
        if (!Rows.NULL.equals(field)) {
          // New objects, so that a row's values lie beside its map, as those of a request do.
          rows[row].put(
              names.get(column),
              column < Rows.STRING_COLUMNS
                  ? new String(field.toCharArray())
                  : (Object) Rows.number(field));
        }
      }
    }
    return rows;
  }
}
