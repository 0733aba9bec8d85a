//! How the kept columns of one input reach the output: copied as they are stored, or as arrays.

use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use arrow_schema::DataType;
use scoredata_core::quote;
use scoredata_shell::{Error, Result};
use scoredata_table::{
    Chunk, ColumnarTable, Footer, ParquetFile, Rows, TIME_KEYS, Table, TextBatch, utf8,
};

use super::conform::{conform, plain};
use super::schema::OutputField;
use crate::commands::score::keep::Keep;

pub struct Plan {
    name: String,
    /// The input, if any of its columns is copied.
    pub source: Option<ParquetFile>,
    /// For each column of the output, the input's column that it is a copy of.
    pub copied: Vec<Option<usize>>,
    /// The other kept columns, each with its type and its position in the output.
    decoded: Vec<(usize, DataType, usize)>,
}

fn misfit(file: &str, column: &OutputField, fault: &str) -> Error {
    let name = quote(column.field.name());
    Error::at(file, format_args!("the column {name} {fault}; leave it out with --keep"))
}

impl Plan {
    /// `first` is the footer of the first input, whose zone and calendar the output has.
    pub fn new(
        table: &mut Table<'_>,
        keep: &Keep,
        output: &[OutputField],
        first: Option<&Footer>,
    ) -> Result<Self> {
        let (name, copied) = (table.name().to_owned(), vec![None; output.len()]);
        let mut plan = Self { name, source: None, copied, decoded: Vec::new() };
        let kept = keep.positions_in(table.name(), table.column_names())?;
        for (position, column) in kept.into_iter().enumerate() {
            match table {
                Table::Text(_) => plan.decoded.push((column, DataType::Utf8, position)),
                Table::Columnar(table) => plan.add(table, [column, position], output, first)?,
            }
        }
        Ok(plan)
    }

    fn add(
        &mut self,
        table: &mut ColumnarTable,
        [column, position]: [usize; 2],
        output: &[OutputField],
        first: Option<&Footer>,
    ) -> Result<()> {
        // The times of a column that is not nested are read in full, whatever its type says.
        if table.fields[column].data_type().is_nested() {
            table.settle_times(column)?;
        }
        let (kind, target) = (table.fields[column].data_type(), &output[position]);
        let footer = table.parquet().map(|file| &*file.footer);
        let [own_rules, first_rules] =
            [footer, first].map(|it| it.map_or([None; TIME_KEYS.len()], Footer::time_rules));
        if kind.is_temporal() && own_rules != first_rules && !table.is_all_null(column) {
            let fault = "is stored in another zone or calendar than in the first input";
            return Err(misfit(&self.name, target, fault));
        }
        let is_alike = plain(kind) == plain(target.field.data_type());
        if is_alike && footer.and_then(|it| it.stored_type(column)) == Some(&target.stored) {
            (self.copied[position], self.source) = (Some(column), table.parquet().cloned());
        } else {
            self.decoded.push((column, kind.clone(), position));
        }
        Ok(())
    }

    /// The input's kept columns that are not copied.
    pub fn decoded(&self) -> Vec<usize> {
        self.decoded.iter().map(|it| it.0).collect()
    }

    /// Those columns of some rows, in the types of the `output`.
    pub fn arrays(&self, rows: Rows<'_>, output: &[OutputField]) -> Result<Vec<ArrayRef>> {
        let columns = match rows {
            Rows::Text(rows) => return self.decoded.iter().map(|it| texts(&rows, it.0)).collect(),
            Rows::Columnar(rows) => rows.kept.into_iter().zip(&self.decoded),
        };
        let array = |(column, (_, kind, position)): (_, &(_, _, usize))| {
            let target = &output[*position];
            conform(column, kind, target.field.data_type())
                .map_err(|fault| misfit(&self.name, target, &fault))
        };
        columns.map(array).collect()
    }
}

fn texts(rows: &TextBatch<'_>, column: usize) -> Result<ArrayRef> {
    let cell = |row| {
        let text = rows.cell(row, column).map(utf8).transpose();
        text.map_err(|cause| rows.blame_cell(row, column, &cause))
    };
    Ok(Arc::new((0..rows.rows()).map(cell).collect::<Result<StringArray>>()?))
}
