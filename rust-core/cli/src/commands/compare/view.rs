//! A comparison as text, and as a page.

use scoredata_core::compare::{FeatureChange, Flip, Mover, Report};
use scoredata_core::list;
use scoredata_core::metrics::Contrast;

use super::Args;
use crate::chart::{self, Bar};
use crate::measures::contrasts;
use crate::page::plot::{Mark, Plot};
use crate::page::{BLUE, Page};
use crate::render::{Grid, bullets, figures_line, percent, rounded};

const MOST_LINES: usize = 20;
const COLUMNS: usize = 31;
const NO_FINDINGS: &str =
    "No findings: a query that works with the old model works with the new one.";

pub fn text(report: &Report) -> String {
    let mut text = bullets("Findings:", &report.findings).unwrap_or(format!("{NO_FINDINGS}\n"));
    text += &bullets("\nNotes:", &report.notes).unwrap_or_default();
    if report.rows > 0 {
        text += &figures_line("\nRows:  ", &rows(report));
        text += &figures_line("Scores:", &scores(report));
    }
    if let Some(measures) = &report.measures {
        text += &figures_line("Labels:", &labelled(&measures.all));
    }
    let measures = report.measures.iter().flat_map(contrasts);
    for grid in measures.chain([flips(report), causes(report), movers(report)]) {
        if grid.rows.len() > 1 {
            text = text + "\n" + &grid.text();
        }
    }
    text
}

pub fn page(report: &Report, args: &Args, breaches: &[String]) -> String {
    let mut page = Page::new(&format!("From {} to {}", args.old.display(), args.new.display()));
    for (side, path, options, digest) in [
        ("Old", &args.old, &args.old_options, &report.old_model),
        ("New", &args.new, &args.new_options, &report.new_model),
    ] {
        page.note(&format!("{side}: {} {options} (SHA-256 {digest})", args.flags.describe(path)));
    }
    if !args.limit.is_empty() {
        page.heading("Limits").findings(breaches, "Every limit is kept.");
    }
    page.heading("Findings").findings(&report.findings, NO_FINDINGS).notices(&report.notes);
    if args.inputs.is_empty() {
        return page.note("No rows were given, so only the files were compared.").html();
    }
    if let Some((measures, label)) = report.measures.as_ref().zip(args.label.as_ref()) {
        page.heading("Measures").tiles(&labelled(&measures.all));
        for grid in contrasts(measures) {
            page.table(&grid);
        }
        let weight = args.truths.weight.as_ref().map(|it| format!(", weighted by {it}"));
        let weight = weight.unwrap_or_default();
        page.note(&format!("Both are measured on the same rows, against {label}{weight}."));
    }
    page.heading("How far scores move").tiles(&rows(report)).tiles(&scores(report));
    let inputs = list(args.inputs.iter().map(|path| path.display()));
    page.note(&format!("Rows: {inputs}. A change is new minus old."));
    if !report.movers.is_empty() {
        page.plots(&plots(report));
    }
    if !report.flips.is_empty() {
        page.heading("Labels that change").table(&flips(report));
    }
    if let Some(first) = report.features.first().filter(|it| it.mean_abs_change > 0.0) {
        let bars = report
            .features
            .iter()
            .map(|it| Bar { label: &it.feature, shares: vec![it.mean_abs_change] });
        let (title, scale) =
            ("Mean size of the change in each contribution", first.mean_abs_change);
        let chart =
            chart::bars_with(title, &[("", BLUE)], bars.collect(), scale, |it| rounded(Some(it)));
        page.heading("Why").chart(&chart).table(&causes(report));
        page.note("Contributions are SHAP values. They add up to the margin, such as a classifier's log-odds.");
    }
    if !report.movers.is_empty() {
        page.heading("The rows that move most").table(&movers(report));
    }
    page.html()
}

