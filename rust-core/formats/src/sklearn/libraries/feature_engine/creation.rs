//! The steps that add columns, computed from numeric ones.

use std::f64::consts::TAU;

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{
    ADD, DIVIDE, EQUAL, IS_MISSING, Kernel, LARGER, MODULO, MULTIPLY, NUMPY_WAVE_F32, POWER, ROUND,
    ROUNDED_WAVE, SORT, SQRT, SQUARE, SUBTRACT, Unary,
};
use scoredata_model::{Builder, EXACT_INTEGERS, Gap, NULL, NumberType, Val};

use super::settings::{is_strict, variables};
use crate::pickle::Object;
use crate::sklearn::frame::{Column, Reader, flag, unknown_setting};
use crate::sklearn::libraries::named::{Named, keyed, names, names_in, no_column};

fn unknown_function(name: &str) -> Error {
    Error::unsupported(format_args!("the function {}", quote(name)), "compute that column in SQL")
}

/// Some columns as numbers whose types count.
fn operands<'a>(
    it: &mut Reader<'a>,
    table: &Named<'a>,
    names: &[String],
    is_strict: bool,
) -> Result<Vec<Column<'a>>> {
    let operand = |name: &String| {
        let column = it.numeric(&table.get(name)?, is_strict)?;
        it.note_integers(&column);
        Ok(column)
    };
    names.iter().map(operand).collect()
}

/// A column that was computed from several, of which `first` is one.
fn computed<'a>(first: &Column<'a>, val: Val, number_type: NumberType) -> Column<'a> {
    Column { number_type, is_pristine: false, has_met: true, ..first.to(val) }
}

/// `MathFeatures`: sums, means and the like across a row, which pass over gaps.
pub fn across<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    let (listed, is_strict) = (names(step.attribute("variables")?)?, is_strict(step)?);
    let columns = operands(it, table, &listed, is_strict)?;
    let first = columns.first().ok_or_else(|| unknown_setting(step, "variables"))?;
    let common = columns.iter().fold(NumberType::Bool, |all, it| all.with(it.number_type));
    let functions = step.attribute("func")?;
    let functions = if functions.is_sequence() { functions.items()? } else { vec![functions] };
    let mut given = names_in(step, "new_variables_names")?.into_iter();
    let vals: Vec<_> = columns.iter().map(|it| it.val).collect();
    for function in functions {
        let name = match (function.as_text(), function.global().map(|it| it.parts())) {
            (Some(name), _) => name,
            // What pandas makes of NumPy's other functions depends on its release.
            (_, Some(("numpy", name @ ("sum" | "prod" | "mean" | "min" | "max")))) => name,
            _ => return Err(unknown_function(&function.describe())),
        };
        if name == "median" && !is_strict {
            return Err(unknown_setting(step, "missing_values"));
        }
        let floating = common.floating();
        let val = summary(&mut it.graph, name, &vals, floating)?;
        let mut made = computed(first, val, floating);
        if matches!(name, "std" | "var") {
            made.slack = made.slack.inexact(floating);
        }
        table.set(
            it,
            &given.next().unwrap_or_else(|| format!("{name}_{}", listed.join("_"))),
            made,
        )?;
    }
    table.drop(if flag(step, "drop_original", false)? { &listed } else { &[] });
    Ok(())
}

fn summary(g: &mut Builder, name: &str, vals: &[Val], floating: NumberType) -> Result<Val> {
    let fold = |g: &mut Builder, vals: &[Val], kernel, start: f64, floating: NumberType| {
        vals.iter().try_fold(g.constant(start)?, |total, &val| {
            let val = g.coalesce(val, start)?;
            let total = g.binary(kernel, total, val)?;
            g.map(total, floating.cast())
        })
    };
    let gaps = vals.iter().map(|&it| Ok((g.call(&IS_MISSING, &[it])?, -1.0)));
    let gaps = gaps.collect::<Result<Vec<_>>>()?;
    let count = g.linear(gaps, vals.len() as f64)?;
    let mean = |g: &mut Builder, floating| {
        let total = fold(g, vals, &ADD, 0.0, floating)?;
        g.div(total, count)
    };
    let value = match name {
        "sum" => fold(g, vals, &ADD, 0.0, floating)?,
        "prod" => fold(g, vals, &MULTIPLY, 1.0, floating)?,
        "mean" => mean(g, floating)?,
        "min" | "max" => {
            let sign = if name == "max" { 1.0 } else { -1.0 };
            let signed = vals.iter().map(|&it| g.mul(it, sign)).collect::<Result<Vec<_>>>()?;
            let most = fold(g, &signed, &LARGER, f64::NEG_INFINITY, floating)?;
            let (most, is_empty) = (g.mul(most, sign)?, g.binary(&EQUAL, count, 0.0)?);
            g.case(is_empty, NULL, most)?
        }
        "median" => {
            let sorted = g.call_all(&SORT, vals)?;
            let middle = [sorted[(vals.len() - 1) / 2], sorted[vals.len() / 2]];
            g.linear(middle.map(|it| (it, 0.5)), 0.0)?
        }
        "var" | "std" => {
            let mean = mean(g, NumberType::DOUBLE)?;
            let squares =
                vals.iter().map(|&it| g.sub(mean, it).and_then(|it| g.call(&SQUARE, &[it])));
            let squares = squares.collect::<Result<Vec<_>>>()?;
            let total = fold(g, &squares, &ADD, 0.0, NumberType::DOUBLE)?;
            let degrees = g.map(count, [Unary::plus(-1.0), Unary::clamp(0.0, NULL)])?;
            let variance = g.div(total, degrees)?;
            g.map(
                variance,
                floating.cast().into_iter().chain((name == "std").then(|| SQRT.alone())),
            )?
        }
        _ => return Err(unknown_function(name)),
    };
    g.map(value, floating.cast())
}

