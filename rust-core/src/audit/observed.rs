//! The faults of one input.

use super::calendar::is_part_of_date;
use super::chance::surely_above;
use super::distribution::Distribution;
use super::fit::{Division, Fit, LEAST_DRIFT};
use super::numbers::Numbers;
use super::probes::Probe;
use super::profile::Profile;
use super::rules::Check;
use super::state::{Audit, Tally};
use super::words::{beyond, percent, short};
use super::{factors, frozen, limits, markers, signs, units};
use crate::error::quote;
use crate::input::{InputKind, list};

/// A share of NULL that is common in clean data.
const USUAL_NULLS: f64 = 0.25;
/// With less evidence than this at every probe, NULL was as common in training.
const SUSPICIOUS: f64 = 4.0;
/// NULL is too common once it has this many times the share that it can have had in training.
const NULL_GROWTH: f64 = 2.0;
/// Where this share takes the branch for NULL at every probe, it may have been common in training.
const COMMON_NULLS: f64 = 0.35;
/// Where rows share their values, NULL may be this many times as common as usual, up to this share.
const OUTAGE_GROWTH: f64 = 10.0;
const LONG_OUTAGE: f64 = 0.9;
/// A smaller share of values that no season explains may be outliers.
const SOME_FOREIGN: f64 = 0.25;
/// With fewer thresholds, their span says nothing of the values' scale.
const LEAST_CUTS: usize = 5;
const LEAST_FAR_VALUES: u64 = 10;
/// Values that are this many times larger or smaller than every threshold are far from them.
const FAR_FACTOR: f64 = 5.0;

/// One input's rows, now and in the baseline.
#[derive(Clone, Copy)]
pub struct Observed<'a> {
    tally: &'a Tally,
    now: &'a Distribution,
    pub before: Option<&'a Distribution>,
    follows_date: bool,
}

impl<'a> Observed<'a> {
    pub fn new(tally: &'a Tally, now: &'a Distribution, before: Option<&'a Distribution>) -> Self {
        let Profile { name, kind, .. } = &tally.profile;
        let follows_date =
            before.is_some_and(|it| *kind == InputKind::Time || is_part_of_date(name, it));
        Self { tally, now, before, follows_date }
    }

    /// Whether a check applies.
    pub fn has(self, check: Check) -> bool {
        let is_of_shape = matches!(check, Check::Frozen | Check::Sign | Check::Unit | Check::Swap);
        self.tally.rule.has(check) && !(self.follows_date && is_of_shape)
    }

    /// Whether a baseline shows that only the season has moved its numbers.
    pub fn is_seasonal(self) -> bool {
        let numbers =
            self.before.and_then(|it| Numbers::of(&it.values)).zip(Numbers::of(&self.now.values));
        !self.now.are_levels
            && numbers.is_some_and(|(before, now)| now.foreign_to(&before) < SOME_FOREIGN)
    }

    /// A fault that single values show: those past a limit, unseen, invalid, NULL or failing.
    pub fn flaw(self, audit: &Audit) -> Option<String> {
        let Self { tally, now, before, .. } = self;
        (limits::exceeded(&tally.rule, tally.own.extremes, now, before).map(|it| self.says(&it)))
            .or_else(|| self.rejected().filter(|_| self.has(Check::Unseen)))
            .or_else(|| self.null().filter(|_| self.has(Check::Nulls)))
            .or_else(|| failing(tally, audit))
    }

    /// A fault that the values show together. The surest explanation comes first.
    pub fn distortion(self) -> Option<String> {
        let Self { tally, now, .. } = self;
        let unit = |factor| self.rescaled(factor, "the baseline");
        let by_training = || {
            let is_checked =
                self.before.is_none() && self.has(Check::Unit) && tally.profile.is_used;
            units::factor(Fit::own(tally)).filter(|_| is_checked)
        };
        (self.sure_distortion().or_else(|| self.far().filter(|_| self.has(Check::Unit))))
            .or_else(|| factors::by_range(now, self.numbers_for(Check::Unit)?).map(unit))
            .or_else(|| factors::by_shape(now, self.numbers_for(Check::Unit)?).map(unit))
            .or_else(|| by_training().map(|factor| self.rescaled(factor, "training")))
    }

    /// Such a fault that leaves little doubt of its cause.
    pub fn sure_distortion(self) -> Option<String> {
        let Self { tally, now, .. } = self;
        let marker = || markers::find(now, self.numbers_for(Check::Marker)?, tally.own.extremes.0?);
        let sign = || signs::find(now, self.numbers_for(Check::Sign)?);
        let unit = |factor| self.rescaled(factor, "the baseline");
        (marker().or_else(sign).map(|it| self.says(&it)))
            .or_else(|| factors::by_grid(now, self.numbers_for(Check::Unit)?).map(unit))
            .or_else(|| Some(self.says(&frozen::column(now, self.baseline_for(Check::Frozen)?)?)))
    }

