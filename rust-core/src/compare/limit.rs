//! A limit on one of a comparison's figures.

use std::str::FromStr;

use super::report::Report;
use crate::error::list;
use crate::metrics::{Amount, Contrast, MEASURES, Measure, too_few};

type Find = fn(&Report) -> Option<f64>;

const FIGURES: [(&str, Find); 5] = [
    ("findings", |it| Some(it.findings.len() as f64)),
    ("labels_changed", |it| Some(it.labels_changed.filter(|_| it.compared_rows > 0)? as f64)),
    ("mean_change", |it| it.mean_change),
    ("mean_abs_change", |it| it.mean_abs_change),
    ("max_abs_change", |it| it.max_abs_change),
];
/// What stands before a measure's name, for the amount by which the new model is worse in it.
const WORSE: &str = "worse_";

/// The largest size that a figure may have, as in `labels_changed=2%`.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    figure: Figure,
    most: Amount,
}

#[derive(Clone, Copy, Debug)]
enum Figure {
    Own(&'static str, Find),
    Worse(Measure),
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, most) = text.split_once('=').unwrap_or((text, ""));
        let name = name.trim();
        let own = FIGURES.iter().find(|it| it.0 == name).map(|it| Figure::Own(it.0, it.1));
        let worse = MEASURES.into_iter().find(|it| Some(it.name) == name.strip_prefix(WORSE));
        let figure = own.or(worse.map(Figure::Worse)).ok_or_else(|| {
            let worse = list(MEASURES.map(|it| format!("{WORSE}{}", it.name)));
            format!("the figures are {}; and with a label, {worse}", list(FIGURES.map(|it| it.0)))
        })?;
        let most = match name {
            "labels_changed" => Amount::rows(name, most)?,
            _ => Amount::number(name, most, 0.0)?,
        };
        Ok(Self { figure, most })
    }
}

impl Limit {
    fn breaches(&self, report: &Report) -> Vec<String> {
        let measure = match self.figure {
            Figure::Worse(measure) => measure,
            Figure::Own(name, find) => {
                let (figure, rows) = (find(report), report.compared_rows);
                let breach = self.most.breach(name, figure, rows, |it, most| it.abs() > most);
                return breach.into_iter().collect();
            }
        };
        let name = format!("{WORSE}{}", measure.name);
        let judge = |it: &Contrast| {
            let worse =
                it.change[measure.name].map(|it| if measure.should_rise { -it } else { it });
            self.most.breach(&name, worse, 0, |it, most| it > most)
        };
        match &report.measures {
            Some(measures) => measures.sentences(judge),
            None => vec![format!("{name} has a limit, but is not measured without a label")],
        }
    }
}

impl Report {
    /// Why the comparison does not keep the `limits`. If rows were asked for, too few keep none.
    pub fn breaches(&self, limits: &[Limit], has_inputs: bool) -> Vec<String> {
        let mut breaches: Vec<_> = limits.iter().flat_map(|limit| limit.breaches(self)).collect();
        let needs_labels = limits.iter().any(|it| matches!(it.figure, Figure::Worse(_)));
        let labelled = self.measures.as_ref().filter(|_| needs_labels);
        let few = too_few(self.compared_rows, self.rows, "compared")
            .or_else(|| too_few(labelled?.all.old.report.rows, self.rows, "evaluated"));
        breaches.extend(few.filter(|_| has_inputs && !limits.is_empty()));
        breaches
    }
}
