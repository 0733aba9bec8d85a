//! `scoredata inspect`: what a model is and needs.

use std::path::PathBuf;

use scoredata_core::info::{FeatureInfo, Info};
use scoredata_core::list;
use scoredata_core::quote;

use crate::chart::{self, Bar};
use crate::render::{percent, table};
use crate::{model, output, spare};
use scoredata_core::counted;
use scoredata_shell::{Result, print, report};

const EXAMPLES: &str = "\
Examples:
  scoredata inspect wage.zip
  scoredata inspect wage.zip --plot importance.svg
  scoredata inspect churn.json --json | jq -r '.features[].name'";

/// The summary shows so many of a feature's levels; the JSON has them all.
const SHOWN_LEVELS: usize = 4;

/// The arguments of `scoredata inspect`.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Print the JSON that scoredata_info returns, with every level
    #[arg(long)]
    json: bool,
    /// Draw the features' importance
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    options: model::Flags,
}

/// Describes the model.
pub fn run(args: &Args) -> Result<()> {
    spare::check(args.plot.as_deref(), &args.options.files(&args.model)?)?;
    let info = Info::of(&*args.options.predictor(&args.model)?);
    if let Some(path) = &args.plot {
        if info.importance_measure == "none" {
            report(format_args!("scoredata: warning: importance is {}", measure(&info)));
        }
        output::write_file(path, importance_chart(&info))?;
    }
    print(if args.json { info.to_json() + "\n" } else { facts(&info) + "\n" + &features(&info) })
}

fn importance_chart(info: &Info) -> String {
    let features = info.features.iter();
    let full = features.clone().filter_map(|feature| feature.importance).fold(0.0, f64::max);
    let bars = features
        .filter_map(|it| Some(Bar { label: &it.name, shares: vec![it.importance?] }))
        .collect();
    let title = format!("Feature importance: {}", measure(info));
    chart::bars(&title, &[("importance", "#2f6fb3")], bars, full)
}

fn measure(info: &Info) -> &'static str {
    match info.importance_measure {
        "none" => "not in the file, as the model is not only trees",
        "splits" => "share of the splits",
        _ => "share of the trees' variance over the training rows",
    }
}

fn facts(info: &Info) -> String {
    let Info { sizes, engine, .. } = info;
    let many = |count: usize, noun| counted(count as u64, noun);
    let aside =
        |text: &Option<String>| text.as_ref().map_or(String::new(), |it| format!(" ({it})"));
    let mut rounds = many(sizes.rounds, "round");
    if sizes.rounds != sizes.stored_rounds {
        rounds += &format!(" of the {} stored", sizes.stored_rounds);
    }
    let forest = format!(
        "{} in {rounds}; {} leaves, depth up to {}",
        many(sizes.trees, "tree"),
        sizes.leaves,
        sizes.depth
    );
    let tables = format!("{} kB of tables", engine.table_bytes.div_ceil(1000));
    let explains = match (info.explainable, info.needs_baseline) {
        (true, false) => "yes",
        (true, true) => "yes, with --baseline",
        (false, _) => "no; score --explain says why",
    };
    let facts = [
        ("Format", Some(info.format.to_owned() + &aside(&info.trainer_version))),
        ("Algorithm", Some(info.algorithm.clone() + &aside(&info.objective))),
        ("Task", Some(info.task.into())),
        ("Classes", (!info.labels.is_empty()).then(|| list(info.labels.iter().map(quote)))),
        (
            "More targets",
            Some(list(info.optional_outputs.iter().map(quote))).filter(|it| !it.is_empty()),
        ),
        ("Threshold", info.threshold.in_words()),
        ("Calibrated", info.calibrated.then(|| "yes; see --output calibrated".into())),
        ("Forest", Some(forest)),
        ("Best round", sizes.best_rounds.map(|best| best.to_string())),
        ("Engine", Some(format!("{} ({}), {tables}", engine.name, engine.instructions))),
        ("Chosen as", Some(engine.reason.clone())),
        ("Explains", Some(explains.into())),
        ("Importance", Some(measure(info).into())),
        ("SHA-256", Some(info.fingerprint.clone())),
    ];
    let rows = facts.into_iter().filter_map(|(name, fact)| Some(vec![name.to_owned(), fact?]));
    table(&rows.collect::<Vec<_>>(), |_| false)
}

/// The inputs, in the order in which a flat list must give them.
fn features(info: &Info) -> String {
    let header = ["Feature", "Importance", "Splits", "Takes"].map(String::from);
    let features = info.features.iter().map(|feature| {
        let FeatureInfo { name, importance, splits, .. } = feature;
        [name.clone(), importance.map_or("-".into(), percent), splits.to_string(), takes(feature)]
    });
    let offset = |name: &String| [name, "", "", "a number: the offset"].map(String::from);
    let segment = |it: &FeatureInfo| {
        [&it.name, "", "", &format!("the segment, of {}", takes(it))].map(String::from)
    };
    let inputs = [header].into_iter().chain(features).chain(info.segment.iter().map(segment));
    let inputs = inputs.chain(info.offset.iter().map(offset));
    let rows = inputs.enumerate().map(|(position, cells)| {
        let position = if position == 0 { "#".into() } else { position.to_string() };
        [position].into_iter().chain(cells).collect()
    });
    table(&rows.collect::<Vec<_>>(), |column| matches!(column, 0 | 2 | 3))
}

fn takes(feature: &FeatureInfo) -> String {
    match (feature.kind, &feature.levels) {
        (_, Some(levels)) => {
            let shown = list(levels.iter().take(SHOWN_LEVELS).map(quote));
            let more = if levels.len() > SHOWN_LEVELS { ", ..." } else { "" };
            format!("{}: {shown}{more}", counted(levels.len() as u64, "level"))
        }
        ("codes", _) => "a category's numeric code".into(),
        ("unnamed", _) => "a category whose names the file lacks: needs --levels".into(),
        ("hashed" | "text", _) => "any text".into(),
        ("time", _) => "a date or timestamp".into(),
        _ => "a number".into(),
    }
}
