//! The models that hold a row against stored points: `SupportVectorMachineModel` and
//! `ClusteringModel`.

use std::rc::Rc;

use foldhash::HashMap;
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::pmml::BELOW;
use scoredata_model::kernels::{ABS, EXP, SQUARE, TANH, Unary};
use scoredata_model::{NULL, Val, limits};

use super::context::Context;
use super::convert::no_number;
use super::element::number;
use super::prediction::{Classes, Prediction, class_named};
use super::value::{DataType, Levels};
use super::xml::{Element, refuse};

fn numbers(array: Element<'_>) -> Result<Vec<f64>> {
    array.items()?.iter().map(|item| number(item).ok_or_else(|| no_number(item))).collect()
}

/// The dense or sparse array inside an element, which must have so many entries.
fn point(holder: Element<'_>, count: usize) -> Result<Vec<f64>> {
    let misfit = || Error::malformed("a stored point does not suit the fields");
    let Some(sparse) = holder.all("REAL-SparseArray").next() else {
        return Some(numbers(holder.child("Array")?)?)
            .filter(|it| it.len() == count)
            .ok_or_else(misfit);
    };
    let list = |name| sparse.all(name).next().map_or(Ok(Vec::new()), numbers);
    let (indices, entries) = (list("Indices")?, list("REAL-Entries")?);
    let mut point = vec![sparse.number_or("defaultValue", 0.0)?; count];
    if indices.len() != entries.len() {
        return Err(misfit());
    }
    for (index, entry) in indices.into_iter().zip(entries) {
        *point.get_mut((index as usize).wrapping_sub(1)).ok_or_else(misfit)? = entry;
    }
    Ok(point)
}

