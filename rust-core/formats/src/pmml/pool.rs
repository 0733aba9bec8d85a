//! The sums, means, medians and votes of an ensemble's members.

use scoredata_model::error::{Result, quote};
use scoredata_model::kernels::pmml::BELOW;
use scoredata_model::kernels::{LARGER, Params, SORT, WEIGHTED_MEDIAN, Weights};
use scoredata_model::{NULL, Val};

use super::context::Context;
use super::prediction::{Classes, Prediction};
use super::segment::{METHOD, Segment, TREATMENT};
use super::tree::{Grove, Harvest, blends};
use super::xml::{Element, refuse};

/// The sums over an ensemble's members.
struct Tally {
    sums: Vec<Val>,
    /// The weight of the members that count for a row.
    weight: Val,
    /// That of the members which have no prediction for it, where those are passed over.
    lacking: Option<Val>,
    absent: Option<Val>,
}

impl<'a> Context<'a> {
    pub fn median(
        &mut self,
        list: Element<'a>,
        segments: &[Segment<'a>],
    ) -> Result<Prediction<'a>> {
        if list.word(TREATMENT, "") == "skipSegment" || segments.iter().any(|it| !it.is_for_all) {
            return Err(refuse("a median of only some segments"));
        }
        let (mut values, mut absent) = (Vec::new(), None);
        for segment in segments {
            let own = self.member(segment, &None, None)?.0;
            let lacks = self.lacks(&own)?;
            absent = self.any([absent, Some(lacks)])?;
            values.push(own.values[0]);
        }
        let middle = if list.word(METHOD, "") == "median" {
            let sorted = self.g.call_all(&SORT, &values)?;
            let ends = [(sorted.len() - 1) / 2, sorted.len() / 2];
            self.linear(ends.map(|at| (sorted[at], 0.5)).into(), 0.0)?
        } else {
            let weights = Weights(segments.iter().map(|it| it.weight).collect());
            self.g.call_with(&WEIGHTED_MEDIAN, Params::new(weights), &values)?[0]
        };
        Ok(Prediction { absent, ..Prediction::of_value(middle) })
    }

    /// A sum, a mean or a vote.
    pub fn pooled(
        &mut self,
        list: Element<'a>,
        segments: &[Segment<'a>],
        classes: &Classes,
    ) -> Result<Prediction<'a>> {
        let (method, treatment) = (list.word(METHOD, ""), list.word(TREATMENT, "continue"));
        let is_vote = method.ends_with("Vote");
        let harvest = match classes.clone() {
            None => Harvest::Score,
            Some(classes) if is_vote => Harvest::Vote(classes),
            Some(classes) => Harvest::Probabilities(classes),
        };
        let is_tree = |it: &Segment<'_>| {
            let is_plain = it.model.all("Targets").next().is_none() && !blends(it.model);
            it.is_for_all && it.model.name() == "TreeModel" && is_plain
        };
        let skips = treatment == "skipSegment" || is_vote;
        let Tally { sums, weight, lacking, mut absent } =
            match segments.iter().all(is_tree) && skips == is_vote {
                true => self.tally_of_trees(segments, harvest)?,
                false => self.tally(segments, classes, is_vote, skips)?,
            };
        if let Some(lacking) = lacking {
            let share = match treatment {
                "returnMissing" => 0.0,
                _ => list.number_or("missingThreshold", 1.0)?,
            };
            // The sums of weights may differ in their last bits.
            let all = self.g.add(weight, lacking)?;
            let mut allowed = self.g.mul(all, share + 1e-12)?;
            if treatment == "continue" {
                // No prediction may itself win the vote.
                let most =
                    sums.iter().try_fold(sums[0], |most, &it| self.g.binary(&LARGER, most, it))?;
                let is_less = self.g.binary(&BELOW, most, allowed)?;
                allowed = self.choose(is_less, most, allowed)?;
            }
            let (too_many, some) =
                (self.g.binary(&BELOW, allowed, lacking)?, self.g.binary(&BELOW, 0.0, weight)?);
            let none = self.not(some)?;
            absent = self.any([absent, Some(too_many), Some(none)])?;
        }
        let mut values = Vec::new();
        for sum in sums {
            let value = if method.ends_with("um") { sum } else { self.g.div(sum, weight)? };
            values.push(self.rounded(value)?);
        }
        let prediction = match classes {
            Some(classes) => self.most_probable(classes, values.into_iter().enumerate())?,
            None => Prediction::of_value(values[0]),
        };
        Ok(Prediction { absent, ..prediction })
    }

    #[inline(never)]
    fn tally_of_trees(&mut self, segments: &[Segment<'a>], harvest: Harvest) -> Result<Tally> {
        let is_vote = matches!(harvest, Harvest::Vote(_));
        let mut grove = Grove::new(self, harvest)?;
        for segment in segments {
            let added =
                self.inside(segment.model, |it| grove.add(it, segment.model, segment.weight));
            let id = || {
                segment
                    .element
                    .get("id")
                    .map_or("a segment".into(), |id| format!("segment {}", quote(id)))
            };
            added.map_err(|error| error.at(id()))?;
        }
        let (abstains, total) =
            (is_vote && grove.abstains, segments.iter().map(|it| it.weight).sum::<f64>());
        let (sums, absent) = grove.finish(self)?;
        if !abstains {
            return Ok(Tally { sums, weight: self.g.constant(total)?, lacking: None, absent });
        }
        let weight = self.g.linear(sums.iter().map(|&sum| (sum, 1.0)), 0.0)?;
        Ok(Tally { sums, weight, lacking: Some(self.g.sub(total, weight)?), absent })
    }

    fn tally(
        &mut self,
        segments: &[Segment<'a>],
        classes: &Classes,
        is_vote: bool,
        skips: bool,
    ) -> Result<Tally> {
        let mut terms = vec![Vec::new(); classes.as_ref().map_or(1, |it| it.names.len())];
        let (mut weights, mut lacking, mut absent) = (Vec::new(), Vec::new(), None);
        let one = self.g.constant(1.0)?;
        for segment in segments {
            let (mut own, rows) = self.member(segment, classes, None)?;
            let lacks = self.lacks(&own)?;
            let lacks = rows.map_or(Ok(lacks), |rows| self.both(rows, lacks))?;
            let counts = if skips { Some(self.but(rows.unwrap_or(one), lacks)?) } else { rows };
            if let Some(class) = own.class.filter(|_| is_vote) {
                own.values = self.g.one_hot(class, terms.len(), NULL)?;
            }
            for (terms, value) in terms.iter_mut().zip(own.values) {
                let value = counts.map_or(Ok(value), |counts| self.choose(counts, value, 0.0))?;
                terms.push((value, segment.weight));
            }
            weights.push((counts.unwrap_or(one), segment.weight));
            match skips {
                true => lacking.push((lacks, segment.weight)),
                false => absent = self.any([absent, Some(lacks)])?,
            }
        }
        let sums = terms.into_iter().map(|terms| self.linear(terms, 0.0)).collect::<Result<_>>()?;
        let is_partial = skips || segments.iter().any(|it| !it.is_for_all);
        let lacking = is_partial.then(|| self.g.linear(lacking, 0.0)).transpose()?;
        Ok(Tally { sums, weight: self.g.linear(weights, 0.0)?, lacking, absent })
    }
}
