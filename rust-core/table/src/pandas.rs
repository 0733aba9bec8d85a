//! What pandas stores beside a Parquet file's columns: their dtypes, and which are its index.

use serde_json::{Value as Json, json};

/// The name under which pandas stores an index that has none.
const UNNAMED_INDEX: &str = "__index_level_0__";

/// The JSON under the key [`Self::KEY`].
#[derive(Clone, Debug)]
pub struct PandasMetadata(Json);

/// An index of evenly spaced numbers, of which the file holds only the first and the step.
#[derive(Clone, Debug)]
pub struct RangeIndex {
    /// The name of the column that stands for it.
    pub name: String,
    start: i64,
    step: i64,
}

impl RangeIndex {
    /// The index of a row, counted from 0.
    pub fn at(&self, row: usize) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(row as i64))
    }
}

impl PandasMetadata {
    /// Its key in a file's metadata.
    pub const KEY: &str = "pandas";

    /// Text that pandas itself could not read is no metadata.
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(Json::is_object).map(Self)
    }

    /// The index of a file of so many rows, if it is a range that says more than a row's position.
    pub fn range_index(&self, rows: i64) -> Option<RangeIndex> {
        let [range] = &self.0["index_columns"].as_array()?[..] else { return None };
        let [start, stop, step] = ["start", "stop", "step"].map(|key| range[key].as_i64());
        let (start, step, name) = (start?, step?, range["name"].as_str());
        let is_default = name.is_none() && (start, step) == (0, 1);
        let span = stop?.checked_sub(start)?.checked_add(step - step.signum())?;
        (!is_default && span.checked_div(step)? == rows).then(|| RangeIndex {
            name: name.unwrap_or(UNNAMED_INDEX).into(),
            start,
            step,
        })
    }

    /// The metadata of a file that has the `kept` columns, with `index` as a column of its own.
    /// pandas is left to infer the dtypes of the `retyped` ones.
    pub fn of_kept(
        mut self,
        kept: &[&str],
        retyped: &[&str],
        index: Option<&RangeIndex>,
    ) -> String {
        let mut take = |key: &str| self.0[key].take().as_array().cloned().unwrap_or_default();
        let (mut columns, mut indexes) = (take("columns"), take("index_columns"));
        if let Some(RangeIndex { name, .. }) = index {
            indexes = vec![json!(name)];
            let (title, kind) = (Some(name).filter(|&name| name != UNNAMED_INDEX), "int64");
            columns.push(json!({
                "name": title, "field_name": name, "pandas_type": kind, "numpy_type": kind,
                "metadata": null,
            }));
        }
        let is_among = |names: &[&str], column: &Json| {
            names.iter().any(|it| column.get("field_name").unwrap_or(&column["name"]) == it)
        };
        columns.retain(|column| is_among(kept, column));
        for column in columns.iter_mut().filter(|column| is_among(retyped, column)) {
            (column["pandas_type"], column["numpy_type"]) = (json!("object"), json!("object"));
            column["metadata"] = Json::Null;
        }
        indexes.retain(|name| kept.iter().any(|it| name == it));
        self.0["columns"] = columns.into();
        self.0["index_columns"] = indexes.into();
        // The names of the added columns are text, whatever the others were.
        self.0["column_indexes"] = json!([]);
        self.0.to_string()
    }
}
