//! The nightly gate, on trips whose heat follows the season: summer days, with models and a
//! baseline from the spring.

use std::fs::File;
use std::io::read_to_string;

use flate2::read::GzDecoder;
use scoredata_core::audit::{Baseline, Report};
use scoredata_tests::Table;

use super::{Job, path};

const MODELS: [&str; 3] = ["late.txt", "delay.ubj", "late.cbm"];
const DAY_ROWS: usize = 300;

pub(super) fn job(model: &str, rows: &str) -> Job {
    let file = File::open(path(&format!("samples/trips/{rows}.tsv.gz"))).unwrap();
    let table = Table::parse(&read_to_string(GzDecoder::new(file)).unwrap());
    Job::of_file(&format!("samples/trips/{model}"), "", &table)
}

fn days(model: &str) -> (Vec<Job>, Baseline) {
    let all = job(model, "days");
    let days = all.table.rows.chunks(DAY_ROWS).map(|rows| all.with_rows(rows));
    (days.collect(), job(model, "baseline").audit().baseline())
}

fn against(day: &Job, baseline: &Baseline) -> Report {
    day.audit().report_against(baseline).unwrap()
}

#[track_caller]
fn assert_one_fault(report: &Report, words: &[&str]) {
    let is_it = report.faults == 1 && words.iter().all(|it| report.findings[0].contains(it));
    assert!(is_it, "{:#?}\nare not {words:?}", &report.findings[..report.faults]);
}

fn in_kilometres(day: &Job) -> Job {
    day.clone().change("distance", |_, it| (it.parse::<f64>().unwrap() * 1.609_344).to_string())
}

fn half_empty(day: &Job, name: &str) -> Job {
    day.clone().change(name, |row, cell| if row % 20 < 9 { Table::NULL } else { cell }.into())
}

#[test]
fn thirty_clean_days_have_no_fault_and_their_season_is_a_notice() {
    for model in MODELS {
        let (days, baseline) = days(model);
        assert_eq!(days.len(), 30);
        for report in days.iter().map(|day| against(day, &baseline)) {
            assert_eq!(report.findings[..report.faults], [""; 0], "{model}");
            let names = |name| report.notices.iter().any(|it| it.contains(name));
            assert!(names("'heat'") && !names("'load'"), "{model}: {:#?}", report.notices);
        }
    }
}

#[test]
fn each_breakage_of_a_day_is_one_fault() {
    for model in MODELS {
        let (days, baseline) = days(model);
        for day in days.iter().step_by(6) {
            let words = ["'load' is NULL in 45%", "0% in the baseline"];
            assert_one_fault(&against(&half_empty(day, "load"), &baseline), &words);
            assert_one_fault(
                &against(&in_kilometres(day), &baseline),
                &["'distance'", "another unit"],
            );
            let swapped = day.clone().swap("carrier", "origin");
            assert_one_fault(&against(&swapped, &baseline), &["'carrier' and 'origin'", "swapped"]);
        }
    }
}

#[test]
fn the_model_alone_shows_the_breakages_in_rows_of_its_own_season() {
    for model in MODELS {
        let rows = job(model, "baseline");
        assert_eq!(rows.report().findings, [""; 0], "{model}");
        let first =
            |job: Job| Some(job.report()).filter(|it| it.faults > 0).unwrap().findings.remove(0);
        assert!(first(in_kilometres(&rows)).contains("'distance' seems to have another unit"));
        // XGBoost's branches for NULL were all wide enough to have held that many.
        if model != "delay.ubj" {
            assert!(first(half_empty(&rows, "distance")).contains("'distance' is NULL in 45%"));
        }
        assert!(first(rows.swap("carrier", "origin")).contains("likely swapped"));
    }
}

#[test]
fn a_value_that_catboost_never_saw_is_counted_and_scored() {
    let (days, baseline) = days("late.cbm");
    let new = |row, cell: &str| if row % 3 == 0 { "ZZ" } else { cell }.to_owned();
    let report = against(&days[0].clone().change("carrier", new), &baseline);
    let carrier = &report.features[5];
    assert_eq!((carrier.unseen, &carrier.examples[..]), (100, &["ZZ".to_owned()][..]));
    assert_eq!(report.scored_rows, 300);
    assert_one_fault(&report, &["'carrier' is unseen far more often", "'ZZ'"]);
}

#[test]
fn numbers_that_the_model_cannot_tell_apart_are_told_by_their_baseline() {
    let job = Job::demo("GBMModel.java", "");
    let baseline = job.first(1000).audit().baseline();
    let swapped = job.with_rows(&job.table.rows[1000..1200]).swap("AGEP", "WKHP");
    assert_eq!(swapped.report().faults, 0);
    assert_one_fault(&against(&swapped, &baseline), &["'AGEP' and 'WKHP'", "swapped"]);
}
