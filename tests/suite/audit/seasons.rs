//! The gate on generated flights, whose weather is shared by the rows of an hour and follows the
//! season. The baseline is of the first 120 days, and the later ones are warmer than any of those.

use std::fs;

use scoredata_core::audit::{Audit, Baseline};
use scoredata_core::{Options, Scorer};
use scoredata_tests::Table;

use super::{Job, path};

const NUMBERS: [&str; 5] = ["distance", "delay", "temp", "dewp", "wind"];
const HOURS: usize = 16;

/// Numbers from 0 to 1, by SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits >> 11) as f64 / 2_f64.powi(53)
    }
}

fn flights(days: std::ops::Range<u32>, rows_an_hour: usize) -> Job {
    let mut rows = Vec::new();
    for day in days {
        let random = &mut Random(u64::from(day) << 32);
        let season = 55.0 - 25.0 * (f64::from(day) / 58.0).cos() + 20.0 * (random.next() - 0.5);
        let (dryness, breeze) = (20.0 * random.next(), 3.0 + 12.0 * random.next());
        for _ in 0..HOURS {
            let temp = (season + 10.0 * random.next()).round();
            let dewp = (temp - dryness - 5.0 * random.next()).round();
            let wind = ((breeze * (0.5 + random.next())).round() * 1.150_78).to_string();
            let wind = if random.next() < 0.1 { Table::NULL.into() } else { wind };
            for _ in 0..rows_an_hour {
                let distance =
                    (100.0 * (3.0 * random.next()).exp() * (1.0 + random.next())).round();
                let delay = (12.0 * random.next().powf(-0.7) - 22.0).round().min(900.0);
                let numbers = [f64::from(day / 30 + 1), distance, delay, temp, dewp];
                let origin = ["EWR", "JFK", "LGA"][(3.0 * random.next()) as usize];
                let cells = numbers.map(|it| it.to_string()).into_iter();
                rows.push(cells.chain([wind.clone(), origin.into()]).collect());
            }
        }
    }
    let header = ["month"].iter().chain(&NUMBERS).chain(&["origin"]).map(|&it| it.into()).collect();
    Job::new(model(), &Table { header, rows }).unwrap()
}

