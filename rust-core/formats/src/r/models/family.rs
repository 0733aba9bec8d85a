//! The families of `glm`, which glmnet takes too.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{EXP, EXPM1, NORMAL_SHARE, RECIPROCAL, SQRT, SQUARE, Unary};
use scoredata_model::{Builder, Output, Unit, Val};

use crate::link::Link;
use crate::outputs::numbered_labels;
use crate::r::data::Object;

/// What a linear predictor gives. `labels` are the response's levels, if it has any.
pub(super) fn output(
    g: &mut Builder,
    family: Object<'_>,
    margin: Val,
    labels: Vec<String>,
) -> Result<Output> {
    let link = link(family)?;
    if !["binomial", "quasibinomial"].contains(&&*family.word("family")) {
        return link.output(g, Vec::new(), vec![margin]);
    }
    let labels = if labels.len() == 2 { labels } else { numbered_labels(2) };
    link.of(Unit::Decision).both_classes().output(g, labels, vec![margin])
}

fn link(family: Object<'_>) -> Result<Link> {
    let (name, link, negated) = (family.word("link"), Link::new(), Unary::times(-1.0));
    // A link of the user's own can have any name.
    let is_rs_own = family.field("linkinv")?.is_function_of("stats");
    Ok(match if is_rs_own { &*name } else { "" } {
        "identity" => link,
        "logit" => link.sigmoid(),
        "log" => link.exp(),
        "probit" => link.map([NORMAL_SHARE.alone()]),
        "cloglog" => link.map([EXP.alone(), negated.clone(), EXPM1.alone(), negated]),
        "inverse" => link.map([RECIPROCAL.alone()]),
        "sqrt" => link.map([SQUARE.alone()]),
        "1/mu^2" => link.map([SQRT.alone(), RECIPROCAL.alone()]),
        _ => {
            let what = format_args!(
                "{} link {}",
                if is_rs_own { "the" } else { "the custom" },
                quote(name)
            );
            let advice = "use identity, logit, probit, cloglog, log, sqrt, inverse or 1/mu^2";
            return Err(Error::unsupported(what, advice));
        }
    })
}
