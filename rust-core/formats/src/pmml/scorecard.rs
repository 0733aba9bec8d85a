//! `Scorecard`, with its reason codes.

use std::rc::Rc;

use scoredata_model::error::Result;
use scoredata_model::kernels::pmml::BELOW;
use scoredata_model::kernels::{ARGMAX, Unary};
use scoredata_model::{Concern, NULL, Val};

use super::context::Context;
use super::prediction::Prediction;
use super::value::{DataType, Levels, Value};
use super::xml::Element;

/// A characteristic, with the points and the reason code that it gives a row.
struct Part<'a> {
    characteristic: Element<'a>,
    points: Val,
    code: Val,
    /// Those that it can give.
    codes: Vec<usize>,
}

impl<'a> Context<'a> {
    pub fn scorecard(&mut self, model: Element<'a>) -> Result<Prediction<'a>> {
        let (mut codes, mut parts) = (Levels::new(DataType::Text, [""; 0])?, Vec::new());
        let common = model.number("baselineScore").ok().flatten();
        for characteristic in model.all_in("Characteristics", "Characteristic") {
            parts.push(self.characteristic(characteristic, common, &mut codes)?);
        }
        let terms = parts.iter().map(|part| (part.points, 1.0)).collect();
        let score = self.linear(terms, model.number_or("initialScore", 0.0)?)?;
        let fields = model.all_in("Output", "OutputField");
        let wanted = fields.filter(|it| it.get("feature") == Some("reasonCode"));
        let ranks = wanted.map(|it| it.number_or("rank", 1.0).map(|rank| rank as usize));
        let count = ranks.collect::<Result<Vec<_>>>()?.into_iter().max().unwrap_or(0);
        let reasons = match count.min(codes.names.len()) {
            count @ 1.. if model.flag("useReasonCodes", true) => {
                self.reasons(model, &parts, Rc::new(codes), count)?
            }
            _ => Vec::new(),
        };
        Ok(Prediction { reasons, ..Prediction::of_value(score) })
    }

    /// The first attribute that holds counts. A row for which none does is invalid.
    fn characteristic(
        &mut self,
        characteristic: Element<'a>,
        common: Option<f64>,
        codes: &mut Levels,
    ) -> Result<Part<'a>> {
        let (mut attributes, mut own) = (Vec::new(), Vec::new());
        for attribute in characteristic.all("Attribute") {
            let name = attribute.get("reasonCode").or(characteristic.get("reasonCode"));
            let code = name.map_or(Ok(None), |name| codes.add(name))?;
            own.extend(code);
            attributes.push((attribute, code.map_or(-1.0, |code| code as f64)));
        }
        let mut points = self.missing(DataType::Double)?;
        let mut code = points.val;
        for (attribute, reason) in attributes.into_iter().rev() {
            let given = match attribute.all("ComplexPartialScore").next() {
                Some(formula) => self.derived(formula)?,
                None => self.literal(DataType::Double, attribute.need("partialScore")?)?,
            };
            let (holds, given) = (self.holds(attribute)?, self.as_number(&given)?);
            points = self.pick(holds, &given, &points)?;
            code = self.choose(holds, reason, code)?;
        }
        let is_unmatched = self.is_missing(code)?;
        let words = "fits no attribute of a characteristic of the scorecard";
        self.fail(is_unmatched, Concern::Invalid, Some(words.into()))?;
        let points = self.sound(points, characteristic.word("name", "Characteristic"))?.val;
        // The scorecard states where its own reasons are measured from.
        let baseline = characteristic.number("baselineScore").ok().flatten();
        baseline.or(common).into_iter().for_each(|it| self.g.note_mean(points, it));
        own.sort_unstable();
        own.dedup();
        Ok(Part { characteristic, points, code, codes: own })
    }

    /// The first few codes, by the points that each has cost. One that has gained points is no reason.
    fn reasons(
        &mut self,
        model: Element<'a>,
        parts: &[Part<'a>],
        codes: Rc<Levels>,
        count: usize,
    ) -> Result<Vec<Value<'a>>> {
        let sign = match model.word("reasonCodeAlgorithm", "pointsBelow") {
            "pointsBelow" => 1.0,
            "pointsAbove" => -1.0,
            _ => return Err(model.refused_for("reasonCodeAlgorithm")),
        };
        // A code that no characteristic gives the row has no cost at all.
        let mut costs = vec![self.g.constant(NULL)?; codes.names.len()];
        for part in parts {
            let baseline = part.characteristic.number("baselineScore")?;
            let baseline = baseline.map_or_else(|| model.need_number("baselineScore"), Ok)?;
            let below = self.g.sub(baseline, part.points)?;
            let cost = self.g.mul(below, sign)?;
            for &code in &part.codes {
                let is_given = self.g.apply(part.code, Unary::indicator(code, 0.0))?;
                let before = self.g.coalesce(costs[code], 0.0)?;
                let after = self.g.add(before, cost)?;
                costs[code] = self.choose(is_given, after, costs[code])?;
            }
        }
        let filled = costs.into_iter().map(|cost| self.g.coalesce(cost, -1.0));
        let (mut costs, mut reasons) = (filled.collect::<Result<Vec<_>>>()?, Vec::new());
        for _ in 0..count {
            let (dearest, mut most) = (self.g.call(&ARGMAX, &costs)?, self.g.constant(-1.0)?);
            for (code, cost) in costs.iter_mut().enumerate() {
                let is_dearest = self.g.apply(dearest, Unary::indicator(code, 0.0))?;
                most = self.choose(is_dearest, *cost, most)?;
                *cost = self.choose(is_dearest, -1.0, *cost)?;
            }
            let is_gain = self.g.binary(&BELOW, most, 0.0)?;
            let reason = self.choose(is_gain, NULL, dearest)?;
            reasons.push(self.level_at(reason, Rc::clone(&codes))?);
        }
        Ok(reasons)
    }
}