/// A linear model, which tells the audit nothing of its training rows.
fn model() -> Scorer {
    let names = || ["month"].iter().chain(&NUMBERS);
    let each = |pattern: &str| names().map(|it| pattern.replace('#', it)).collect::<String>();
    let document = format!(
        r#"<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4"><Header/><DataDictionary>{}
        <DataField name="origin" optype="categorical" dataType="string">
        <Value value="EWR"/><Value value="JFK"/><Value value="LGA"/></DataField></DataDictionary>
        <RegressionModel functionName="regression"><MiningSchema>{}<MiningField name="origin"/>
        </MiningSchema><RegressionTable intercept="0">{}
        <CategoricalPredictor name="origin" value="JFK" coefficient="1"/>
        </RegressionTable></RegressionModel></PMML>"#,
        each(r##"<DataField name="#" optype="continuous" dataType="double"/>"##),
        each(r##"<MiningField name="#" missingValueReplacement="0"/>"##),
        each(r##"<NumericPredictor name="#" coefficient="1"/>"##),
    );
    Scorer::load(document.as_bytes(), &Options::default(), None).unwrap()
}

/// It goes through its JSON.
fn baseline() -> Baseline {
    Baseline::from_json(flights(0..120, 3).audit().baseline().to_json().as_bytes()).unwrap()
}

fn faults(day: &Job, baseline: &Baseline) -> Vec<String> {
    day.audit().report_against(baseline).unwrap().findings
}

fn times(factor: f64) -> impl Fn(usize, &str) -> String {
    move |_, cell| cell.parse::<f64>().map_or(cell.to_owned(), |it| (it * factor).to_string())
}

#[test]
fn the_rest_of_the_year_has_no_fault() {
    let baseline = baseline();
    for day in (120..365).step_by(3) {
        assert_eq!(faults(&flights(day..day + 1, 20), &baseline), [""; 0], "day {day}");
    }
}

#[test]
fn each_breakage_is_one_fault_that_names_it() {
    let baseline = baseline();
    for day in [125, 150, 175].map(|day| flights(day..day + 1, 25)) {
        let assert_named = |broken: Job, words: &[&str]| {
            let found = faults(&broken, &baseline);
            let is_it = found.len() == 1 && words.iter().all(|it| found[0].contains(it));
            assert!(is_it, "{found:#?}\nare not {words:?}");
        };
        for name in NUMBERS {
            let changed = |change: &dyn Fn(usize, &str) -> String| day.clone().change(name, change);
            assert_named(changed(&|_, _| "23".into()), &[name, "is frozen: it holds 23 in 400"]);
            assert_named(changed(&times(-1.0)), &[name, "changed its sign"]);
            assert_named(changed(&times(1.609_344)), &[name, "another unit", "about 1."]);
            let marked =
                |row: usize, cell: &str| if row.is_multiple_of(40) { "-999" } else { cell }.into();
            assert_named(changed(&marked), &[name, "-999 as a marker", "in 10 of 400"]);
        }
        for (at, first) in NUMBERS.into_iter().enumerate() {
            for second in &NUMBERS[at + 1..] {
                assert_named(day.clone().swap(first, second), &[first, second, "swapped"]);
            }
        }
        assert_named(day.clone().change("origin", |_, _| "JFK".into()), &["it holds 'JFK'"]);
        let (rows, copies) = (&day.table.rows, vec![day.table.rows[0].clone(); 100]);
        assert_named(day.with_rows(&copies), &["one row is repeated", "100% of the 100"]);
        assert_named(day.with_rows(&[&rows[..], &copies].concat()), &["one row is repeated"]);
    }
}

#[test]
fn any_number_is_a_marker_where_null_has_gone() {
    let load = |rows| super::baseline::job("late.txt", rows);
    let (baseline, day) = (load("baseline").audit().baseline(), load("days").first(300));
    for marker in ["-1", "0", "9999", "30"] {
        let filled = day.clone().change("wind", |_, cell| cell.replace(Table::NULL, marker));
        let words = format!("'wind' seems to hold {marker} as a marker");
        assert!(faults(&filled, &baseline)[0].contains(&words), "{marker}");
    }
}

#[test]
fn a_baseline_keeps_means_and_counts_of_levels_however_it_is_divided() {
    let job = flights(0..10, 5);
    let column = |name| job.table.rows.iter().map(|row| &row[job.column(name)]).collect::<Vec<_>>();
    let mut merged = job.first(0).audit();
    for rows in job.table.rows.chunks(333).rev() {
        merged.merge(&Audit::from_bytes(&job.with_rows(rows).audit().to_bytes()).unwrap()).unwrap();
    }
    let baseline = Baseline::from_json(merged.baseline().to_json().as_bytes()).unwrap();
    assert_eq!(baseline, job.audit().baseline());
    for name in NUMBERS {
        let numbers: Vec<f64> = column(name).iter().filter_map(|it| it.parse().ok()).collect();
        let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
        assert!((baseline.mean(job.column(name)).unwrap() - mean).abs() < 1e-9, "{name}");
        assert_eq!(baseline.nulls(job.column(name)), baseline.rows() - numbers.len() as u64);
    }
    let levels = baseline.levels(job.column("origin")).unwrap();
    for level in ["EWR", "JFK", "LGA"] {
        assert_eq!(
            levels[level],
            column("origin").iter().filter(|it| **it == level).count() as u64
        );
    }
}

#[test]
fn no_number_in_a_baseline_makes_the_report_panic() {
    let job = super::baseline::job("late.txt", "days").first(300);
    let released = fs::read_to_string(path("released/baseline.json")).unwrap();
    let (audit, mut reports) = (job.audit(), 0);
    for json in [released, audit.baseline().to_json()] {
        for (at, _) in json.match_indices([':', ',', '[']).step_by(7) {
            let rest =
                json[at + 1..].trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
            for number in ["0", "18446744073709551615", "-1.7e308", "1.7e308"] {
                let file = format!("{}{number}{rest}", &json[..=at]);
                let baseline = Baseline::from_json(file.as_bytes());
                reports += baseline.and_then(|it| audit.report_against(&it)).map_or(0, |_| 1);
            }
        }
    }
    assert!(reports > 100, "{reports}");
}