fn rows(report: &Report) -> [(&'static str, String); 5] {
    let any = |count: u64| if count == 0 { String::new() } else { count.to_string() };
    let share = |count| percent(count as f64 / report.compared_rows.max(1) as f64);
    let changed = report.labels_changed.map(|count| format!("{count} ({})", share(count)));
    [
        ("read", report.rows.to_string()),
        ("compared", report.compared_rows.to_string()),
        ("scored only by the old", any(report.only_old_rows)),
        ("scored only by the new", any(report.only_new_rows)),
        ("labels changed", changed.unwrap_or_default()),
    ]
}

fn labelled(all: &Contrast) -> [(&'static str, String); 2] {
    let report = &all.old.report;
    [("evaluated", report.rows.to_string()), ("skipped", report.skipped_rows.to_string())]
}

fn scores(report: &Report) -> [(&'static str, String); 5] {
    [
        ("old mean", report.old_mean),
        ("new mean", report.new_mean),
        ("mean change", report.mean_change),
        ("mean size of change", report.mean_abs_change),
        ("largest change", report.max_abs_change),
    ]
    .map(|(name, value)| (name, rounded(value)))
}

fn flips(report: &Report) -> Grid {
    let row = |it: &Flip| vec![it.old_label.clone(), it.new_label.clone(), it.rows.to_string()];
    Grid::new(
        ["Old label", "New label", "Rows"],
        2..3,
        report.flips.iter().take(MOST_LINES).map(row),
    )
}

fn causes(report: &Report) -> Grid {
    let row = |it: &FeatureChange| {
        vec![it.feature.clone(), rounded(Some(it.mean_abs_change)), rounded(Some(it.mean_change))]
    };
    let changed = report.features.iter().filter(|it| it.mean_abs_change > 0.0).take(MOST_LINES);
    Grid::new(["Contribution of", "Mean size of change", "Mean change"], 1..3, changed.map(row))
}

fn movers(report: &Report) -> Grid {
    let row = |it: &Mover| {
        let reasons = it.reasons.iter().map(|reason| {
            let value = it.features.get(&reason.feature).map(|it| it.as_deref().unwrap_or("NULL"));
            let value = value.map(|value| format!(" = {value}")).unwrap_or_default();
            let sign = if reason.change > 0.0 { "+" } else { "" };
            format!("{}{value} ({sign}{})", reason.feature, rounded(Some(reason.change)))
        });
        let scores = [it.old_score, it.new_score, it.change].map(|score| rounded(Some(score)));
        [it.row.to_string()].into_iter().chain(scores).chain([list(reasons)]).collect()
    };
    Grid::new(["Row", "Old", "New", "Change", "Why"], 0..4, report.movers.iter().map(row))
}

/// The changes' histogram around zero, and the share of rows past each size of change.
fn plots(report: &Report) -> [Plot<'static>; 2] {
    let most = report.max_abs_change.unwrap_or_default();
    let (width, mut shares) = (2.0 * most / COLUMNS as f64, [0.0; COLUMNS]);
    for &(ends, count) in &report.histogram {
        let [low, high] = ends.map(|end| ((end + most) / width).clamp(0.0, COLUMNS as f64 - 1e-9));
        for (column, share) in
            shares.iter_mut().enumerate().take(high as usize + 1).skip(low as usize)
        {
            let inside = high.min(column as f64 + 1.0) - low.max(column as f64);
            let part = if high > low { inside / (high - low) } else { 1.0 };
            *share += 100.0 * part * count as f64 / report.compared_rows as f64;
        }
    }
    let middle = COLUMNS / 2;
    let past = |step: usize| {
        let far = shares.iter().enumerate().filter(|it| it.0.abs_diff(middle) > step);
        [(step as f64 + 0.5) * width, far.map(|it| it.1).sum()]
    };
    let column = |at: usize| [(at as f64 - middle as f64) * width, shares[at]];
    [
        Plot {
            title: "Changes in score",
            axes: ["Change", "% of the rows"],
            mark: Mark::Columns(width),
            points: (0..COLUMNS).map(column).collect(),
            guide: None,
        },
        Plot {
            title: "Rows that move further",
            axes: ["Size of change", "% of the rows"],
            mark: Mark::Dots,
            points: (0..=middle).map(past).collect(),
            guide: None,
        },
    ]
}
