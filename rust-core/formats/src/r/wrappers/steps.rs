//! The steps of a recipe, by class. None removes a column, since the recipe names those that remain.

use scoredata_model::Gap;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::Unary;

use super::numeric_steps::{self as numeric, box_cox, each, yeo_johnson};
use crate::r::data::Object;
use crate::r::frame::{Coding, Column, Factor, Frame, Reader, Terms, evaluate};

/// The words that `make.names` adds a point to.
const RESERVED: &str = "if else repeat while function for next break in TRUE FALSE NULL Inf NaN NA \
                        NA_integer_ NA_real_ NA_character_ NA_complex_";

pub(super) fn apply(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    let class = step.class();
    match class.strip_prefix("step_").unwrap_or_default() {
        _ if step.flag("skip") => return Ok(()),
        "rm" | "zv" | "nzv" | "corr" | "lincomb" | "filter_missing" => Ok(()),
        // Whatever reads a factor matches its levels by name.
        "relevel" | "factor2string" => Ok(()),
        "impute_knn" | "impute_bag" | "impute_linear" => require_full(r, step, frame),
        "center" => numeric::center(r, step, frame),
        "scale" => numeric::scale(r, step, frame),
        "normalize" => {
            numeric::center(r, step, frame).and_then(|()| numeric::scale(r, step, frame))
        }
        "range" => numeric::range(r, step, frame),
        "log" => numeric::log(r, step, frame),
        "sqrt" => numeric::sqrt(r, step, frame),
        "pca" => numeric::pca(r, step, frame),
        "BoxCox" => each(r, step.get("lambdas"), frame, |r, x, it| box_cox(&mut r.g, x, it)),
        "YeoJohnson" => {
            each(r, step.get("lambdas"), frame, |r, x, it| yeo_johnson(&mut r.g, x, it))
        }
        "impute_mean" | "impute_median" | "meanimpute" | "medianimpute" => {
            numeric::impute(r, step, frame)
        }
        "impute_mode" | "modeimpute" => impute_mode(r, step, frame),
        "unknown" | "novel" => add_level(r, step, frame, class == "step_novel"),
        "other" => pool(r, step, frame),
        "string2factor" => make_factors(r, step, frame),
        "dummy" => dummy(r, step, frame),
        "interact" => interact(r, step, frame),
        "mutate" => mutate(r, step, frame),
        "naomit" => omit(r, step, frame),
        _ => {
            let what = format_args!("the recipe's step {}", quote(&class));
            return Err(Error::unsupported(
                what,
                "compute its columns before the recipe, and in SQL",
            ));
        }
    }
    .map_err(|error| error.at(&class))
}

fn entries<'a>(step: Object<'a>, part: &'static str) -> Result<Vec<(String, Object<'a>)>> {
    step.get(part).map_or(Ok(Vec::new()), Object::entries)
}

fn fill(r: &mut Reader, factor: Factor, level: &str) -> Result<Column> {
    let position = factor.levels.iter().position(|it| it == level);
    let position = position.ok_or_else(|| Error::malformed("it fills gaps with no level"))?;
    let code = r.g.apply(factor.code, Unary::fill(position as f64))?;
    Ok(Column::Factor(Factor { code, ..factor }))
}

fn impute_mode(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    let Some(modes) = step.get("modes") else { return Ok(()) };
    for (name, mode) in modes.names()?.iter().zip(modes.texts()?) {
        let column = frame.column(r, name)?;
        let factor = r.as_factor(&column)?.ok_or_else(|| {
            let what = format_args!("the column {} without its levels", quote(name));
            Error::unsupported(what, "make it a factor before the recipe")
        })?;
        frame.set(name, fill(r, factor, &mode)?);
    }
    Ok(())
}

/// `step_novel` gives unseen levels one more level, and `step_unknown` gives it to NA.
fn add_level(r: &mut Reader, step: Object<'_>, frame: &mut Frame, is_novel: bool) -> Result<()> {
    let new = step.word("new_level");
    for (name, known) in entries(step, "objects")? {
        r.g.spend_name(&new)?;
        let (column, levels) =
            (frame.column(r, &name)?, [known.texts()?, vec![new.clone()]].concat());
        let other = is_novel.then_some(levels.len() - 1);
        let is_ordered = known.attribute("is_ordered").is_some_and(|it| it.number() == Ok(1.0));
        let factor = Factor { is_ordered, ..r.recode(&column, levels.into(), other)? };
        frame.set(&name, if is_novel { Column::Factor(factor) } else { fill(r, factor, &new)? });
    }
    Ok(())
}

fn pool(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    for (name, rule) in entries(step, "objects")?.into_iter().filter(|it| it.1.flag("collapse")) {
        let levels = [rule.field("keep")?.texts()?, vec![rule.word("other")]].concat();
        let (column, other) = (frame.column(r, &name)?, levels.len() - 1);
        let factor = r.recode(&column, levels.into(), Some(other))?;
        frame.set(&name, Column::Factor(Factor { is_ordered: false, ..factor }));
    }
    Ok(())
}

