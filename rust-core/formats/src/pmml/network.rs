//! `NeuralNetwork`.

use std::f64::consts::PI;

use foldhash::HashMap;
use scoredata_model::Val;
use scoredata_model::error::Result;
use scoredata_model::kernels::pmml::BELOW;
use scoredata_model::kernels::{
    ABS, ATAN, COS, EXP, RECIPROCAL, SIGMOID, SIN, SQUARE, TANH, Unary,
};

use super::context::Context;
use super::mapping::points;
use super::prediction::{Classes, Prediction, class_named};
use super::xml::{Element, refuse};

impl<'a> Context<'a> {
    pub fn network(&mut self, model: Element<'a>, classes: &Classes) -> Result<Prediction<'a>> {
        let mut neurons = HashMap::default();
        for input in model.all_in("NeuralInputs", "NeuralInput") {
            let (id, value) = (input.need("id")?, self.derived(input.child("DerivedField")?)?);
            let number = self.as_number(&value)?;
            neurons.insert(id, self.sound(number, id)?.val);
        }
        for layer in model.all("NeuralLayer") {
            let outputs = self.layer(model, layer, &neurons)?;
            for (neuron, output) in layer.all("Neuron").zip(outputs) {
                neurons.insert(neuron.need("id")?, output);
            }
        }
        let mut ends = Vec::new();
        for output in model.all_in("NeuralOutputs", "NeuralOutput") {
            let neuron = neurons.get(output.need("outputNeuron")?);
            let neuron = *neuron.ok_or_else(|| output.damaged("outputNeuron"))?;
            let meaning = output.child("DerivedField")?.first_child()?;
            if !self.dictionary.contains_key(meaning.need("field")?) {
                return Err(refuse("a NeuralOutput of a derived field"));
            }
            ends.push((meaning, neuron));
        }
        match (classes, &ends[..]) {
            (None, &[(meaning, neuron)]) if meaning.name() == "FieldRef" => {
                Ok(Prediction::of_value(neuron))
            }
            (None, &[(meaning, neuron)]) if meaning.name() == "NormContinuous" => {
                let mut back: Vec<_> =
                    points(meaning)?.into_iter().map(|it| (it.1, it.0)).collect();
                if back.is_sorted_by(|a, b| a.0 > b.0) {
                    back.reverse();
                }
                self.through(neuron, &back).map(Prediction::of_value)
            }
            (Some(classes), [_, _, ..]) if ends.iter().all(|it| it.0.name() == "NormDiscrete") => {
                let class = |it: &(Element<'_>, Val)| {
                    Ok((class_named(classes, it.0.need("value")?)?, it.1))
                };
                self.most_probable(classes, ends.iter().map(class).collect::<Result<Vec<_>>>()?)
            }
            _ => Err(refuse("a NeuralNetwork with such outputs")),
        }
    }

    fn layer(
        &mut self,
        model: Element<'a>,
        layer: Element<'a>,
        earlier: &HashMap<&str, Val>,
    ) -> Result<Vec<Val>> {
        // A layer has the network's settings, unless it has its own.
        let owner = |attribute| if layer.get(attribute).is_some() { layer } else { model };
        let mut outputs = Vec::new();
        for neuron in layer.all("Neuron") {
            let term = |link: Element<'_>| {
                let from = earlier.get(link.need("from")?).ok_or_else(|| link.damaged("from"))?;
                Ok((*from, link.need_number("weight")?))
            };
            let terms = neuron.all("Con").map(term).collect::<Result<_>>()?;
            let sum = self.linear(terms, neuron.number_or("bias", 0.0)?)?;
            let threshold = owner("threshold").number_or("threshold", 0.0)?;
            let output = self.activated(owner("activationFunction"), threshold, sum)?;
            outputs.push(self.rounded(output)?);
        }
        let owner = owner("normalizationMethod");
        match owner.word("normalizationMethod", "none") {
            "none" => Ok(outputs),
            "softmax" => self.exponential_shares(&outputs),
            "simplemax" => self.shares(&outputs),
            _ => Err(owner.refused_for("normalizationMethod")),
        }
    }

    fn activated(&mut self, owner: Element<'a>, threshold: f64, sum: Val) -> Result<Val> {
        let steps = match owner.word("activationFunction", "") {
            "threshold" => return self.g.binary(&BELOW, threshold, sum),
            "Elliott" => {
                let size = self.g.map(sum, [ABS.alone(), Unary::plus(1.0)])?;
                return self.g.div(sum, size);
            }
            "identity" => Vec::new(),
            "logistic" => vec![SIGMOID.alone()],
            "tanh" => vec![TANH.alone()],
            "rectifier" => vec![Unary::clamp(0.0, f64::INFINITY)],
            "exponential" => vec![EXP.alone()],
            "reciprocal" => vec![RECIPROCAL.alone()],
            "square" => vec![SQUARE.alone()],
            "Gauss" => vec![SQUARE.alone(), Unary::times(-1.0), EXP.alone()],
            "sine" => vec![SIN.alone()],
            "cosine" => vec![COS.alone()],
            "arctan" => vec![ATAN.alone(), Unary::times(2.0), Unary::over(PI)],
            _ => return Err(owner.refused_for("activationFunction")),
        };
        self.g.map(sum, steps)
    }
}
