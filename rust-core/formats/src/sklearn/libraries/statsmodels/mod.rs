//! statsmodels: the results of linear, generalized linear, binary and count models.

mod expression;
mod formula;

use scoredata_model::Val;
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{EXP, NORMAL_SHARE, Unary};

use super::named::names;
use crate::link::Link;
use crate::outputs::numbered_labels;
use crate::pickle::Object;
use crate::sklearn::frame::{Input, Reader};
use crate::sklearn::member::{Methods, Predicted};

/// The names that users and the library give a column of ones.
const CONSTANTS: [&str; 4] = ["const", "constant", "intercept", "Intercept"];

fn class_of(object: Object<'_>) -> &str {
    object.class().filter(|it| it.package() == "statsmodels").map_or("", |it| it.name)
}

/// The inverse of a model's link, whether that gives a probability, and how many of the last
/// parameters are no coefficients.
fn link(model: Object<'_>) -> Result<(Link, bool, usize)> {
    let link = Link::new();
    Ok(match class_of(model) {
        "OLS" | "WLS" | "GLS" | "RLM" | "QuantReg" => (link, false, 0),
        "Logit" => (link.sigmoid(), true, 0),
        "Probit" => (link.map([NORMAL_SHARE.alone()]), true, 0),
        "Poisson" => (link.exp(), false, 0),
        "NegativeBinomial" => {
            let has_alpha = model.attribute("loglike_method")?.text()?.starts_with("nb");
            (link.exp(), false, has_alpha.into())
        }
        "GLM" | "GEE" => {
            let family = model.attribute("family")?;
            if class_of(family).is_empty() {
                return Err(family.is_not("one of statsmodels' families"));
            }
            let (link, is_share) = family_link(family.either("_link", "link")?)?;
            (link, is_share && class_of(family) == "Binomial", 0)
        }
        _ => {
            let advice = "use OLS, WLS, GLS, GLM, Logit, Probit, Poisson or NegativeBinomial";
            return Err(Error::unsupported(model.describe(), advice));
        }
    })
}

/// The inverse of a link, and whether its values lie between 0 and 1.
fn family_link(stated: Object<'_>) -> Result<(Link, bool)> {
    let link = Link::new();
    Ok(match &*class_of(stated).to_lowercase().replace('_', "") {
        "logit" => (link.sigmoid(), true),
        "probit" => (link.map([NORMAL_SHARE.alone()]), true),
        "cloglog" => {
            (Link::new().map([EXP.alone()]).times(-1.0).map([EXP.alone()]).one_minus(), true)
        }
        "loglog" => (link.times(-1.0).map([EXP.alone()]).times(-1.0).map([EXP.alone()]), true),
        "log" => (link.exp(), false),
        "logc" => (link.map([EXP.alone()]).one_minus(), false),
        "identity" | "power" | "inversepower" | "sqrt" | "inversesquared" => {
            let power = stated.attribute("power")?.number()?;
            (link.map((power != 1.0).then(|| Unary::power(1.0 / power))), false)
        }
        _ => {
            let what = format_args!("the link {}", stated.describe());
            return Err(Error::unsupported(what, "fit it with another link"));
        }
    })
}

/// The names of the design matrix's columns, if the file has them.
fn column_names(data: Object<'_>) -> Result<Option<Vec<String>>> {
    if class_of(data) == "ModelData" {
        return Ok(None);
    }
    match data.optional("orig_exog").map(|it| (it, it.class_name())) {
        Some((frame, "DataFrame")) => {
            Ok(Some(frame.data_frame()?.columns.iter().map(|it| it.0.printed()).collect()))
        }
        Some((series, "Series")) => {
            series.optional("_name").or(series.optional("name")).map(names).transpose()
        }
        // `remove_data` leaves the names only if something has asked for them.
        _ => data.optional("_cache").and_then(|it| it.optional("xnames")).map(names).transpose(),
    }
}

/// The position of the column of ones, which is no input.
fn ones(data: Object<'_>, names: Option<&[String]>) -> Result<Option<usize>> {
    let Some(place) = data.optional("const_idx").and_then(|it| it.size().ok()) else {
        return Ok(None);
    };
    let is_named = names.map(|all| all.get(place).is_some_and(|it| CONSTANTS.contains(&&**it)));
    let first_row = data.optional("exog").map(Object::first_row).transpose()?;
    let is_one = first_row.map(|row| row.get(place) == Some(&1.0));
    Ok(matches!((is_named, is_one), (Some(true), None) | (Some(true) | None, Some(true)))
        .then_some(place))
}

/// The value of each column of the design matrix, of a model that was given that matrix.
fn plain_design<'a>(
    it: &mut Reader<'a>,
    data: Object<'a>,
    count: usize,
    input: Input<'_, 'a>,
) -> Result<Vec<Val>> {
    let names = column_names(data)?;
    let ones = ones(data, names.as_deref())?.filter(|&place| place < count);
    if let Some(names) = names.filter(|_| input.is_none()) {
        let inputs = names.into_iter().enumerate().filter(|it| Some(it.0) != ones);
        it.take(inputs.map(|it| it.1).collect(), true)?;
    }
    let frame = it.given(input, count - usize::from(ones.is_some()))?;
    let mut vals = it.fed(frame)?;
    if let Some(place) = ones {
        vals.insert(place, it.graph.constant(1.0)?);
    }
    Ok(vals)
}

pub fn read<'a>(it: &mut Reader<'a>, saved: Object<'a>, input: Input<'_, 'a>) -> Result<Predicted> {
    let results = saved.optional("_results").unwrap_or(saved);
    let model = results.attribute("model")?;
    it.step = model.class_name();
    let ((link, is_binary, spare), data) = (link(model)?, model.attribute("data")?);
    let mut weights = results.attribute("params")?.numbers()?;
    weights.truncate(weights.len().saturating_sub(spare));
    let design = if model.has("formula") {
        let names = column_names(data)?.ok_or_else(|| {
            Error::unsupported("a formula whose data was removed", "save it with remove_data=False")
        })?;
        formula::design(it, data, &names, input)?
    } else {
        plain_design(it, data, weights.len(), input)?
    };
    if design.len() != weights.len() {
        return Err(Error::malformed("its parameters do not suit its columns"));
    }
    let margin = it.graph.linear(design.into_iter().zip(weights), 0.0)?;
    let (link, classes) = if is_binary { (link.both_classes(), 2) } else { (link, 0) };
    let output = link.output(&mut it.graph, numbered_labels(classes), vec![margin])?;
    Ok(Predicted::of(output, Methods::Probabilities))
}