fn make_factors(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    let (Some(columns), Some(levels)) = (step.get("ordered"), step.get("levels")) else {
        return Ok(());
    };
    let by_name = Object::map(Some(levels).filter(|it| it.is_list()))?;
    for (name, is_ordered) in columns.named_numbers()? {
        let (column, levels) = (frame.column(r, &name)?, by_name.get(&name).unwrap_or(&levels));
        // The step leaves a column as it is that was a factor already.
        if levels.is_text() {
            let factor = r.factor(&column, levels.texts()?.into())?;
            frame.set(&name, Column::Factor(Factor { is_ordered: is_ordered == 1.0, ..factor }));
        }
    }
    Ok(())
}

fn dummy(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    let mut is_sparse = step.word("sparse") == "yes";
    for (name, terms) in entries(step, "levels")? {
        let is_ordered = terms.slot("dataClasses")?.texts()? == ["ordered"];
        let column = frame.column(r, &name)?;
        let factor = r.factor(&column, terms.slot("values")?.texts()?.into())?;
        let kind = if is_ordered { "ordered" } else { "unordered" };
        let coding = Coding::of(step.get("contrasts").and_then(|it| it.get(kind)), is_ordered)?;
        // After one factor with other contrasts, the step makes no more sparse columns.
        is_sparse &= matches!(coding, Coding::Treatment | Coding::OneHot);
        let coding = if step.flag("one_hot") { Coding::OneHot } else { coding };
        let columns = coding.columns(r, &factor)?;
        // Whatever the contrasts, the columns are named after the last levels, or numbered.
        let levels = factor.levels.iter().skip(factor.levels.len().saturating_sub(columns.len()));
        let width = columns.len().to_string().len();
        for (((_, value), level), number) in columns.into_iter().zip(levels).zip(1..) {
            let new = match is_ordered {
                true => format!("{name}_{number:0width$}"),
                false => format!("{name}_{}", syntactic(level)),
            };
            r.g.spend_name(&new)?;
            r.sparse.extend(is_sparse.then_some(value));
            frame.set(&new, Column::Number(value));
        }
    }
    Ok(())
}

/// What `make.names` makes of a text.
fn syntactic(text: &str) -> String {
    let mut start = text.chars();
    let is_fine = match (start.next(), start.next()) {
        (Some('.'), second) => !second.is_some_and(|it| it.is_ascii_digit()),
        (first, _) => first.is_some_and(char::is_alphabetic),
    };
    let letter =
        |it: char| if it.is_alphabetic() || it.is_ascii_digit() || it == '_' { it } else { '.' };
    let name: String =
        (!is_fine).then_some('X').into_iter().chain(text.chars().map(letter)).collect();
    if RESERVED.split_whitespace().any(|word| word == name) { name + "." } else { name }
}

fn interact(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    let separator = step.word("sep");
    // Where a selector has found no column, the step keeps NA in place of a formula.
    for (_, terms) in entries(step, "objects")?.into_iter().filter(|it| !it.1.is_logical()) {
        let terms = Terms::fitted(terms)?;
        let columns =
            terms.frame(r, frame, None)?.matrix(r, &|_, it| Coding::of(None, it.is_ordered()))?;
        for (name, value) in columns.into_iter().filter(|it| it.0.contains(':')) {
            r.g.spend(name.len().saturating_mul(separator.len()) / 8)?;
            frame.set(&name.replace(':', &separator), Column::Number(value));
        }
    }
    Ok(())
}

fn mutate(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    for (name, input) in entries(step, "inputs")? {
        let column =
            evaluate(r, frame, input.unquoted()).map_err(|error| error.at(quote(&name)))?;
        frame.set(&name, column);
    }
    Ok(())
}

fn omit(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    for column in frame.columns(r, &numeric::columns(step)?)? {
        let value = r.coded(&column)?;
        r.omit(value)?;
    }
    Ok(())
}

/// These steps fill a gap by a model of their own. A row without one passes as it is.
fn require_full(r: &mut Reader, step: Object<'_>, frame: &mut Frame) -> Result<()> {
    let mut names = step.get("models").map_or(Ok(Vec::new()), Object::names)?;
    for (_, columns) in entries(step, "columns")? {
        names.push(columns.word("y"));
    }
    for name in names {
        let column = frame.column(r, &name)?;
        let value = r.coded(&column)?;
        r.require_present(
            value,
            Gap::Refused,
            &format!("scoredata, which lacks {},", step.class()),
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_made_as_in_r() {
        let texts = ["a b", "1st", "", ".5", ".a", "_x", "TRUE", "<=50K", "Zürich", "in"];
        let names = ["a.b", "X1st", "X", "X.5", ".a", "X_x", "TRUE.", "X..50K", "Zürich", "in."];
        assert_eq!(texts.map(super::syntactic), names);
    }
}
