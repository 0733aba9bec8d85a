//! The steps that take dates and times.

use scoredata_model::NumberType;
use scoredata_model::error::Result;
use scoredata_model::kernels::{MICROSECONDS_BETWEEN, Unary};

use super::settings::{is_strict, variables};
use crate::pickle::Object;
use crate::sklearn::frame::{Reader, flag, unknown_setting, word};
use crate::sklearn::libraries::named::{Named, names, names_in};

/// Refuses the settings under which pandas reads text otherwise than in ISO form.
fn check_spelling(step: Object<'_>) -> Result<()> {
    const ISO: [&str; 5] = ["", "ISO8601", "%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"];
    if flag(step, "dayfirst", false)? {
        Err(unknown_setting(step, "dayfirst"))
    } else if !ISO.contains(&word(step, "format")) {
        Err(unknown_setting(step, "format"))
    } else if word(step, "variables") == "index" {
        Err(unknown_setting(step, "variables"))
    } else {
        Ok(())
    }
}

pub fn fields<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    check_spelling(step)?;
    let (listed, fields) = (variables(step)?, step.attribute("features_to_extract_")?.texts()?);
    for name in &listed {
        let column = table.get(name)?;
        // A gap has no week, and pandas raises an error for it.
        let refuses_gaps = fields.iter().any(|it| ["week", "days_in_month"].contains(it));
        it.time(&column, is_strict(step)? || refuses_gaps)?;
        for &field in &fields {
            // The library's tests of a gap are false, and it takes the other branch.
            let of_gap = match field {
                "semester" => Some(2.0),
                "weekend" => Some(1.0),
                _ if ["_start", "_end", "leap_year"].iter().any(|it| field.ends_with(it)) => {
                    Some(0.0)
                }
                _ => None,
            };
            let made = it.time_field(&column, field)?;
            let made = it.mapped(&made, of_gap.map(Unary::fill))?;
            table.set(it, &format!("{name}_{field}"), made)?;
        }
    }
    table.drop(if flag(step, "drop_original", true)? { &listed } else { &[] });
    Ok(())
}

pub fn ordinals<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    let start = step.optional("start_date_ordinal_").map(Object::number).transpose()?;
    let listed = variables(step)?;
    for name in &listed {
        let column = table.get(name)?;
        it.time(&column, is_strict(step)?)?;
        let days = it.time_field(&column, "ordinal")?;
        let days = it.mapped(&days, start.map(|start| Unary::plus(1.0 - start)))?;
        table.set(it, &format!("{name}_ordinal"), days)?;
    }
    table.drop(if flag(step, "drop_original", true)? { &listed } else { &[] });
    Ok(())
}

pub fn differences<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    check_spelling(step)?;
    // NumPy's year is the mean of the calendar's, and its month a twelfth of that.
    let microseconds = match word(step, "output_unit") {
        "Y" => 31_556_952e6,
        "M" => 2_629_746e6,
        "W" => 604_800e6,
        "D" => 86_400e6,
        "h" => 3_600e6,
        "m" => 60e6,
        "s" => 1e6,
        "ms" => 1e3,
        "us" | "μs" => 1.0,
        _ => return Err(unknown_setting(step, "output_unit")),
    };
    let (own, others) = (variables(step)?, names(step.attribute("reference_")?)?);
    let (mut given, is_strict) =
        (names_in(step, "new_variables_names")?.into_iter(), is_strict(step)?);
    for other in &others {
        let earlier = it.time(&table.get(other)?, is_strict)?;
        for name in &own {
            let column = table.get(name)?;
            let later = it.time(&column, is_strict)?;
            let span = it.graph.binary(&MICROSECONDS_BETWEEN, later, earlier)?;
            let mut made = column.coded(it.graph.div(span, microseconds)?, NumberType::DOUBLE);
            made.name = it.name(given.next().unwrap_or_else(|| format!("{name}_sub_{other}")))?;
            table.append(vec![made]);
        }
    }
    table.drop(&if flag(step, "drop_original", false)? { [own, others].concat() } else { vec![] });
    Ok(())
}
