//! Binds a host's columns to a model's inputs, at planning.

use crate::error::{Error, Result};
use crate::input::{ColumnType, bind_by_name, bind_by_position, fold_name, list_names};
use crate::model::Schema;
use crate::options::{Bind, Spelling};
use crate::scorer::Scorer;

/// The columns that a call is given.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// `None` if no names arrive, as in a flat list of arguments.
    pub names: Option<Vec<String>>,
    /// Each one's type.
    pub types: Vec<ColumnType>,
}

impl Columns {
    /// Named fields of a text file.
    pub fn of_text(names: &[String]) -> Self {
        Self { names: Some(names.to_vec()), types: vec![ColumnType::Text; names.len()] }
    }

    /// For each input of the model, the position of its column, whose type it must take.
    pub fn bind(&self, scorer: &Scorer) -> Result<Vec<usize>> {
        let positions = self.positions(scorer)?;
        for (input, &column) in positions.iter().enumerate() {
            scorer.encoder().check_type(input, &self.types[column])?;
        }
        Ok(positions)
    }

    /// For each input of the model, the position of its column.
    pub fn positions(&self, scorer: &Scorer) -> Result<Vec<usize>> {
        let (schema, options) = (scorer.model().schema(), scorer.options());
        let is_sql = options.spelling == Spelling::Query;
        match (options.bind, &self.names) {
            (Bind::Position, _) | (Bind::Auto, None) => bind_by_position(schema, self.types.len()),
            (Bind::Name, None) => {
                let option = options.spelling.of("bind", "name");
                Err(no_names(&format!("{option} is set, but no names arrived"), schema, is_sql))
            }
            (_, Some(names)) if is_sql && are_placeholders(names, schema) => {
                let cause = "the struct's fields have no names, only col1, col2, ...";
                Err(no_names(cause, schema, is_sql))
            }
            (_, Some(names)) => bind_by_name(schema, names),
        }
    }
}

/// Whether these are the names that `struct(...)` makes up. They are let through only where they
/// are the model's own, in its order, so that name and position agree.
fn are_placeholders(names: &[String], schema: &Schema) -> bool {
    names.iter().zip(1..).all(|(name, number)| *name == format!("col{number}"))
        && !schema.input_names().map(fold_name).eq(names.iter().cloned())
}

fn no_names(cause: &str, schema: &Schema, is_sql: bool) -> Error {
    const IN_SQL: &str = "In Hive, pass a bare star after 'SET \
        hive.semantic.analyzer.hook=scoredata.hive.BindByName', unless a table has a row filter or \
        a mask; in Spark, pass struct(*); in either, pass named_struct('name', column, ...). ";
    Error::Binding(format!(
        "{cause}. {}The model's columns are, in order: {}",
        if is_sql { IN_SQL } else { "" },
        list_names(schema.input_names())
    ))
}
