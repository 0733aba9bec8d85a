//! Multi-layer perceptrons.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{SIGMOID, TANH, Unary};
use scoredata_model::{NULL, Task};

use super::estimators::class_labels;
use super::frame::{Input, Reader, unknown_setting, word};
use super::member::{Methods, Predicted};
use crate::link::Link;
use crate::outputs::of_task;
use crate::pickle::Object;

pub(super) const ATTRIBUTES: &str = "coefs_ intercepts_ classes_ n_iter_ t_ n_layers_ n_outputs_ \
    out_activation_ loss_ best_loss_ loss_curve_ validation_scores_ best_validation_score_";

pub(super) fn read<'a>(
    it: &mut Reader<'a>,
    network: Object<'a>,
    input: Input<'_, 'a>,
) -> Result<Predicted> {
    let activation = match word(network, "activation") {
        "identity" => None,
        "relu" => Some(Unary::clamp(0.0, NULL)),
        "tanh" => Some(TANH.alone()),
        "logistic" => Some(SIGMOID.alone()),
        _ => return Err(unknown_setting(network, "activation")),
    };
    let (layers, starts) =
        (network.attribute("coefs_")?.items()?, network.attribute("intercepts_")?.items()?);
    let misfit = || Error::malformed("its layers do not suit each other");
    let &[width, _] =
        layers.first().filter(|_| layers.len() == starts.len()).ok_or_else(misfit)?.shape()?
    else {
        return Err(misfit());
    };
    let frame = it.given(input, width)?;
    let (mut vals, g) = (it.fed(frame)?, &mut it.graph);
    for (depth, (layer, starts)) in layers.iter().zip(starts).enumerate() {
        let (weights, starts) = (layer.numbers()?, starts.numbers()?);
        if layer.shape()? != [vals.len(), starts.len()] {
            return Err(misfit());
        }
        let activation = activation.clone().filter(|_| depth + 1 < layers.len());
        let unit = |(position, &start): (usize, &f64)| {
            let own = weights.iter().copied().skip(position).step_by(starts.len());
            let sum = g.linear(vals.iter().copied().zip(own), start)?;
            g.map(sum, activation.clone())
        };
        vals = starts.iter().enumerate().map(unit).collect::<Result<_>>()?;
    }
    let link = match (word(network, "out_activation_"), vals.len()) {
        ("identity", _) => Link::new(),
        ("exp", _) => Link::new().exp(),
        ("logistic", 1) => Link::new().sigmoid().both_classes(),
        ("softmax", _) => Link::new().softmax(),
        _ => return Err(network.is_not("a network with one label a row")),
    };
    let outputs = match network.optional("classes_") {
        Some(classes) => vec![link.output(g, class_labels(classes)?, vals)?],
        None => of_task(g, (Task::Regression, link), &vals, Vec::new())?,
    };
    Ok(Predicted { outputs, methods: Methods::Probabilities })
}
