//! Binds the columns of a SQL call to a model's inputs, at planning.

use scoredata_core::input::{bind_by_name, bind_by_position, fold_name, list_names};
use scoredata_core::model::Schema;
use scoredata_core::{Bind, Error, Result, Scorer, ValueType};

/// The arguments that hold data, or the fields of the one struct that does.
pub struct Columns {
    /// `None` for a flat list of arguments.
    pub names: Option<Vec<String>>,
    /// In Hive's notation.
    pub types: Vec<String>,
}

impl Columns {
    /// For each input of the model, the position of its column.
    pub fn bind(&self, scorer: &Scorer) -> Result<Vec<usize>> {
        let schema = scorer.model().schema();
        let positions = match (scorer.options().bind, &self.names) {
            (Bind::Position, _) | (Bind::Auto, None) => bind_by_position(schema, self.types.len()),
            (Bind::Name, None) => Err(no_names("bind=name is set, but no names arrived", schema)),
            (_, Some(names)) if are_placeholders(names, schema) => {
                Err(no_names("the struct's fields have no names, only col1, col2, ...", schema))
            }
            (_, Some(names)) => bind_by_name(schema, names),
        }?;
        for (input, &column) in positions.iter().enumerate() {
            let name = &self.types[column];
            scorer.encoder().check_type(input, value_type(name), name)?;
        }
        Ok(positions)
    }
}

/// Whether these are the names that `struct(...)` makes up. They are let through only where they
/// are the model's own, in its order, so that name and position agree.
fn are_placeholders(names: &[String], schema: &Schema) -> bool {
    names.iter().zip(1..).all(|(name, number)| *name == format!("col{number}"))
        && !schema.input_names().map(fold_name).eq(names.iter().cloned())
}

fn no_names(cause: &str, schema: &Schema) -> Error {
    Error::Binding(format!(
        "{cause}. In Hive, pass a bare star after 'SET \
         hive.semantic.analyzer.hook=scoredata.hive.BindByName', unless a table has a row filter \
         or a mask; in Spark, pass struct(*); in either, pass named_struct('name', column, ...). \
         The model's columns are, in order: {}",
        list_names(schema.input_names())
    ))
}

fn value_type(name: &str) -> ValueType {
    match name.split_once('(').map_or(name, |(base, _)| base) {
        "void" | "boolean" | "tinyint" | "smallint" | "int" | "bigint" | "float" | "double"
        | "decimal" | "string" | "varchar" | "char" => ValueType::Plain,
        "date" | "timestamp" => ValueType::Time,
        _ => ValueType::Other,
    }
}
