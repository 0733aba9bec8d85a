//! Settles the types of the kept columns before any row is written, from the footers of all inputs.

use std::collections::HashSet;

use arrow_schema::{DataType, Field};
use scoredata_core::quote;
use scoredata_shell::{Error, Result};
use scoredata_table::{ColumnarTable, Part, Request, Table};

use super::conform::{common, plain};
use super::schema::OutputField;
use crate::commands::score::keep::Keep;

/// The cells of text stay text, since any other type would lose something, such as leading zeros.
pub fn of_text(file: &str, keep: &Keep) -> Result<Vec<OutputField>> {
    let mut seen = HashSet::new();
    if let Some(name) = keep.names.iter().find(|&name| !seen.insert(name)) {
        return Err(Error::Failed(format!(
            "{file}: two columns are named {}, which Parquet cannot tell apart; choose with --keep",
            quote(name)
        )));
    }
    let columns =
        keep.names.iter().map(|name| OutputField::new(Field::new(name, DataType::Utf8, true)));
    columns.map(|column| column.map_err(|cause| Error::at(file, cause))).collect()
}

/// A column keeps its stored form if all inputs share that. Else it gets a type that holds the
/// values of all, in which an input that has only NULL has no say.
pub fn of_columnar(
    first: &mut ColumnarTable,
    keep: &Keep,
    request: Request<'_>,
    parts: &[Part],
) -> Result<Vec<OutputField>> {
    let mut choices = Choice::all(first, keep)?;
    if parts.len() > 1 && !choices.is_empty() {
        // A pipe can be read only once, so it may turn out to hold anything.
        let files: Vec<Part> = parts.iter().filter(|part| part.is_file()).cloned().collect();
        choices.iter_mut().for_each(|choice| choice.is_shared = files.len() == parts.len());
        for table in request.survey(&files) {
            let Table::Columnar(mut table) = table? else { continue };
            let others = Choice::all(&mut table, keep)?;
            choices.iter_mut().zip(others).for_each(|(choice, other)| choice.take_in(other));
        }
    }
    let column = |(choice, name): (Choice, &String)| {
        choice.into_column(name, parts.len() > 1).map_err(|cause| Error::at(first.name(), cause))
    };
    choices.into_iter().zip(&keep.names).map(column).collect()
}

/// What the inputs so far say of one kept column.
struct Choice {
    column: OutputField,
    has_values: bool,
    /// Whether all of them store it alike.
    is_shared: bool,
}

impl Choice {
    fn all(table: &mut ColumnarTable, keep: &Keep) -> Result<Vec<Self>> {
        let kept = keep.positions_in(table.name(), table.column_names())?;
        let choice = |position| {
            table.settle_times(position)?;
            let column =
                OutputField::kept(table, position).map_err(|it| Error::at(table.name(), it))?;
            Ok(Self { column, has_values: !table.is_all_null(position), is_shared: true })
        };
        kept.into_iter().map(choice).collect()
    }

    fn take_in(&mut self, other: Self) {
        let [own, theirs] = [&self.column, &other.column].map(|it| plain(it.field.data_type()));
        self.is_shared &= self.column.stored == other.column.stored && own == theirs;
        let kind = match (self.has_values, other.has_values) {
            _ if own == theirs => None,
            (true, true) => common(own, theirs).filter(|kind| kind != own),
            (false, has_values) if has_values || *own == DataType::Null => Some(theirs.clone()),
            _ => None,
        };
        if let Some(kind) = kind {
            self.column.retype(kind);
        }
        self.has_values |= other.has_values;
    }

    fn into_column(
        self,
        name: &str,
        is_one_of_several: bool,
    ) -> parquet::errors::Result<OutputField> {
        let OutputField { field, mut meant, .. } = self.column.clone();
        // Several inputs together may have more levels than the first one's keys can count.
        if let (DataType::Dictionary(keys, _), true) = (&mut meant, is_one_of_several) {
            **keys = DataType::Int32;
        }
        let column = match self.is_shared {
            true => self.column,
            false => OutputField::new(Field::clone(&field).with_name(name).with_nullable(true))?,
        };
        Ok(OutputField { meant, ..column })
    }
}
