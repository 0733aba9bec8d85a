//! A limit on one of an evaluation's figures.

use std::str::FromStr;

use super::measures::{MEASURES, Measure, Measures, Quality};
use crate::error::{counted, list};

/// The number after the `=` of a limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Amount {
    value: f64,
    /// Whether it is in percent of some rows.
    is_share: bool,
}

impl Amount {
    /// Reads a number from `least`.
    pub fn number(name: &str, text: &str, least: f64) -> Result<Self, String> {
        let value = text.trim().parse().ok().filter(|&it: &f64| it >= least);
        let range =
            if least.is_finite() { format!(", with a number from {least}") } else { "".into() };
        let value = value.ok_or_else(|| format!("write {name}=NUMBER{range}"))?;
        Ok(Self { value, is_share: false })
    }

    /// Reads a number of rows, or a percentage of them.
    pub fn rows(name: &str, text: &str) -> Result<Self, String> {
        let share = text.trim().strip_suffix('%');
        let Self { value, .. } = Self::number(name, share.unwrap_or(text), 0.0)?;
        if share.is_none() && value.fract() != 0.0 {
            return Err(format!("{name} takes a number of rows, or a share such as 2%"));
        }
        Ok(Self { value, is_share: share.is_some() })
    }

    /// Why a figure does not keep this limit, where `is_past` tells that of the figure and the limit.
    /// A share is one of `rows`, and a figure that is absent keeps no limit.
    pub fn breach(
        self,
        name: &str,
        figure: Option<f64>,
        rows: u64,
        is_past: fn(f64, f64) -> bool,
    ) -> Option<String> {
        let (figure, unit) = match self.is_share {
            true => (figure.map(|it| 100.0 * it / rows as f64), "%"),
            false => (figure, ""),
        };
        let Some(figure) = figure.filter(|it| !it.is_nan()) else {
            return Some(format!("{name} has a limit, but was not measured"));
        };
        let limit = self.value;
        // Six digits are enough, unless they hide the breach.
        let short = format!("{figure:.5e}").parse().ok().filter(|&it| is_past(it, limit));
        let shown = short.unwrap_or(figure);
        is_past(figure, limit)
            .then(|| format!("{name} is {shown}{unit}, past the limit of {limit}{unit}"))
    }
}

/// Why figures of so few of the rows keep no limit, if they do not.
pub(crate) fn too_few(used: u64, rows: u64, verb: &str) -> Option<String> {
    (rows == 0 || used < rows.div_ceil(2)).then(|| {
        format!("{used} of {} were {verb}, too few to keep any limit", counted(rows, "row"))
    })
}

/// The worst value that a figure may have, as in `auc=0.8`.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    figure: Figure,
    worst: Amount,
}

#[derive(Clone, Copy, Debug)]
enum Figure {
    Measure(Measure),
    Rows,
    SkippedRows,
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, worst) = text.split_once('=').unwrap_or((text, ""));
        let name = name.trim();
        let (figure, worst) = match (name, MEASURES.into_iter().find(|it| it.name == name)) {
            ("rows", _) => (Figure::Rows, Amount::number(name, worst, 0.0)?),
            ("skipped_rows", _) => (Figure::SkippedRows, Amount::rows(name, worst)?),
            (_, Some(measure)) => {
                let least = if name == "r2" { f64::NEG_INFINITY } else { 0.0 };
                let worst = Amount::number(name, worst, least)?;
                if worst.value > 1.0 && (measure.should_rise || name == "brier") {
                    return Err(format!("{name} is never above 1; write a share as in {name}=0.8"));
                }
                (Figure::Measure(measure), worst)
            }
            _ => {
                let names = list(MEASURES.map(|it| it.name));
                return Err(format!("the figures are {names}, rows, skipped_rows"));
            }
        };
        Ok(Self { figure, worst })
    }
}

impl Limit {
    fn breach(&self, measures: &Measures) -> Option<String> {
        let (rows, skipped) = (measures.report.rows, measures.report.skipped_rows);
        let (name, figure, should_rise) = match self.figure {
            Figure::Measure(it) => (it.name, (it.of)(measures), it.should_rise),
            Figure::Rows => ("rows", Some(rows as f64), true),
            Figure::SkippedRows => ("skipped_rows", Some(skipped as f64), false),
        };
        let is_past: fn(f64, f64) -> bool =
            if should_rise { |it, least| it < least } else { |it, most| it > most };
        self.worst.breach(name, figure, rows + skipped, is_past)
    }
}

impl Quality {
    /// Why all rows, or any group, do not keep the `limits`. Too few of the rows keep none.
    pub fn breaches(&self, limits: &[Limit]) -> Vec<String> {
        let each = limits.iter().flat_map(|limit| self.measures.sentences(|it| limit.breach(it)));
        let all = &self.measures.all.report;
        let few = too_few(all.rows, all.rows + all.skipped_rows, "evaluated");
        each.chain(few.filter(|_| !limits.is_empty())).collect()
    }
}