    /// The baseline, if a check applies and the model uses the input.
    fn baseline_for(self, check: Check) -> Option<&'a Distribution> {
        self.before.filter(|_| self.has(check) && self.tally.profile.is_used)
    }

    fn numbers_for(self, check: Check) -> Option<&'a Distribution> {
        self.baseline_for(check).filter(|it| !it.are_levels)
    }

    fn says(self, what: &str) -> String {
        format!("feature {} {what}", self.name())
    }

    fn name(self) -> String {
        quote(&self.tally.profile.name)
    }

    fn rejected(self) -> Option<String> {
        let (Self { tally, now, before, .. }, fit) = (self, Fit::own(self.tally));
        let (kind, what) = match tally.unseen >= tally.invalid {
            true => ("unseen", "are levels that the model does not know"),
            false => ("invalid", "are no numbers"),
        };
        let is_mostly = fit.rejected() > 0.5 && fit.is_surely_rejected() && !tally.profile.is_open;
        let leap = before.filter(|before| now.has_leapt(before, |it| it.rejected));
        let degree = match leap.map(|before| percent(before.share(|it| it.rejected))) {
            _ if is_mostly => format!("mostly {kind}"),
            Some(was) => format!("{kind} far more often than the baseline's {was}"),
            None => return None,
        };
        Some(format!(
            "feature {} is {degree}: {} of its values {what}, such as {}",
            self.name(),
            percent(fit.rejected()),
            list(tally.examples.iter().take(3).map(quote))
        ))
    }

    fn null(self) -> Option<String> {
        let (Self { tally, now, before, .. }, fit) = (self, Fit::own(self.tally));
        let (nulls, rows, share) = (now.nulls, now.rows(), now.share(|it| it.nulls));
        let says = |norm: String| {
            format!(
                "feature {} is NULL in {} of the rows, against {norm}",
                self.name(),
                percent(share)
            )
        };
        if !tally.profile.is_used {
            return None;
        } else if let Some(before) = before {
            let norm = format!("{} in the baseline", percent(before.share(|it| it.nulls)));
            // What many rows share is missing in many rows at once, as a station's reading is.
            let numbers = Numbers::of(&now.values).zip(Numbers::of(&before.values));
            let is_outage = numbers.is_some_and(|(now, before)| !now.is_as_varied(&before, 2.0))
                && share < (OUTAGE_GROWTH * before.share(|it| it.nulls)).min(LONG_OUTAGE);
            return (now.has_leapt(before, |it| it.nulls) && !is_outage).then(|| says(norm));
        } else if !surely_above(nulls, rows, USUAL_NULLS) {
            return None;
        }
        let is_as_in_training = nulls < rows
            && fit.drift().is_some()
            && fit.divisions().all(|it| it.gap() < LEAST_DRIFT || it.evidence() < SUSPICIOUS);
        let Profile { gaps, probes, .. } = &tally.profile;
        let is_near_root = |it: &&Probe| 2.0 * it.rows >= probes[0].rows;
        let shares = probes.iter().filter(is_near_root).map(Probe::missing_share);
        let may_be_usual = shares.reduce(f64::min).is_some_and(|least| least >= COMMON_NULLS)
            && (gaps.were_learned() || gaps.go_one_way() && nulls < rows);
        if is_as_in_training || may_be_usual {
            return None;
        } else if share > 0.5 {
            return Some(format!(
                "feature {} is mostly NULL: in {nulls} of {rows} rows",
                self.name()
            ));
        }
        // No more training rows were NULL at a split than took the branch for NULL.
        let is_exceeded = |it: &Division<'_>| {
            it.ratios.missing as f64 >= NULL_GROWTH * it.probe.missing_share() * it.rows
                && it.surely_differs()
        };
        (!gaps.were_learned() && fit.divisions().any(|it| is_exceeded(&it)))
            .then(|| says("far fewer in training".into()))
    }

    /// Clean values often lie past the outermost threshold, as the zeros of a sparse feature and the
    /// days after training do. So they must also lie far from it, and from the baseline's.
    fn far(self) -> Option<String> {
        let (Tally { profile, own, .. }, cuts) = (self.tally, &self.tally.profile.cuts);
        let ([lowest, highest], mut first, mut last) =
            (own.extremes.0?, *cuts.first()?, *cuts.last()?);
        for ([low, high], _) in self.before.iter().flat_map(|it| it.values.bins()) {
            (first, last) = (first.min(low), last.max(high));
        }
        let is_far = (first - highest).max(lowest - last) > last - first
            || lowest > 0.0 && FAR_FACTOR * highest < first;
        let is_telling = profile.cuts.len() >= LEAST_CUTS
            && own.accepted >= LEAST_FAR_VALUES
            && !(lowest..=highest).contains(&0.0);
        beyond(self.tally).filter(|_| is_far && is_telling).map(|it| it + "; check its unit")
    }

    fn rescaled(self, factor: f64, norm: &str) -> String {
        let factor = short(factor, 2);
        self.says(&format!(
            "seems to have another unit: its values are about {factor} times those of {norm}"
        ))
    }
}

/// A single such value ends a query, so no share of them is too small to tell.
fn failing(tally: &Tally, audit: &Audit) -> Option<String> {
    let examples = match &tally.examples[..] {
        [] => "NULL".into(),
        examples => list(examples.iter().take(3).map(quote)),
    };
    (tally.failing > audit.header_rows).then(|| {
        format!(
            "feature {} fails {} of {} rows under these options, with values such as {examples}",
            quote(&tally.profile.name),
            tally.failing,
            audit.rows
        )
    })
}
