//! Says in words what is broken in the rows. An input is named in one fault at most.

use super::baseline::{Baseline, Distribution};
use super::fit::{Division, Fit, LEAST_DRIFT, surely_above};
use super::probes::Probe;
use super::profile::Profile;
use super::state::{Audit, Tally};
use super::swaps::{self, Swap};
use super::units;
use super::words::{beyond, percent, short};
use crate::error::{counted, quote};
use crate::input::list;

/// A share of NULL that is common in clean data.
const USUAL_NULLS: f64 = 0.25;
/// With less evidence than this at every probe, NULL was as common in training.
const SUSPICIOUS: f64 = 4.0;
/// NULL is too common once it has this many times the share that it can have had in training.
const NULL_GROWTH: f64 = 2.0;
/// Where this share takes the branch for NULL at every probe, it may have been common in training.
const COMMON_NULLS: f64 = 0.35;
/// With fewer thresholds, their span says nothing of the values' scale.
const LEAST_CUTS: usize = 5;
const LEAST_FAR_VALUES: u64 = 10;
/// Values that are this many times larger or smaller than every threshold are far from them.
const FAR_FACTOR: f64 = 5.0;

/// One input's rows, now and in the baseline.
#[derive(Clone, Copy)]
struct Observed<'a> {
    tally: &'a Tally,
    now: &'a Distribution,
    before: Option<&'a Distribution>,
}

/// The faults, and for each input whether one names it. `rows` are the audit's own.
pub fn faults(
    audit: &Audit,
    rows: &Baseline,
    baseline: Option<&Baseline>,
) -> (Vec<String>, Vec<bool>) {
    let mut blamed = vec![false; audit.inputs.len()];
    if audit.rows == 0 {
        return (vec!["there are no rows, so nothing was checked".into()], blamed);
    }
    let mut faults = Vec::from_iter(header(audit));
    let mut swaps = swaps::find(&audit.inputs);
    baseline.into_iter().for_each(|it| swaps::add_exchanged(&mut swaps, &audit.inputs, [rows, it]));
    for swap in swaps {
        (blamed[swap.column], blamed[swap.input]) = (true, true);
        faults.push(swapped(audit, swap));
    }
    for (input, blamed) in blamed.iter_mut().enumerate().filter(|(_, blamed)| !**blamed) {
        let (tally, now) = (&audit.inputs[input], &rows.features[input]);
        let it = Observed { tally, now, before: baseline.map(|it| &it.features[input]) };
        let fault = (it.rejected().or_else(|| it.null()))
            .or_else(|| failing(tally, audit))
            .or_else(|| it.far())
            .or_else(|| it.rescaled());
        *blamed = fault.is_some();
        faults.extend(fault);
    }
    faults.extend(audit.refusal.iter().map(|message| {
        format!(
            "the model refuses {} of {}, as in: {message}",
            counted(audit.refused_rows, "row"),
            audit.rows
        )
    }));
    (faults, blamed)
}

fn rows_are(count: u64) -> String {
    if count == 1 { "1 row is".into() } else { format!("{count} rows are") }
}

fn header(audit: &Audit) -> Option<String> {
    if audit.header_rows > 0 {
        return Some(format!(
            "{} made of the features' names, so a header line was read as data; drop it, or set \
             the table's skip.header.line.count",
            rows_are(audit.header_rows)
        ));
    }
    // Among sparse rows, one that is all NULL is ordinary.
    let blank = audit.blank_rows;
    let otherwise_full = audit.inputs.iter().filter(|tally| tally.nulls == blank).count();
    (blank > 0 && blank <= audit.rows / 10 && otherwise_full >= 3).then(|| {
        format!(
            "{} NULL in every column, as an empty line is, or a header line in a table of numbers",
            rows_are(blank)
        )
    })
}

fn swapped(audit: &Audit, swap: Swap) -> String {
    let [column, input] = [swap.column, swap.input].map(|at| quote(&audit.inputs[at].profile.name));
    if swap.is_mutual {
        return format!(
            "the columns given for {column} and {input} are likely swapped: they fit much better \
             the other way round; check their order, or bind by name"
        );
    }
    format!(
        "the column given for {column} fits the feature {input} much better, so columns are likely \
         swapped; check their order, or bind by name"
    )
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

impl Observed<'_> {
    fn name(self) -> String {
        quote(&self.tally.profile.name)
    }

    fn rejected(self) -> Option<String> {
        let (Self { tally, now, before }, fit) = (self, Fit::own(self.tally));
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
        let (Self { tally, now, before }, fit) = (self, Fit::own(self.tally));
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
            return now.has_leapt(before, |it| it.nulls).then(|| says(norm));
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

    fn rescaled(self) -> Option<String> {
        let (factor, norm) = match self.before {
            Some(before) => (self.now.factor(before)?, "the baseline"),
            None => (units::factor(Fit::own(self.tally))?, "training"),
        };
        self.tally.profile.is_used.then(|| {
            format!(
                "feature {} seems to have another unit: its values are about {} times those of {norm}",
                self.name(),
                short(factor, 2)
            )
        })
    }
}
