//! An audit as text, and as a page.

use scoredata_core::audit::{FeatureReport, Report};
use scoredata_core::{list, quote};

use super::Args;
use crate::chart::{self, Bar, Series};
use crate::page::{BLUE, GREY, ORANGE, Page};
use crate::render::{Grid, bullets, figures_line, number, percent};

const FLAWS: [Series; 3] = [("NULL", GREY), ("unseen", ORANGE), ("invalid", "#7b3294")];

pub fn text(report: &Report) -> String {
    format!(
        "{}{}\n{}{}\n{}",
        bullets("Findings:", &report.findings[..report.faults]).unwrap_or("No findings.\n".into()),
        bullets("\nNotices:", &report.notices).unwrap_or_default(),
        figures_line("Rows:  ", &rows(report)),
        figures_line("Scores:", &scores(report)),
        features(report).text()
    )
}

pub fn page(report: &Report, args: &Args) -> String {
    let mut page =
        Page::new(&format!("Audit of {}", list(args.inputs.iter().map(|it| it.display()))));
    page.note(&format!("Model: {} (SHA-256 {})", args.flags.describe(&args.model), report.model));
    if report.baseline_rows.is_some() {
        page.note(&format!("Baseline: {}", list(args.baselines().iter().map(|it| it.display()))));
    }
    page.heading("Findings").findings(&report.findings[..report.faults], "No findings.");
    if !report.notices.is_empty() {
        page.heading("Notices").notices(&report.notices);
        page.note("A finding is broken data. A notice is a shift, which sound data has too.");
    }
    page.heading("Rows").tiles(&rows(report));
    page.note("A failing row would end a query or a run with these options.");
    if report.score.mean.is_some() {
        page.heading("Scores").tiles(&scores(report));
    }
    page.heading("Features").chart(&flaw_chart(report));
    add_stability(&mut page, &report.features);
    add_drift(&mut page, &report.features);
    page.table(&features(report)).note(
        "A number is beyond when it lies below or above all of its feature's splits. That is no \
         flaw: most values of a column of mostly zeros are.",
    );
    page.html()
}

fn rows(report: &Report) -> [(&'static str, String); 5] {
    [
        ("read", Some(report.row_count)),
        ("scored", Some(report.scored_rows)),
        ("NULL", Some(report.null_rows)),
        ("failing", Some(report.failing_rows)),
        ("in the baseline", report.baseline_rows),
    ]
    .map(|(name, count)| (name, count.map(|it| it.to_string()).unwrap_or_default()))
}

fn scores(Report { score, score_psi, .. }: &Report) -> [(&'static str, String); 5] {
    [
        ("lowest", number(score.lowest)),
        ("mean", number(score.mean)),
        ("highest", number(score.highest)),
        ("standard deviation", number(score.stddev)),
        ("PSI", thousandths(*score_psi)),
    ]
}

fn thousandths(figure: Option<f64>) -> String {
    figure.map(|it| format!("{it:.3}")).unwrap_or_default()
}

fn features(report: &Report) -> Grid {
    let cells = |feature: &FeatureReport| {
        let counts = [feature.nulls, feature.unseen, feature.invalid, feature.beyond];
        let mut cells = vec![feature.feature.clone()];
        cells.extend(counts.map(|count| count.to_string()));
        cells.extend([feature.lowest, feature.highest].map(number));
        cells.push(thousandths(feature.drift));
        if let Some(before) = feature.baseline_null_rate {
            cells.extend([thousandths(feature.psi), percent(feature.null_rate), percent(before)]);
        }
        cells.push(list(feature.examples.iter().map(quote)));
        cells
    };
    let mut header =
        vec!["Feature", "NULL", "Unseen", "Invalid", "Beyond", "Lowest", "Highest", "Drift"];
    header.extend(report.baseline_rows.iter().flat_map(|_| ["PSI", "NULL now", "Before"]));
    let figures = 1..header.len();
    Grid::new(header.into_iter().chain(["Examples"]), figures, report.features.iter().map(cells))
}

fn add_stability(page: &mut Page, features: &[FeatureReport]) {
    let bars: Vec<_> = (features.iter())
        .filter_map(|it| Some(Bar { label: &it.feature, shares: vec![it.psi?] }))
        .collect();
    if let Some(most) = features.iter().filter_map(|it| it.psi).reduce(f64::max) {
        let title = "Population stability index (PSI) against the baseline";
        let figure = |index| thousandths(Some(index));
        page.chart(&chart::bars_with(title, &[("PSI", BLUE)], bars, most.max(1.0), figure));
        page.note("An index under 0.1 is usually called stable, and one over 0.25 a shift.");
    }
}

fn flaw_chart(report: &Report) -> String {
    let share = |count| count as f64 / report.row_count.max(1) as f64;
    let bars = report.features.iter().map(|it| Bar {
        label: &it.feature,
        shares: [it.nulls, it.unseen, it.invalid].map(share).into(),
    });
    chart::bars("Share of the rows with a missing or unknown value", &FLAWS, bars.collect(), 1.0)
}

fn add_drift(page: &mut Page, features: &[FeatureReport]) {
    let bars: Vec<_> = (features.iter())
        .filter_map(|it| Some(Bar { label: &it.feature, shares: vec![it.drift?] }))
        .collect();
    if bars.is_empty() {
        page.note(
            "Drift was not measured: that needs node weights in the model file, and enough rows.",
        );
        return;
    }
    page.chart(&chart::bars("Drift from the training rows", &[("drift", BLUE)], bars, 1.0)).note(
        "Drift is the mean difference between the shares in which these rows and the training rows \
         divide at a feature's splits.",
    );
}
