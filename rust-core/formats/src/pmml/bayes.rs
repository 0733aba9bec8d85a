//! `NaiveBayesModel`.

use std::f64::consts::TAU;
use std::rc::Rc;

use scoredata_model::Val;
use scoredata_model::error::Result;
use scoredata_model::kernels::{SQUARE, Unary};

use super::context::Context;
use super::prediction::{Prediction, class_named};
use super::value::Levels;
use super::xml::Element;

/// The count of each class in an element's `TargetValueCounts`.
fn counts(holder: Element<'_>, classes: &Levels) -> Result<Vec<f64>> {
    let mut counts = vec![0.0; classes.names.len()];
    for count in holder.all_in("TargetValueCounts", "TargetValueCount") {
        counts[class_named(classes, count.need("value")?)?] = count.need_number("count")?;
    }
    Ok(counts)
}

impl<'a> Context<'a> {
    /// Adds up each class's logarithms of likelihoods. A missing value adds nothing.
    pub fn bayes(&mut self, model: Element<'a>, classes: &Rc<Levels>) -> Result<Prediction<'a>> {
        let least = libm::log(model.need_number("threshold")?);
        let mut terms = vec![Vec::new(); classes.names.len()];
        for input in model.all_in("BayesInputs", "BayesInput") {
            self.reread(classes.names.len() * input.children().count().max(1))?;
            let own = match input.all("TargetValueStats").next() {
                Some(statistics) => self.of_number(input, statistics, classes, least)?,
                None => self.of_category(input, classes, least)?,
            };
            for (terms, own) in terms.iter_mut().zip(own) {
                terms.push((self.g.coalesce(own, 0.0)?, 1.0));
            }
        }
        let priors = counts(model.child("BayesOutput")?, classes)?;
        let sums =
            terms.into_iter().zip(priors).map(|(terms, it)| self.g.linear(terms, libm::log(it)));
        let sums = sums.collect::<Result<Vec<_>>>()?;
        self.softmax(classes, &Vec::from_iter(sums.into_iter().enumerate()))
    }

    fn of_number(
        &mut self,
        input: Element<'a>,
        statistics: Element<'a>,
        classes: &Levels,
        least: f64,
    ) -> Result<Vec<Val>> {
        let x = self.used_number(input.need("fieldName")?)?;
        let mut all = vec![None; classes.names.len()];
        for statistic in statistics.all("TargetValueStat") {
            statistic.allow_only(&["GaussianDistribution"])?;
            let bell = statistic.first_child()?;
            let (mean, variance) = (bell.need_number("mean")?, bell.need_number("variance")?);
            if variance <= 0.0 {
                return Err(bell.refused_for("variance"));
            }
            let steps = [
                Unary::plus(-mean),
                SQUARE.alone(),
                Unary::over(-2.0 * variance),
                Unary::plus(-0.5 * libm::log(TAU * variance)),
                Unary::clamp(least, f64::INFINITY),
            ];
            all[class_named(classes, statistic.need("value")?)?] = Some(self.g.map(x, steps)?);
        }
        all.into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| statistics.lacks("entry for each class"))
    }

    fn of_category(
        &mut self,
        input: Element<'a>,
        classes: &Levels,
        least: f64,
    ) -> Result<Vec<Val>> {
        let name = input.need("fieldName")?;
        let value = match input.all("DerivedField").next() {
            Some(bins) => self.derived(bins)?,
            None => self.field(name)?,
        };
        let value = self.sound(value, name)?;
        let (mut levels, mut rows) = (Levels::new(value.of, [""; 0])?, Vec::new());
        for pair in input.all("PairCounts") {
            if levels.add(pair.need("value")?)? != Some(rows.len()) {
                return Err(pair.damaged("value"));
            }
            rows.push(counts(pair, classes)?);
        }
        let of_class = |class: usize| {
            let total: f64 = rows.iter().map(|counts| counts[class]).sum();
            let log = |count: f64| if count > 0.0 { libm::log(count / total) } else { least };
            self.look_up(
                &value,
                &levels,
                &Vec::from_iter(rows.iter().map(|it| log(it[class]))),
                0.0,
            )
        };
        (0..classes.names.len()).map(of_class).collect()
    }
}
