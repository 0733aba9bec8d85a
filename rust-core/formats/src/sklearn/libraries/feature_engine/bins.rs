//! The discretisers, which cut a column as `pandas.cut` does, or as a tree does.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{ROUND, Unary};
use scoredata_model::{Check, Gap, NULL, NumberType};

use crate::pickle::{Object, Scalar, interval};
use crate::sklearn::frame::{Column, Frame, Reader, flag, unknown_setting, word};
use crate::sklearn::level::Level;
use crate::sklearn::libraries::named::{Named, by_name};

pub fn discretise<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    let is_by_tree = step.class_name() == "DecisionTreeDiscretiser";
    let output = match word(step, "bin_output") {
        "" if is_by_tree => "prediction",
        "" if flag(step, "return_boundaries", false)? => "boundaries",
        "" => "bin_number",
        output => output,
    };
    let digits = step.optional("precision").map(Object::integer).transpose()?;
    let digits = digits.map(|it| it.clamp(0, 300) as i32);
    for (name, binner) in by_name(step.attribute("binner_dict_")?)? {
        let raw = table.get(&name)?;
        it.step = step.class_name();
        let column = it.numeric(&raw, true)?;
        let made = match output {
            "prediction" => predicted(it, &column, binner, digits)?,
            "bin_number" | "boundaries" => {
                let (edges, is_named) = (binner.numbers()?, output == "boundaries");
                if !is_by_tree {
                    it.note_own_values(&column, &edges);
                }
                if is_named && edges.len() == 1 {
                    let what = "return_boundaries for a column that was constant in training";
                    return Err(Error::unsupported(what, "leave it out of the step's variables"));
                }
                let bins = cut(it, &column, &edges)?;
                // What `astype(str)` makes of a gap depends on the release of pandas.
                if is_named || word(step, "errors") == "raise" {
                    it.require(bins.val, Check::ANY, Gap::Optional)?;
                }
                match is_named {
                    true => bins.with_levels(bins.val, bin_names(&edges, digits.unwrap_or(3))),
                    false => bins,
                }
            }
            _ => return Err(unknown_setting(step, "bin_output")),
        };
        table.set(it, &name, made)?;
    }
    Ok(())
}

/// The number of the bin, which includes its upper edge. The first includes its lower one too.
fn cut<'a>(it: &mut Reader<'a>, column: &Column<'a>, edges: &[f64]) -> Result<Column<'a>> {
    // The quantiles of a constant column leave one edge, and so no bin.
    if edges.len() == 1 {
        let none = [Unary::bucket(edges.to_vec()), Unary::take(vec![NULL; 2], NULL, NULL)];
        return Ok(column.coded(it.graph.map(column.val, none)?, NumberType::Int(8)));
    }
    let ([first, inner @ .., last], true) = (edges, edges.is_sorted_by(|a, b| a < b)) else {
        return Err(Error::malformed("the edges of its bins do not rise"));
    };
    // An edge is often a training value, whose last bits may differ here after a logarithm.
    let passed = inner.iter().map(|&edge| (edge + column.slack.at(edge)).next_up());
    let maps = if first.is_infinite() && last.is_infinite() {
        vec![Unary::bucket(passed.collect())]
    } else {
        let edges = [*first].into_iter().chain(passed).chain([last.next_up()]);
        let numbers = [NULL].into_iter().chain((0..=inner.len()).map(|it| it as f64));
        vec![Unary::bucket(edges.collect()), Unary::take(numbers.collect(), NULL, NULL)]
    };
    Ok(column.coded(it.graph.map(column.val, maps)?, NumberType::Int(8)))
}

/// The bins as pandas prints them, with the fewest digits from `least` on that tell the edges apart.
fn bin_names(edges: &[f64], least: i32) -> Vec<Level> {
    let rounded = |digits: i32| {
        let round = |&edge: &f64| {
            if !edge.is_finite() || edge == 0.0 {
                return edge;
            }
            // Below 1, the zeros after the point do not count.
            let zeros = if edge.abs() < 1.0 { -edge.abs().log10().floor() as i32 - 1 } else { 0 };
            let scale = power_of_ten(digits + zeros);
            (edge * scale).round_ties_even() / scale
        };
        (digits, edges.iter().map(round).collect::<Vec<_>>())
    };
    let distinct = (least..20).map(rounded).find(|it| it.1.is_sorted_by(|a, b| a < b));
    let (digits, mut edges) = distinct.unwrap_or_else(|| rounded(least));
    edges[0] -= power_of_ten(-digits);
    let name = |ends: &[f64]| interval(Scalar::Float(ends[0]), Scalar::Float(ends[1]), "right");
    edges.windows(2).map(|ends| Level::of(Scalar::Text(&name(ends)))).collect()
}

fn power_of_ten(exponent: i32) -> f64 {
    format!("1e{exponent}").parse().unwrap_or(f64::NAN)
}

/// What a tree predicts of one column: its value, or the probability of the second class.
fn predicted<'a>(
    it: &mut Reader<'a>,
    column: &Column<'a>,
    tree: Object<'a>,
    digits: Option<i32>,
) -> Result<Column<'a>> {
    let frame = Frame { columns: vec![column.clone()], ..Frame::default() };
    let output = it.quietly(|it| it.predict(tree, Some(&frame)))?.only()?;
    let value = output.values[usize::from(output.task.is_classification())];
    let rounding =
        digits.map(power_of_ten).map(|by| [Unary::times(by), ROUND.alone(), Unary::over(by)]);
    Ok(column.coded(it.graph.map(value, rounding.into_iter().flatten())?, NumberType::DOUBLE))
}
