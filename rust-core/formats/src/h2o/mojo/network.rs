//! A deep learning model: layers of neurons, the first of which reads a row as a GLM does.

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{ADD, LARGER, TANH, Unary};
use scoredata_model::{Builder, Precision, Val};

use super::super::output::{Arithmetic, capped_exp};
use super::glm::Design;
use super::manifest::{Manifest, bad_setting};
use super::native::PRIORS;
use crate::link::Link;

/// H2O's short name for the algorithm.
pub const ID: &str = "deeplearning";
pub const NEWEST_VERSION: u32 = 110;

/// Adds the layers, and returns the neurons of the last one with what follows them.
pub fn add(
    manifest: &Manifest,
    vals: &[Val],
    levels: &[Option<usize>],
    graph: &mut Builder,
) -> Result<(Vec<Val>, Arithmetic)> {
    let arithmetic = arithmetic(manifest, graph.schema().offset.is_some())?;
    let design = Design::new(manifest, vals, levels)?;
    let sizes: Vec<usize> = manifest.list("neural_network_sizes")?.unwrap_or_default();
    let ends = sizes.first().copied().zip(sizes.last().copied());
    if sizes.len() < 2 || sizes.contains(&0) || ends != Some((design.width(), manifest.classes()?))
    {
        return Err(bad_setting("neural_network_sizes"));
    }
    let name = manifest.text("activation").unwrap_or_default();
    let (activation, drops) =
        name.strip_suffix("WithDropout").map_or((name, false), |it| (it, true));
    let ratios: Vec<f64> = manifest.list("hidden_dropout_ratios")?.unwrap_or_default();

    let mut inputs = standardized(manifest, design.numbers, graph)?;
    for (layer, pair) in sizes.windows(2).enumerate() {
        let is_last = layer + 2 == sizes.len();
        let channels = if activation == "Maxout" && !is_last { 2 } else { 1 };
        let list = |kind, length: Option<usize>| {
            let key = format!("{kind}_layer{layer}");
            let list = manifest.list::<f64>(&key)?.filter(|it| Some(it.len()) == length);
            list.ok_or_else(|| bad_setting(&key))
        };
        let biases = list("bias", pair[1].checked_mul(channels))?;
        let weights = list("weight", biases.len().checked_mul(pair[0]))?;
        let mut outputs = Vec::new();
        for (weights, biases) in weights.chunks(pair[0] * channels).zip(biases.chunks(channels)) {
            let mut totals = Vec::new();
            for (channel, &bias) in biases.iter().enumerate() {
                let own = weights[channel..].iter().step_by(channels);
                let own: Vec<f64> = own.map(|&weight| Precision::Single.round(weight)).collect();
                let (mut terms, rest) = match layer {
                    0 => (levels_of(&design, &own, graph)?, own.len() - inputs.len()),
                    _ => (Vec::new(), 0),
                };
                terms.extend(inputs.iter().copied().zip(own[rest..].iter().copied()));
                totals.push(graph.linear(terms, bias)?);
            }
            if is_last {
                outputs.push(totals[0]);
                continue;
            }
            let ratio = ratios.get(layer).ok_or_else(|| bad_setting("hidden_dropout_ratios"))?;
            let kept = (drops && *ratio > 0.0).then_some(Unary::times(1.0 - ratio));
            let active = activate(activation, &totals, graph)?;
            outputs.push(graph.map(active, kept)?);
        }
        inputs = outputs;
    }
    Ok((inputs, arithmetic))
}

/// The numbers as the first layer sees them. A missing one is 0, and so the mean.
fn standardized(manifest: &Manifest, vals: &[Val], graph: &mut Builder) -> Result<Vec<Val>> {
    let factors: Vec<f64> = manifest.list("norm_mul")?.unwrap_or_default();
    let means: Vec<f64> = manifest.list("norm_sub")?.unwrap_or_default();
    if !factors.is_empty() && factors.len().min(means.len()) < vals.len() {
        return Err(bad_setting("norm_mul or norm_sub"));
    }
    let scale = |(at, &val): (usize, &Val)| {
        let maps = factors.get(at).map(|&by| [Unary::plus(-means[at]), Unary::times(by)]);
        graph.map(val, maps.into_iter().flatten().chain([Unary::fill(0.0)]))
    };
    vals.iter().enumerate().map(scale).collect()
}

/// One neuron's terms for the categories. The last weight of each is for a missing value.
fn levels_of(design: &Design<'_>, weights: &[f64], graph: &mut Builder) -> Result<Vec<(Val, f64)>> {
    let term = |(category, &(val, count)): (usize, &(Val, usize))| {
        let own = design.part(category, weights);
        let missing = *own.last().ok_or_else(|| bad_setting("cat_offsets"))?;
        let weight = |level| design.place(level).map_or(0.0, |at| *own.get(at).unwrap_or(&missing));
        let table = Unary::take((0..count).map(weight).collect(), missing, missing);
        Ok((graph.map(val, [table])?, 1.0))
    };
    design.categories.iter().enumerate().map(term).collect()
}

fn activate(name: &str, totals: &[Val], graph: &mut Builder) -> Result<Val> {
    let positive = Unary::clamp(0.0, f64::INFINITY);
    match (name, totals) {
        ("Rectifier", &[total]) => graph.map(total, [positive]),
        ("Tanh", &[total]) => graph.map(total, [TANH.alone()]),
        ("Maxout", &[one, other]) => graph.binary(&LARGER, one, other),
        _ => Err(Error::unsupported(
            format_args!("the activation {}", quote(name)),
            "train with Rectifier, Tanh or Maxout",
        )),
    }
}

fn arithmetic(manifest: &Manifest, has_offset: bool) -> Result<Arithmetic> {
    let refuse = |what: &str, advice| Err(Error::unsupported(what, advice));
    if manifest.text("category") == Some("AutoEncoder") {
        return refuse("an autoencoder", "score it with h2o-genmodel");
    }
    if has_offset {
        let what = "a deep learning model with an offset, which its MOJO cannot apply,";
        return refuse(what, "score it in H2O");
    }
    let family = manifest.text("distribution").unwrap_or_default();
    let link = match (family, manifest.classes()?) {
        ("bernoulli" | "multinomial", 2..) => Link::new().softmax(),
        ("poisson" | "gamma" | "tweedie", 1) => capped_exp(),
        ("gaussian" | "laplace" | "quantile" | "huber", 1) => Link::new(),
        _ => {
            let what = format!("a deep learning model with the distribution {}", quote(family));
            return refuse(&what, "train with another one");
        }
    };
    let mut arithmetic = Arithmetic::of(link);
    let list = |key| manifest.list::<f64>(key);
    if manifest.classes()? > 1 {
        if manifest.flag("balance_classes")? {
            arithmetic
                .unbalance(list(PRIORS)?.as_deref(), list("model_class_distrib")?.as_deref())?;
        }
    } else if let Some(factors) = list("norm_resp_mul")? {
        let (&[factor], Some(mean)) = (&factors[..], list("norm_resp_sub")?) else {
            return Err(bad_setting("norm_resp_mul or norm_resp_sub"));
        };
        arithmetic.margin = Link::new().map([Unary::over(factor)]).each_with(&ADD, mean);
    }
    Ok(arithmetic)
}
