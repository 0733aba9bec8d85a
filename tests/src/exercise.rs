//! What must hold for any file at all. The fuzz targets and the mutation tests share it.

use std::sync::Arc;

use scoredata_core::info::Info;
use scoredata_core::internals::Explainer;
use scoredata_core::internals::read_model;
use scoredata_core::{InputKind, Options, Predictor, Result, Scorer, Value};

use crate::rows::encode;

/// Longer than any message that quotes only short tokens.
const LONGEST_MESSAGE: usize = 700;
const VALUES: [Value<'static>; 7] = [
    Value::Null,
    Value::Int(0),
    Value::Int(1),
    Value::Int(2),
    Value::Double(47.0),
    Value::Double(-1e300),
    Value::Double(f64::INFINITY),
];

/// Loads `file` and, if it is accepted, describes, scores and explains with it. Returns whether it
/// was accepted.
///
/// # Panics
///
/// If the library does, if a refusal is long or has several lines, or if the chosen engine and the
/// reference engine disagree.
pub fn exercise(file: &[u8]) -> bool {
    let Err(error) = score(file) else { return true };
    let message = error.to_string();
    // A refusal may list several steps, each after its number.
    let steps = (1..).take_while(|number| message.contains(&format!("({number}) "))).count();
    let longest = LONGEST_MESSAGE * steps.max(1);
    assert!(message.chars().count() < longest && !message.contains('\n'), "{message}");
    false
}

fn score(file: &[u8]) -> Result<()> {
    let model = read_model(file)?;
    let scorer = |engine: &str| {
        let options =
            Options::parse(&format!("levels=codes&unseen=missing&null=missing&engine={engine}"))?;
        Scorer::new(Arc::new(Predictor::new(model.clone(), &options.compile)?), &options, None)
    };
    let (chosen, reference) = (Arc::new(scorer("auto")?), scorer("reference")?);
    Info::of(chosen.predictor()).to_json();
    let mut workspaces = [chosen.workspace(), reference.workspace()];
    let (mut row, inputs) = (chosen.row(), model.schema().input_count());
    for turn in 0..VALUES.len() {
        let values = (0..inputs).map(|input| match chosen.encoder().kind(input) {
            InputKind::Time if turn > 0 => Value::Date(turn.pow(8) as i32),
            _ => VALUES[turn * (input + 1) % VALUES.len()],
        });
        row = encode(&chosen, values)?;
        let mut results =
            [&*chosen, &reference].into_iter().zip(&mut workspaces).map(|(it, workspace)| {
                let (mut scored, mut leaves) = (it.rerun(&row, workspace), Vec::new());
                scored.leaves(0, &mut leaves);
                (Some(scored.scores(0)[0]).filter(|score| !score.is_nan()), leaves)
            });
        assert_eq!(results.next(), results.next(), "the engines disagree");
    }
    if let Ok(mut explainer) = Explainer::new(chosen) {
        explainer.explain(&row);
    }
    Ok(())
}