/// `RelativeFeatures`: each of some columns with each of some others.
pub fn relative<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    let (own, others) =
        (names(step.attribute("variables")?)?, names(step.attribute("reference")?)?);
    let fill = step.optional("fill_value").map(Object::number).transpose()?;
    let firsts = operands(it, table, &own, is_strict(step)?)?;
    let seconds = operands(it, table, &others, is_strict(step)?)?;
    for function in step.attribute("func")?.texts()? {
        for (other, second) in others.iter().zip(&seconds) {
            for (name, first) in own.iter().zip(&firsts) {
                let made = combined(it, function, [first, second], fill)?;
                table.set(it, &format!("{name}_{function}_{other}"), made)?;
            }
        }
    }
    table.drop(&if flag(step, "drop_original", false)? { [own, others].concat() } else { vec![] });
    Ok(())
}

/// `fill` stands for a quotient by zero. Without it, that is an error.
fn combined<'a>(
    it: &mut Reader<'a>,
    function: &str,
    [first, second]: [&Column<'a>; 2],
    fill: Option<f64>,
) -> Result<Column<'a>> {
    let (g, common) = (&mut it.graph, first.number_type.with(second.number_type));
    let (kernel, number_type): (&'static Kernel, _) = match function {
        "add" => (&ADD, common),
        "sub" => (&SUBTRACT, common),
        "mul" => (&MULTIPLY, common),
        "pow" => (&POWER, common),
        "div" | "truediv" => (&DIVIDE, common.floating()),
        "mod" | "floordiv" => (&MODULO, common),
        _ => return Err(unknown_function(function)),
    };
    let mut val = g.binary(kernel, first.val, second.val)?;
    if function == "floordiv" {
        let multiple = g.sub(first.val, val)?;
        val = g.div(multiple, second.val).and_then(|it| g.call(&ROUND, &[it]))?;
    }
    if number_type.is_whole() {
        // A wider result has wrapped around, or has more digits than a value here holds.
        it.require(val, EXACT_INTEGERS, Gap::Taken)?;
    }
    val = it.graph.map(val, number_type.cast())?;
    if function.contains("div") || function == "mod" {
        let is_zero = it.graph.binary(&EQUAL, second.val, 0.0)?;
        match fill {
            Some(fill) => val = it.graph.case(is_zero, fill, val)?,
            None => it.require(is_zero, [0.0, 0.0], Gap::Taken)?,
        }
    }
    let mut made = computed(first, val, number_type);
    if function == "pow" {
        made.slack = made.slack.inexact(number_type);
    }
    Ok(made)
}

pub fn cyclical<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    let (listed, periods) = (variables(step)?, keyed(step, "max_values_")?);
    for (name, column) in listed.iter().zip(operands(it, table, &listed, true)?) {
        let period = periods.get(name).ok_or_else(|| no_column(name))?.number()?;
        let number_type = column.number_type.floating();
        let angle = Unary::times(number_type.round(TAU / period));
        let wave = if number_type == NumberType::SINGLE { &NUMPY_WAVE_F32 } else { &ROUNDED_WAVE };
        for (suffix, turns) in [("sin", 0.0), ("cos", 1.0)] {
            // Thresholds show a column's type only through a function that rises.
            let made = Column { number_type, is_open: false, ..column.clone() };
            let made = it.computed(&made, [angle.clone(), wave.with([turns])])?;
            table.set(it, &format!("{name}_{suffix}"), made)?;
        }
    }
    table.drop(if flag(step, "drop_original", false)? { &listed } else { &[] });
    Ok(())
}
