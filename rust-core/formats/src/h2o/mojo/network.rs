//! A deep learning model: layers of neurons, the first of which reads a row as a GLM does.

use super::super::output::{Arithmetic, capped_exp};
use super::glm::Design;
use super::manifest::{Manifest, bad_setting};
use super::native::PRIORS;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Assembly, Derived, Map, Operator, Precision, Step};

/// H2O's short name for the algorithm.
pub const ID: &str = "deeplearning";
pub const NEWEST_VERSION: u32 = 110;

/// Adds a sum for each neuron of the last layer.
pub fn add(
    manifest: &Manifest,
    slots: &[usize],
    levels: &[Option<usize>],
    assembly: &mut Assembly,
) -> Result<Arithmetic> {
    let arithmetic = arithmetic(manifest, assembly.schema().offset.is_some())?;
    let design = Design::new(manifest, slots, levels)?;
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

    let mut inputs = standardized(manifest, design.numbers, assembly)?;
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
                    0 => (levels_of(&design, &own, assembly)?, own.len() - inputs.len()),
                    _ => (Vec::new(), 0),
                };
                terms.extend(inputs.iter().copied().zip(own[rest..].iter().copied()));
                totals.push(assembly.prepare(Derived::Linear(terms, bias))?);
            }
            if is_last {
                assembly.add_sum(totals[0])?;
                continue;
            }
            let ratio = ratios.get(layer).ok_or_else(|| bad_setting("hidden_dropout_ratios"))?;
            let kept = (drops && *ratio > 0.0).then_some(Map::Multiply(1.0 - ratio));
            let active = activate(activation, &totals, assembly)?;
            outputs.push(assembly.map(active, kept)?);
        }
        inputs = outputs;
    }
    Ok(arithmetic)
}

/// The numbers as the first layer sees them. A missing one is 0, and so the mean.
fn standardized(
    manifest: &Manifest,
    slots: &[usize],
    assembly: &mut Assembly,
) -> Result<Vec<usize>> {
    let factors: Vec<f64> = manifest.list("norm_mul")?.unwrap_or_default();
    let means: Vec<f64> = manifest.list("norm_sub")?.unwrap_or_default();
    if !factors.is_empty() && factors.len().min(means.len()) < slots.len() {
        return Err(bad_setting("norm_mul or norm_sub"));
    }
    let scale = |(at, &slot): (usize, &usize)| {
        let maps = factors.get(at).map(|&by| [Map::Add(-means[at]), Map::Multiply(by)]);
        assembly.map(slot, maps.into_iter().flatten().chain([Map::Fill(0.0)]))
    };
    slots.iter().enumerate().map(scale).collect()
}

/// One neuron's terms for the categories. The last weight of each is for a missing value.
fn levels_of(
    design: &Design<'_>,
    weights: &[f64],
    assembly: &mut Assembly,
) -> Result<Vec<(usize, f64)>> {
    let term = |(category, &(slot, count)): (usize, &(usize, usize))| {
        let own = design.part(category, weights);
        let missing = *own.last().ok_or_else(|| bad_setting("cat_offsets"))?;
        let weight = |level| design.place(level).map_or(0.0, |at| *own.get(at).unwrap_or(&missing));
        let table =
            Map::Table { values: (0..count).map(weight).collect(), beyond: missing, missing };
        Ok((assembly.map(slot, [table])?, 1.0))
    };
    design.categories.iter().enumerate().map(term).collect()
}

fn activate(name: &str, totals: &[usize], assembly: &mut Assembly) -> Result<usize> {
    let positive = Map::Clamp(0.0, f64::INFINITY);
    match (name, totals) {
        ("Rectifier", &[total]) => assembly.map(total, [positive]),
        ("Tanh", &[total]) => assembly.map(total, [Map::Tanh]),
        ("Maxout", &[one, other]) => {
            assembly.prepare(Derived::Joined(one, Operator::Larger, other))
        }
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
        ("bernoulli" | "multinomial", 2..) => vec![Step::Softmax],
        ("poisson" | "gamma" | "tweedie", 1) => capped_exp(),
        ("gaussian" | "laplace" | "quantile" | "huber", 1) => Vec::new(),
        _ => {
            let what = format!("a deep learning model with the distribution {}", quote(family));
            return refuse(&what, "train with another one");
        }
    };
    let mut arithmetic = Arithmetic { margin: Vec::new(), link };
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
        arithmetic.margin = vec![Step::Divide(factor), Step::Add(mean)];
    }
    Ok(arithmetic)
}
