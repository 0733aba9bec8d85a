//! A limit on one of a comparison's figures.

use std::str::FromStr;

use scoredata_core::compare::Report;
use scoredata_core::counted;

use crate::render::number;

type Figure = fn(&Report) -> Option<f64>;

const FIGURES: [(&str, Figure); 5] = [
    ("findings", |it| Some(it.findings.len() as f64)),
    ("labels_changed", |it| Some(it.labels_changed.filter(|_| it.compared_rows > 0)? as f64)),
    ("mean_change", |it| it.mean_change),
    ("mean_abs_change", |it| it.mean_abs_change),
    ("max_abs_change", |it| it.max_abs_change),
];

/// The largest size that a figure may have.
#[derive(Clone, Debug)]
pub struct Limit {
    name: &'static str,
    figure: Figure,
    most: f64,
    /// Whether it is in percent of the compared rows.
    is_share: bool,
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, most) = text.split_once('=').unwrap_or((text, ""));
        let Some(&(name, figure)) = FIGURES.iter().find(|it| it.0 == name.trim()) else {
            return Err(format!("the figures are {}", FIGURES.map(|it| it.0).join(", ")));
        };
        let share = most.trim().strip_suffix('%').filter(|_| name == "labels_changed");
        let most = share.unwrap_or(most).trim().parse().ok().filter(|&it: &f64| it >= 0.0);
        let most = most.ok_or_else(|| format!("write {name}=NUMBER, with a number from 0"))?;
        if name == "labels_changed" && share.is_none() && most.fract() != 0.0 {
            return Err("labels_changed takes a number of rows, or a share such as 2%".into());
        }
        Ok(Self { name, figure, most, is_share: share.is_some() })
    }
}

impl Limit {
    /// Why the report does not keep the limit. A figure that is absent keeps none.
    fn breach(&self, report: &Report) -> Option<String> {
        let Self { name, most, .. } = *self;
        let Some(figure) = (self.figure)(report) else {
            return Some(format!("{name} has a limit, but was not measured"));
        };
        let (figure, unit) = match self.is_share {
            true => (100.0 * figure / report.compared_rows as f64, "%"),
            false => (figure, ""),
        };
        let shown = number(Some(figure));
        (figure.abs() > most)
            .then(|| format!("{name} is {shown}{unit}, past the limit of {most}{unit}"))
    }
}

/// Why the report does not keep the `limits`. If rows were asked for, too few of them keep none.
pub fn breaches(limits: &[Limit], report: &Report, has_inputs: bool) -> Vec<String> {
    let mut breaches: Vec<_> = limits.iter().filter_map(|limit| limit.breach(report)).collect();
    if has_inputs && !limits.is_empty() && (report.rows == 0 || report.leaves_out_most_rows()) {
        let (compared, rows) = (report.compared_rows, counted(report.rows, "row"));
        breaches.push(format!("{compared} of {rows} were compared, too few to keep any limit"));
    }
    breaches
}
