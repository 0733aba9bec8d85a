//! Assigns columns to a model's inputs, once per query or file.

use std::collections::HashMap;

use crate::error::{Error, Result, list, quote, shorten};
use crate::model::Schema;

/// The form in which names are compared: letter case and outer spaces do not count, and a space
/// is an underscore.
pub fn fold_name(name: &str) -> String {
    name.trim().to_lowercase().replace(' ', "_")
}

/// A [`list`] of a model's columns, each cut short as a quotation is.
pub fn list_names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    list(names.into_iter().map(shorten))
}

/// For each input of the model, the position of its column among `count` unnamed ones.
pub fn bind_by_position(schema: &Schema, count: usize) -> Result<Vec<usize>> {
    if count != schema.input_count() {
        return Err(wrong_count(schema.input_names().collect(), count));
    }
    Ok((0..count).collect())
}

pub(super) fn wrong_count(names: Vec<&str>, count: usize) -> Error {
    Error::Binding(format!(
        "the model takes {} values but got {count}; its columns are, in order: {}",
        names.len(),
        list_names(names)
    ))
}

/// For each input of the model, the position of its column among `columns`. Spare columns are
/// ignored.
pub fn bind_by_name(schema: &Schema, columns: &[impl AsRef<str>]) -> Result<Vec<usize>> {
    let name_at = |column: usize| columns[column].as_ref();
    let columns_by_name = group_by_name(columns.iter().map(AsRef::as_ref));
    let inputs_by_name = group_by_name(schema.features.iter().map(|feature| feature.name.as_str()));
    check_indicators(schema, &columns_by_name)?;
    let (mut positions, mut absent) = (Vec::new(), Vec::new());
    for name in schema.input_names() {
        let folded = fold_name(name);
        let mut candidates = columns_by_name.get(&folded).cloned().unwrap_or_default();
        if let Some(namesakes @ [_, _, ..]) = inputs_by_name.get(&folded).map(Vec::as_slice) {
            // Only the exact spelling tells such features apart.
            candidates.retain(|&column| name_at(column) == name);
            let is_twin = |&&input: &&usize| schema.input_names().nth(input) == Some(name);
            if candidates.is_empty() || namesakes.iter().filter(is_twin).count() > 1 {
                return Err(Error::Binding(format!(
                    "the model has several features named like {}, which names cannot tell apart; \
                     pass the columns by position",
                    quote(name)
                )));
            }
        }
        match candidates[..] {
            [] => absent.push(quote(name)),
            [column] => positions.push(column),
            [first, second, ..] => {
                return Err(Error::Binding(format!(
                    "two columns, {} and {}, could both be the feature {}; drop or rename one",
                    quote(name_at(first)),
                    quote(name_at(second)),
                    quote(name)
                )));
            }
        }
    }
    if absent.is_empty() {
        return Ok(positions);
    }
    Err(Error::Binding(format!(
        "no column is named {}; the model's columns are: {}",
        list(absent),
        list_names(schema.input_names())
    )))
}

/// Refuses a table with a column that a supposed indicator is more likely named after.
fn check_indicators(schema: &Schema, columns: &HashMap<String, Vec<usize>>) -> Result<()> {
    for (feature, raw) in &schema.indicators {
        let (name, start) = (fold_name(feature), fold_name(raw).len() + 1);
        let ends = name.match_indices('_').map(|it| it.0).chain([name.len()]);
        let mut owners = ends.filter(|&end| end > start).map(|end| &name[..end]);
        if let Some(owner) = owners.find(|owner| columns.contains_key(*owner)) {
            return Err(Error::Binding(format!(
                "the option dummies takes the feature {} for a level of {}, but the table has a \
                 column {}; add {} to the option if the feature is that column, or the column's \
                 name if it was encoded too; otherwise leave the column out",
                quote(feature),
                quote(raw),
                quote(owner),
                quote(format!("-{feature}")),
            )));
        }
    }
    Ok(())
}

/// Refuses a list in which a column has one input's name, but stands in another's place. `columns`
/// holds the name of each argument that is a plain column. `remedy` says how to overrule this.
pub fn check_order(schema: &Schema, columns: &[Option<&str>], remedy: &str) -> Result<()> {
    // Hive's columns cannot hold a dot, so tables spell such features with an underscore.
    let fold = |name: &str| fold_name(name).replace(|it: char| !it.is_alphanumeric(), "_");
    let names: Vec<&str> = schema.input_names().collect();
    let places: HashMap<String, usize> = names.iter().map(|name| fold(name)).zip(1..).collect();
    for ((column, feature), given) in columns.iter().zip(&names).zip(1..) {
        if let Some(column) = column.filter(|column| fold(column) != fold(feature))
            && let Some(place) = places.get(&fold(column))
        {
            return Err(Error::Binding(format!(
                "the column {} is given as value {given}, where the model takes {}, but the feature \
                 of that name is number {place}. Bind by name, put the columns in the model's \
                 order, or add {remedy} if this is meant. The model's columns are, in order: {}",
                quote(column),
                quote(feature),
                list_names(names)
            )));
        }
    }
    Ok(())
}

fn group_by_name<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<String, Vec<usize>> {
    let mut groups = HashMap::<String, Vec<usize>>::new();
    for (position, name) in names.enumerate() {
        groups.entry(fold_name(name)).or_default().push(position);
    }
    groups
}
