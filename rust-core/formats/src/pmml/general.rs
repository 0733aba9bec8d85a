//! `GeneralRegressionModel`.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::{EXP, RECIPROCAL, Unary};
use scoredata_model::{NULL, Unit, Val};

use super::context::{Context, by_name};
use super::element::number;
use super::prediction::{Classes, Prediction, class_named};
use super::value::Levels;
use super::xml::{Element, refuse};

/// The linear function of each class that has one. That of no class is first.
type Sums = BTreeMap<Option<usize>, Val>;

impl<'a> Context<'a> {
    pub fn general(&mut self, model: Element<'a>, classes: &Classes) -> Result<Prediction<'a>> {
        let kind = model.word("modelType", "");
        let sums = self.sums(model, classes)?;
        match (kind, classes, sums.get(&None)) {
            ("regression" | "generalLinear", None, Some(&sum)) => Ok(Prediction::of_value(sum)),
            ("generalizedLinear", None, Some(&sum)) => {
                let margin = self.with_offset(model, sum)?;
                let (mut value, unit) = self.mean(model, margin)?;
                if let Some(trials) = self.setting(model, ["trialsVariable", "trialsValue"])? {
                    value = self.g.mul(value, trials)?;
                }
                Ok(Prediction {
                    margins: Some((vec![margin], unit)),
                    ..Prediction::of_value(value)
                })
            }
            ("generalizedLinear", Some(classes), _) if classes.names.len() == 2 => {
                self.binomial(model, classes, &sums)
            }
            ("multinomialLogistic", Some(classes), None) => {
                let zero = self.g.constant(0.0)?;
                let of_class = |class| (class, sums.get(&Some(class)).copied().unwrap_or(zero));
                if sums.len() + 1 < classes.names.len() {
                    return Err(refuse("a multinomialLogistic model without a class's terms"));
                }
                self.softmax(classes, &Vec::from_iter((0..classes.names.len()).map(of_class)))
            }
            ("ordinalMultinomial", Some(classes), _) => self.ordinal(model, classes, &sums),
            _ => Err(model.refused_for("modelType")),
        }
    }

    fn binomial(
        &mut self,
        model: Element<'a>,
        classes: &Rc<Levels>,
        sums: &Sums,
    ) -> Result<Prediction<'a>> {
        let reference = model.get("targetReferenceCategory").map(|it| class_named(classes, it));
        let (class, sum) = match (Vec::from_iter(sums).as_slice(), reference.transpose()?) {
            (&[(&Some(class), &sum)], reference) if reference != Some(class) => (class, sum),
            (&[(None, &sum)], Some(reference)) => (1 - reference, sum),
            _ => {
                return Err(refuse(
                    "a binomial model that does not say which class its terms are of",
                ));
            }
        };
        if self.setting(model, ["trialsVariable", "trialsValue"])?.is_some() {
            return Err(refuse("a classifier with a number of trials"));
        }
        let margin = self.with_offset(model, sum)?;
        let probability = self.mean(model, margin)?;
        self.binary(classes, [class, 1 - class], probability, margin)
    }

