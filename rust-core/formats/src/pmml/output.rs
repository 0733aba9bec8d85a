//! A model's `Output` fields, and the outputs that users see.

use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;
use scoredata_model::{Check, Concern, Gap, NULL, Output, Val, limits};

use super::context::{Context, Field, STEP};
use super::prediction::{Prediction, class_named};
use super::value::{DataType, Value};
use super::xml::{Element, refuse};

impl<'a> Context<'a> {
    /// Computes a model's output fields. One that cannot be is an error only for what reads it.
    pub fn add_fields(&mut self, model: Element<'a>, own: &mut Prediction<'a>) -> Result<()> {
        let mut fields = model.all_in("Output", "OutputField").peekable();
        // An expression may call the prediction by the target's name.
        if let Some(name) = fields.peek().and(model.targets().find_map(|it| it.get("name"))) {
            let predicted = self.predicted(own);
            self.define(name, Field::Known(predicted));
        }
        for field in fields {
            self.reread(own.values.len())?;
            let (name, value) = (field.need("name")?, self.output_field(model, field, own));
            if let Err(error @ Error::Limit(_)) = value {
                return Err(error);
            }
            self.define(name, Field::Known(value.clone()));
            own.fields.push((name, field.flag("isFinalResult", true), value));
        }
        Ok(())
    }

    fn output_field(
        &mut self,
        model: Element<'a>,
        field: Element<'a>,
        own: &Prediction<'a>,
    ) -> Result<Value<'a>> {
        if field.get("segmentId").is_some() {
            return Err(field.refused_for("segmentId"));
        }
        let (feature, rank) =
            (field.word("feature", "predictedValue"), field.number_or("rank", 1.0)?);
        let value = match (feature, &own.classes, own.class) {
            ("reasonCode", ..) if !own.reasons.is_empty() => {
                let reason = own.reasons.get((rank as usize).wrapping_sub(1)).cloned();
                reason.map_or_else(|| self.missing(DataType::Text), Ok)?
            }
            _ if rank != 1.0 => return Err(field.refused_for("rank")),
            ("entityId" | "clusterId", ..) if model.name() == "ClusteringModel" => {
                self.predicted(own)?
            }
            ("predictedValue", ..) => self.predicted(own)?,
            ("transformedValue" | "decision", ..) => return self.derived(field),
            ("probability", Some(classes), Some(class)) => {
                let probability = match field.get("value") {
                    Some(name) => own.values[class_named(classes, name)?],
                    None => self.at(class, &own.values)?,
                };
                Value::new(self.present(own, probability)?, self.real())
            }
            _ => return Err(field.refused_for("feature")),
        };
        // Some writers declare the type of a class for its probability.
        match DataType::declared_by(field)? {
            Some(to) if to.is_number() != value.of.is_number() && feature == "probability" => {
                Ok(value)
            }
            _ => self.declared(value, field),
        }
    }

    /// The value at a computed position.
    fn at(&mut self, position: Val, values: &[Val]) -> Result<Val> {
        values.iter().enumerate().try_fold(values[0], |found, (at, &value)| {
            let is_here = self.g.apply(position, Unary::indicator(at, 0.0))?;
            self.choose(is_here, value, found)
        })
    }

    /// The prediction, and then each final output field that is a number or one of some texts.
    pub fn outputs(&mut self, own: &Prediction<'a>) -> Result<Vec<Output>> {
        self.drop_unanswered(own)?;
        let is_taken = own.fields.iter().any(|field| field.0 == "score");
        let name = if is_taken { "prediction" } else { "score" }.into();
        let mut outputs = vec![Output { name, ..self.output(own)? }];
        for (name, is_final, value) in own.fields.iter().take(limits::CLASSES.most - 1) {
            let (true, Ok(value)) = (is_final, value) else { continue };
            match self.of_field(value) {
                Ok(output) => {
                    outputs.push(Output { name: (*name).into(), is_optional: true, ..output })
                }
                Err(error @ Error::Limit(_)) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(outputs)
    }

    fn output(&mut self, own: &Prediction<'a>) -> Result<Output> {
        let labels = own.classes.as_ref().map_or(Vec::new(), |classes| classes.names.clone());
        let mut output = self.g.output(labels, own.values.clone())?;
        (output.class, output.lacks_probabilities) = (own.class, own.is_certain);
        if let Some((margins, unit)) = &own.margins {
            (output.margins, output.unit) = (margins.clone(), *unit);
        }
        Ok(output)
    }

    fn of_field(&mut self, value: &Value<'a>) -> Result<Output> {
        let classes = value.levels.as_ref().filter(|it| !it.of.is_number() && !it.is_open);
        let val = if classes.is_some() { value.val } else { self.plain(value)? };
        let val = value.fault.map_or(Ok(val), |fault| self.choose(fault, NULL, val))?;
        match classes {
            Some(classes) if (2..=limits::CLASSES.most).contains(&classes.names.len()) => {
                self.reread(4 * classes.size())?;
                let certain = self.certain(classes, val)?;
                self.output(&certain)
            }
            None if value.of.is_number() => Ok(Output::regression(val)),
            _ => Err(refuse("an output of any text")),
        }
    }

    /// Makes the rows NULL that get no prediction, unless that is because they have failed a check.
    fn drop_unanswered(&mut self, own: &Prediction<'a>) -> Result<()> {
        let mut lacks = self.lacks(own)?;
        if let Some(failing) = self.failing {
            let (both, words) =
                (self.both(lacks, failing)?, "leaves the PMML file without a prediction");
            self.fail(both, Concern::Invalid, Some(words.into()))?;
            lacks = self.but(lacks, failing)?;
        }
        self.g.require(lacks, Check::new([0.0; 2], Gap::Dropped, STEP))
    }
}