impl<'a> Context<'a> {
    pub fn support_vectors(
        &mut self,
        model: Element<'a>,
        classes: &Classes,
    ) -> Result<Prediction<'a>> {
        let decisions = self.decisions(model)?;
        let Some(classes) = classes else {
            return match decisions[..] {
                [(_, only)] => Ok(Prediction::of_value(only)),
                _ => Err(refuse("a regression by several support vector machines")),
            };
        };
        let is_paired = decisions.iter().all(|it| it.0.get("alternateTargetCategory").is_some());
        let lone_other =
            model.get("alternateBinaryTargetCategory").filter(|_| decisions.len() == 1);
        let max_wins = model.flag("maxWins", false);
        let (mut votes, mut all) = (vec![Vec::new(); classes.names.len()], Vec::new());
        for (machine, decision) in decisions {
            let own = class_named(classes, machine.need("targetCategory")?)?;
            all.push((decision, 0.0));
            match machine.get("alternateTargetCategory").filter(|_| is_paired).or(lone_other) {
                Some(_) if max_wins => return Err(model.refused_for("maxWins")),
                Some(other) => {
                    let threshold =
                        machine.number_or("threshold", model.number_or("threshold", 0.0)?)?;
                    let wins = self.g.binary(&BELOW, decision, threshold)?;
                    votes[own].push((wins, 1.0));
                    votes[class_named(classes, other)?].push((self.not(wins)?, 1.0));
                }
                None => votes[own].push((decision, if max_wins { 1.0 } else { -1.0 })),
            }
        }
        if !is_paired && lone_other.is_none() && votes.iter().any(|it| it.len() != 1) {
            return Err(refuse("support vector machines that are not one for each class or pair"));
        }
        let votes = votes.into_iter().map(|terms| self.g.linear(terms, 0.0));
        let votes = votes.collect::<Result<Vec<_>>>()?;
        let (winner, all) = (self.g.argmax(&votes)?, self.g.linear(all, 0.0)?);
        let is_missing = self.is_missing(all)?;
        let winner = self.choose(is_missing, NULL, winner)?;
        self.certain(classes, winner)
    }

    /// Each machine, with the value of its decision function.
    fn decisions(&mut self, model: Element<'a>) -> Result<Vec<(Element<'a>, Val)>> {
        let (dictionary, mut row) = (model.child("VectorDictionary")?, Vec::new());
        for field in dictionary.child("VectorFields")?.children() {
            row.push(match field.name() {
                "FieldRef" => self.used_number(field.need("field")?)?,
                _ if field.number_or("coefficient", 1.0)? != 1.0 => {
                    return Err(field.refused_for("coefficient"));
                }
                _ => self.indicator(field.need("name")?, field.need("value")?, NULL)?,
            });
        }
        let kernel = model.children().find(|it| it.name().ends_with("KernelType"));
        let (kernel, mut likeness) =
            (kernel.ok_or_else(|| model.lacks("kernel"))?, HashMap::default());
        for vector in dictionary.all("VectorInstance") {
            self.reread(row.len())?;
            let point = point(vector, row.len())?;
            likeness.insert(vector.need("id")?, self.likeness(kernel, &row, point)?);
        }
        let is_primal = model.word("svmRepresentation", "") == "Coefficients";
        let mut decisions = Vec::new();
        for machine in model.all("SupportVectorMachine") {
            self.reread(row.len())?;
            let of_vector = |it: Element<'_>| {
                likeness.get(it.need("vectorId")?).copied().ok_or_else(|| it.damaged("vectorId"))
            };
            let values = match is_primal {
                true if kernel.name() == "LinearKernelType" => row.clone(),
                _ => machine
                    .all_in("SupportVectors", "SupportVector")
                    .map(of_vector)
                    .collect::<Result<_>>()?,
            };
            let list = machine.child("Coefficients")?;
            let weights = list.all("Coefficient").map(|it| it.number_or("value", 0.0));
            let weights = weights.collect::<Result<Vec<_>>>()?;
            if weights.len() != values.len() {
                return Err(Error::malformed("a machine's coefficients do not suit its vectors"));
            }
            let terms = values.into_iter().zip(weights).collect();
            decisions.push((machine, self.linear(terms, list.number_or("absoluteValue", 0.0)?)?));
        }
        Ok(decisions)
    }

    fn likeness(&mut self, kernel: Element<'a>, row: &[Val], point: Vec<f64>) -> Result<Val> {
        let scale = Unary::times(kernel.number_or("gamma", 1.0)?);
        let shift = Unary::plus(kernel.number_or("coef0", 1.0)?);
        let steps = match kernel.name() {
            "LinearKernelType" => Vec::new(),
            "PolynomialKernelType" => {
                vec![scale, shift, Unary::power(kernel.number_or("degree", 1.0)?)]
            }
            "SigmoidKernelType" => vec![scale, shift, TANH.alone()],
            "RadialBasisKernelType" => {
                let distance =
                    self.distance(row.iter().map(|&it| (it, 1.0)), point, &[SQUARE.alone()])?;
                return self.g.map(distance, [scale, Unary::times(-1.0), EXP.alone()]);
            }
            _ => return Err(kernel.refused()),
        };
        let product = self.g.linear(row.iter().copied().zip(point), 0.0)?;
        self.g.map(product, steps)
    }

    /// The weighted sum of what `measure` makes of each difference.
    fn distance(
        &mut self,
        row: impl Iterator<Item = (Val, f64)>,
        point: Vec<f64>,
        measure: &[Unary],
    ) -> Result<Val> {
        let term = |((value, weight), own): ((Val, f64), f64)| {
            let difference = self.g.sub(value, own)?;
            Ok((self.g.map(difference, measure.iter().cloned())?, weight))
        };
        let terms = row.zip(point).map(term).collect::<Result<Vec<_>>>()?;
        self.g.linear(terms, 0.0)
    }

    /// The nearest centre, by the fields that are not missing. Its class is its id or its number.
    pub fn clusters(&mut self, model: Element<'a>) -> Result<Prediction<'a>> {
        if model.word("modelClass", "") != "centerBased" {
            return Err(model.refused_for("modelClass"));
        }
        let comparison = model.child("ComparisonMeasure")?;
        let measure = match comparison.first_child()?.name() {
            "euclidean" | "squaredEuclidean" => [SQUARE.alone(), Unary::fill(0.0)],
            "cityBlock" => [ABS.alone(), Unary::fill(0.0)],
            _ => return Err(comparison.first_child()?.refused()),
        };
        let (mut row, mut any) = (Vec::new(), self.g.constant(NULL)?);
        for field in model.all("ClusteringField").filter(|it| it.flag("isCenterField", true)) {
            let owner = if field.get("compareFunction").is_some() { field } else { comparison };
            if owner.word("compareFunction", "absDiff") != "absDiff" {
                return Err(owner.refused_for("compareFunction"));
            }
            let value = self.used_number(field.need("field")?)?;
            row.push((value, -field.number_or("fieldWeight", 1.0)?));
            any = self.g.coalesce(any, value)?;
        }
        let (mut names, mut nearness) = (Vec::new(), Vec::new());
        for (number, cluster) in (1..).zip(model.all("Cluster")) {
            self.reread(row.len())?;
            names.push(
                cluster.get("id").map_or(limits::CLASSES.check(number)?.to_string(), Into::into),
            );
            nearness.push(self.distance(
                row.iter().copied(),
                point(cluster, row.len())?,
                &measure,
            )?);
        }
        let classes = Levels::new(DataType::Text, &names)?;
        if classes.names.len() != names.len().max(2) || comparison.word("kind", "") != "distance" {
            return Err(refuse("a ClusteringModel without distances to two distinct clusters"));
        }
        let (nearest, is_missing) = (self.g.argmax(&nearness)?, self.is_missing(any)?);
        let nearest = self.choose(is_missing, NULL, nearest)?;
        self.certain(&Rc::new(classes), nearest)
    }
}
