//! The measures as text, and as a page.

use std::collections::HashMap;

use scoredata_core::list;
use scoredata_core::metrics::{Confusion, Decile, Grouped, Measures, Quality, Report};
use scoredata_shell::visible;

use super::Args;
use crate::measures::{group_name, shown};
use crate::page::Page;
use crate::page::plot::{Mark, Plot};
use crate::render::{Grid, figures_line, number, percent, rounded};

/// With more classes, only the heaviest cells are listed.
const MOST_CLASSES: usize = 12;
const MOST_CELLS: usize = 30;

pub fn text(quality: &Quality) -> String {
    let Grouped { all, .. } = &quality.measures;
    let (report, facts) = (&all.report, facts(quality).join("\n") + "\n");
    let measures = measures(all).into_iter().filter(|(_, figure)| !figure.is_empty());
    let measures = measures.map(|(name, figure)| vec![name.into(), figure]);
    let grids = [
        Some(Grid::new(["Measure", "Value"], 1..2, measures)),
        groups(&quality.measures),
        confusion(report),
        deciles(report),
    ];
    let grids: Vec<_> = grids.iter().flatten().map(Grid::text).collect();
    facts + &figures_line("Rows:", &rows(report)) + "\n" + &grids.join("\n")
}

pub fn page(quality: &Quality, args: &Args, breaches: &[String]) -> String {
    let report = &quality.measures.all.report;
    let mut page = Page::new(&format!("Evaluation of {}", args.model.display()));
    page.note(&format!("Model: {}", args.flags.describe(&args.model)));
    for fact in facts(quality) {
        page.note(&fact);
    }
    let inputs = list(args.inputs.iter().map(|path| path.display()));
    let weight =
        args.truths.weight.as_ref().map(|it| format!(", weighted by {it}")).unwrap_or_default();
    page.note(&format!("Rows: {inputs}, against the column {}{weight}", args.label));
    if !args.limit.is_empty() {
        page.heading("Limits").findings(breaches, "Every limit is kept.");
    }
    page.heading("Measures").tiles(&measures(&quality.measures.all)).tiles(&rows(report));
    page.note("A row is skipped if its label, its weight or its score is NULL.");
    if let Some(grid) = groups(&quality.measures) {
        page.heading("Groups").table(&grid);
    }
    if let Some(grid) = deciles(report) {
        page.heading("Ranking and calibration").plots(&plots(report)).table(&grid);
        page.note(
            "Each decile is a tenth of the rows, from the highest scores down. Lift is its mean label \
             over that of all rows. Gain is the share of all labels' sum that is reached with it.",
        );
    }
    if let Some(grid) = confusion(report) {
        page.heading("Confusion matrix").table(&grid);
    }
    page.html()
}