    /// Each class but the last has an intercept of its own, and all share the other terms.
    fn ordinal(
        &mut self,
        model: Element<'a>,
        classes: &Rc<Levels>,
        sums: &Sums,
    ) -> Result<Prediction<'a>> {
        let shared = sums.get(&None).map_or_else(|| self.g.constant(0.0), |&sum| Ok(sum))?;
        let (shared, mut cumulative) = (self.with_offset(model, shared)?, Vec::new());
        for class in 0..classes.names.len() - 1 {
            let own =
                sums.get(&Some(class)).ok_or_else(|| model.lacks("intercept for each class"))?;
            let sum = self.g.add(*own, shared)?;
            let share = self.unlinked(model.word("cumulativeLink", ""), sum)?;
            cumulative.push(share.ok_or_else(|| model.refused_for("cumulativeLink"))?.0);
        }
        let probabilities = self.differences(&cumulative)?;
        self.most_probable(classes, probabilities.into_iter().enumerate())
    }

    /// A number that the model takes from a field, or else from a constant.
    fn setting(&mut self, model: Element<'a>, [field, constant]: [&str; 2]) -> Result<Option<Val>> {
        match model.get(field) {
            Some(name) => self.used_number(name).map(Some),
            None => model.number(constant)?.map(|number| self.g.constant(number)).transpose(),
        }
    }

    fn with_offset(&mut self, model: Element<'a>, sum: Val) -> Result<Val> {
        let offset = self.setting(model, ["offsetVariable", "offsetValue"])?;
        offset.map_or(Ok(sum), |offset| self.g.add(sum, offset))
    }

    fn mean(&mut self, model: Element<'a>, margin: Val) -> Result<(Val, Unit)> {
        let mut link = model.word("linkFunction", "");
        let mut steps = Vec::new();
        if link == "negbin" {
            let scale = Unary::times(model.need_number("distParameter")?);
            steps =
                vec![Unary::times(-1.0), EXP.alone(), Unary::plus(-1.0), scale, RECIPROCAL.alone()];
        } else if matches!(link, "power" | "oddspower") {
            match (link, model.need_number("linkParameter")?) {
                ("power", 0.0) => link = "log",
                (_, 0.0) => link = "logit",
                ("power", power) => steps.push(Unary::power(power.recip())),
                (_, power) => {
                    let (one, root) = (Unary::plus(1.0), Unary::power(-power.recip()));
                    steps = vec![Unary::times(power), one.clone(), root, one, RECIPROCAL.alone()];
                }
            }
        }
        match steps.is_empty() {
            true => self.unlinked(link, margin)?.ok_or_else(|| model.refused_for("linkFunction")),
            false => Ok((self.g.map(margin, steps)?, Unit::Own)),
        }
    }

    fn sums(&mut self, model: Element<'a>, classes: &Classes) -> Result<Sums> {
        let parameters = by_name(model.all_in("ParameterList", "Parameter"))?;
        let factors = by_name(model.all_in("FactorList", "Predictor"))?;
        let covariates = by_name(model.all_in("CovariateList", "Predictor"))?;
        let mut parts = HashMap::<&str, Vec<Val>>::default();
        for cell in model.all_in("PPMatrix", "PPCell") {
            let (name, value) = (cell.need("predictorName")?, cell.need("value")?);
            let part = match factors.get(name) {
                _ if cell.get("targetCategory").is_some() => {
                    return Err(cell.refused_for("targetCategory"));
                }
                Some(&factor) if factor.all("Matrix").next().is_some() => {
                    self.contrast(factor, value)?
                }
                Some(_) => self.indicator(name, value, NULL)?,
                None if covariates.contains_key(name) => {
                    let number = self.used_number(name)?;
                    self.raised(number, cell.need_number("value")?)?
                }
                None => return Err(cell.damaged("predictorName")),
            };
            parts.entry(cell.need("parameterName")?).or_default().push(part);
        }
        let mut terms = BTreeMap::<_, Vec<_>>::new();
        for cell in model.all_in("ParamMatrix", "PCell") {
            let name = cell.need("parameterName")?;
            if !parameters.contains_key(name) {
                return Err(cell.damaged("parameterName"));
            }
            let class = classes.as_ref().zip(cell.get("targetCategory"));
            let class = class.map(|(classes, name)| class_named(classes, name)).transpose()?;
            let factors = parts.entry(name).or_default();
            *factors = vec![self.product(factors)?];
            terms.entry(class).or_default().push((factors[0], cell.need_number("beta")?));
        }
        terms.into_iter().map(|(class, terms)| Ok((class, self.linear(terms, 0.0)?))).collect()
    }

    /// The column of a factor's matrix that belongs to one of its categories.
    fn contrast(&mut self, factor: Element<'a>, category: &str) -> Result<Val> {
        self.reread(factor.size())?;
        let (name, matrix) = (factor.need("name")?, factor.child("Matrix")?);
        matrix.allow_only(&["Array"])?;
        if matrix.word("kind", "any") != "any" {
            return Err(matrix.refused_for("kind"));
        }
        let value = self.used(name)?;
        let names = factor.all_in("Categories", "Category").filter_map(|it| it.get("value"));
        let categories = Levels::new(value.of, names)?;
        let misfit = || Error::malformed("a contrast matrix does not suit its categories");
        let column = categories.position(category).ok_or_else(misfit)?;
        let entry = |row: Element<'_>| {
            row.items()?.get(column).and_then(|it| number(it)).ok_or_else(misfit)
        };
        let entries = matrix.children().map(entry).collect::<Result<Vec<_>>>()?;
        if entries.len() != categories.names.len() {
            return Err(misfit());
        }
        self.look_up(&value, &categories, &entries, NULL)
    }
}
