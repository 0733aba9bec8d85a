//! The steps that take categories.

use scoredata_model::error::{Error, Result};
use scoredata_model::{NULL, NumberType, limits};

use super::settings::{is_strict, variables};
use crate::pickle::{Object, Scalar};
use crate::sklearn::frame::{Column, Reader, unknown_setting, word};
use crate::sklearn::level::Level;
use crate::sklearn::libraries::lookup::{Found, Lookup, Takes, gaps};
use crate::sklearn::libraries::named::{Named, by_name, keyed};

pub fn impute<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    for (name, fill) in by_name(step.attribute("imputer_dict_")?)? {
        let mut column = table.get(&name)?;
        column.fills.push((Scalar::None, fill.scalar()?));
        limits::CHAINED_IMPUTERS.check(column.fills.len())?;
        table.set(it, &name, column)?;
    }
    Ok(())
}

pub fn mark_gaps<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    for name in variables(step)? {
        let column = table.get(&name)?;
        let marks = column.coded(gaps(it, &column)?, NumberType::Int(1));
        table.append(vec![Column { name: it.name(format!("{name}_na"))?, ..marks }]);
    }
    Ok(())
}

/// The encoders that keep a number for each level.
pub fn encode<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    let setting = if step.has("errors") { "errors" } else { "unseen" };
    let unknown = match word(step, setting) {
        "ignore" => Some(NULL),
        "encode" => Some(step.attribute("_unseen")?.number()?),
        "raise" => None,
        _ => return Err(unknown_setting(step, setting)),
    };
    for (name, codes) in by_name(step.attribute("encoder_dict_")?)? {
        // A level of a `Categorical` that training never met has no number, like an unknown one.
        let codes = codes.numbers_by_key()?.into_iter().filter(|it| !it.1.is_nan());
        let (keys, codes): (Vec<_>, Vec<_>) = codes.unzip();
        let gaps = !is_strict(step)? && (unknown.is_some() || keys.iter().any(|it| it.is_gap()));
        let takes = Takes { unknown: unknown.is_some(), gaps };
        let code =
            |found| if let Found::Key(at) = found { codes[at] } else { unknown.unwrap_or(NULL) };
        let column = Lookup::new(it, &table.get(&name)?, &keys, takes)?.column(it, code)?;
        table.set(it, &name, column)?;
    }
    Ok(())
}

pub fn one_hot<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    let lists = keyed(step, "encoder_dict_")?;
    let names = variables(step)?;
    for name in &names {
        let keys =
            lists.get(name).ok_or_else(|| Error::malformed("a column has no levels"))?.cells()?;
        let lookup =
            Lookup::new(it, &table.get(name)?, &keys, Takes { gaps: false, ..Takes::ALL })?;
        for (position, key) in keys.iter().enumerate() {
            let name = it.name(format!("{name}_{}", key.printed()))?;
            table.append(vec![Column { name, ..lookup.indicator(it, position)? }]);
        }
    }
    table.drop(&names);
    Ok(())
}

/// Keeps the listed levels of each column. Any other becomes `other`, or else a gap.
fn keep<'a>(
    it: &mut Reader<'a>,
    lists: Object<'a>,
    table: &mut Named<'a>,
    (other, takes): (Option<Scalar<'a>>, Takes),
) -> Result<()> {
    for (name, list) in by_name(lists)? {
        let (column, mut keys) = (table.get(&name)?, list.cells()?);
        keys.retain(|key| !key.is_gap());
        let val = Lookup::new(it, &column, &keys, takes)?.val(it, |found| match found {
            Found::Key(at) => at as f64,
            Found::Unknown if other.is_some() => keys.len() as f64,
            _ => NULL,
        })?;
        let levels = keys.into_iter().chain(other).map(Level::of).collect();
        table.set(it, &name, column.with_levels(val, levels))?;
    }
    Ok(())
}

pub fn group_rare<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    let rare = Some(step.attribute("replace_with")?.scalar()?).filter(|it| !it.is_gap());
    let takes = Takes { unknown: true, gaps: !is_strict(step)? };
    keep(it, step.attribute("encoder_dict_")?, table, (rare, takes))
}

pub fn match_levels<'a>(
    it: &mut Reader<'a>,
    step: Object<'a>,
    table: &mut Named<'a>,
) -> Result<()> {
    let is_lenient = !is_strict(step)?;
    let takes = Takes { unknown: is_lenient, gaps: is_lenient };
    keep(it, step.attribute("category_dict_")?, table, (None, takes))
}