fn rows(report: &Report) -> [(&'static str, String); 3] {
    let weight = Some(report.weight).filter(|&it| it != report.rows as f64);
    [
        ("evaluated", report.rows.to_string()),
        ("skipped", report.skipped_rows.to_string()),
        ("weight", number(weight)),
    ]
}

/// Which model was measured, and how it picks a class.
fn facts(quality: &Quality) -> Vec<String> {
    let threshold = quality.threshold.in_words().map(|it| format!("Threshold: {}", visible(&it)));
    [format!("SHA-256: {}", quality.model)].into_iter().chain(threshold).collect()
}

fn measures(all: &Measures) -> Vec<(&'static str, String)> {
    let means = [("mean label", all.report.mean_label), ("mean score", all.report.mean_score)];
    let measures = shown(&[all]).into_iter().map(|it| (it.title, (it.of)(all)));
    measures.chain(means).map(|(name, value)| (name, rounded(value))).collect()
}

fn groups(Grouped { all, by, groups, .. }: &Grouped<Measures>) -> Option<Grid> {
    let (shown, has_means) = (shown(&[all]), all.report.mean_label.is_some());
    let rows = groups.as_ref()?.iter().map(|it| {
        let report = &it.own.report;
        let means = [report.mean_label, report.mean_score].into_iter().filter(|_| has_means);
        let figures = shown.iter().map(|measure| (measure.of)(&it.own)).chain(means);
        [group_name(it), report.rows.to_string()].into_iter().chain(figures.map(rounded)).collect()
    });
    let means = ["mean label", "mean score"].into_iter().filter(|_| has_means);
    let titles = shown.iter().map(|it| it.title).chain(means);
    Some(Grid::new([by.as_deref()?, "rows"].into_iter().chain(titles), 1..usize::MAX, rows))
}

fn deciles(report: &Report) -> Option<Grid> {
    let row = |it: &Decile| {
        let figures = [Some(it.lowest), Some(it.mean_score), Some(it.mean_label), it.lift];
        let gain = it.gain.map(percent).unwrap_or_default();
        [it.decile.to_string()].into_iter().chain(figures.map(rounded)).chain([gain]).collect()
    };
    let header = ["Decile", "Lowest score", "Mean score", "Mean label", "Lift", "Gain"];
    Some(Grid::new(header, 0..6, report.deciles.as_ref()?.iter().map(row)))
}

fn confusion(report: &Report) -> Option<Grid> {
    let mut cells: Vec<&Confusion> = report.confusion.as_ref()?.iter().collect();
    let weight = |it: f64| if it.fract() == 0.0 { it.to_string() } else { number(Some(it)) };
    let mut classes = Vec::new();
    for class in cells.iter().map(|it| &it.label).chain(cells.iter().map(|it| &it.predicted)) {
        if classes.len() <= MOST_CLASSES && !classes.contains(&class) {
            classes.push(class);
        }
    }
    if classes.len() > MOST_CLASSES {
        cells.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let row = |it: &&Confusion| vec![it.label.clone(), it.predicted.clone(), weight(it.weight)];
        let header = ["Label", "Predicted", "Rows (the largest cells)"];
        return Some(Grid::new(header, 2..3, cells.iter().take(MOST_CELLS).map(row)));
    }
    let weights: HashMap<_, _> =
        cells.iter().map(|it| ((&it.label, &it.predicted), it.weight)).collect();
    let row = |&label: &&String| {
        let cell = |&predicted| weight(weights.get(&(label, predicted)).copied().unwrap_or(0.0));
        [label.clone()].into_iter().chain(classes.iter().map(cell)).collect()
    };
    let header =
        ["Label".into()].into_iter().chain(classes.iter().map(|it| format!("Predicted {it}")));
    Some(Grid::new::<String>(header, 1..usize::MAX, classes.iter().map(row)))
}

fn plots(report: &Report) -> Vec<Plot<'static>> {
    let deciles = || report.deciles.iter().flatten();
    let diagonal = |low, high| Some([[low; 2], [high; 2]]);
    let calibration: Vec<_> = deciles().map(|it| [it.mean_score, it.mean_label]).collect();
    let [low, high] =
        [f64::min, f64::max].map(|pick| calibration.iter().map(|it| it[0]).reduce(pick));
    let gains = deciles().filter_map(|it| Some([f64::from(it.decile) / 10.0, it.gain?]));
    let lifts = deciles().filter_map(|it| Some([it.decile.into(), it.lift?]));
    let mut plots = vec![
        Plot {
            title: "ROC curve",
            axes: ["False positive rate", "True positive rate"],
            mark: Mark::Line,
            points: report.roc.clone(),
            guide: diagonal(0.0, 1.0),
        },
        Plot {
            title: "Calibration by decile",
            axes: ["Mean score", "Mean label"],
            mark: Mark::Dots,
            guide: low.zip(high).and_then(|(low, high)| diagonal(low, high)),
            points: calibration,
        },
        Plot {
            title: "Lift",
            axes: ["Decile", "Lift"],
            mark: Mark::Columns(1.0),
            points: lifts.collect(),
            guide: Some([[0.5, 1.0], [10.5, 1.0]]),
        },
        Plot {
            title: "Gain",
            axes: ["Share of the rows, from the highest score", "Share of the positive rows"],
            mark: Mark::Dots,
            points: [[0.0; 2]].into_iter().chain(gains).filter(|_| report.auc.is_some()).collect(),
            guide: diagonal(0.0, 1.0),
        },
    ];
    plots.retain(|plot| !plot.points.is_empty());
    plots
}
