//! Every step that stands in the way of a pipeline, once a reading has stopped at the first.

use scoredata_model::Builder;
use scoredata_model::error::{Error, Result};

use super::frame::{Hindsight, Reader};
use super::member::Members;
use super::table::LACKS_COLUMNS;
use super::typing::Typing;
use super::{Part, libraries, parts, steps, wrappers};
use crate::pickle::{Object, Scalar};
use crate::sklearn::containers::{named_steps, place};

/// The obstacles that are looked for, and those that a message spells out.
const MOST_FOUND: usize = 1000;
const MOST_LISTED: usize = 20;
/// The packages whose code is seldom made of the operations that an export records.
const LIBRARIES: &str = "sklearn imblearn category_encoders feature_engine optbinning pycaret";
const EXPORT: &str = "scoredata.export(pipeline, \"model.scoredata\", rows) in Python, which \
                      records what your own code computes";

struct Obstacle {
    /// The path of its step, with a colon after each part.
    place: String,
    cause: String,
    is_own_code: bool,
}

/// What a search has found, and the graph whose budget all its readings share.
#[derive(Default)]
struct Search {
    found: Vec<Obstacle>,
    graph: Builder,
}

/// Adds the other obstacles to the refusal of some parts, the last of which predicts.
pub(super) fn with_others(first: Error, parts: &[Part<'_>]) -> Error {
    let Error::Unsupported(first) = first else { return first };
    let mut all = Search::default();
    // A part that cannot be searched leaves what was found so far.
    _ = search_all(parts, "", true, &mut all);
    let mut found = all.found;
    if !found.iter().any(|it| first.ends_with(&it.cause)) {
        found.insert(0, Obstacle { place: String::new(), cause: first, is_own_code: false });
    }
    let (count, own) = (found.len(), found.iter().filter(|it| it.is_own_code).count());
    let mut text =
        if count > 1 { format!("{count} steps stand in the way. ") } else { String::new() };
    let mut advised = Vec::new();
    for (number, Obstacle { place, cause, .. }) in (1..).zip(&found).take(MOST_LISTED) {
        // The same advice is given once.
        let (what, advice) = cause.split_once("; ").unwrap_or((cause, ""));
        let cause = if advised.contains(&advice) { what } else { cause };
        advised.push(advice);
        text += &match number {
            _ if count == 1 => format!("{place}{cause}"),
            1 => format!("(1) {place}{cause}"),
            _ => format!(". ({number}) {place}{cause}"),
        };
    }
    Error::Unsupported(match own {
        0 => text,
        _ if own == count => {
            format!("{text}. Or keep the pipeline as it is, and save it with {EXPORT}")
        }
        _ => format!(
            "{text}. Once the library steps among these are replaced, save it with {EXPORT}"
        ),
    })
}

fn search_all(parts: &[Part<'_>], place: &str, predicts: bool, all: &mut Search) -> Result<()> {
    for (position, (name, part)) in parts.iter().enumerate() {
        if all.found.len() >= MOST_FOUND {
            break;
        }
        let place = if name.is_empty() { place.to_owned() } else { format!("{place}{name}: ") };
        search(*part, place, predicts && position + 1 == parts.len(), all)?;
    }
    Ok(())
}

fn search(step: Object<'_>, place: String, predicts: bool, all: &mut Search) -> Result<()> {
    let step = match libraries::wrapped_step(step) {
        Some(Some(inner)) => inner,
        Some(None) => return Ok(()),
        None => wrappers::unwrapped(step)?,
    };
    if steps::is_idle(step) || step.as_text() == Some("drop") || parts::is_dict_of_encoders(step) {
        return Ok(());
    }
    if let Some(inner) = members(step)? {
        return search_all(&inner, &place, predicts, all);
    }
    // Each step is read by itself, as if it were the first.
    let graph = std::mem::take(&mut all.graph);
    let mut it = Reader::new(graph, Hindsight::default(), Typing::default(), Members::default());
    let outcome = match predicts {
        true => it.predict(step, None).map(drop),
        false => it.transform(step, None).map(drop),
    };
    all.graph = it.graph;
    match outcome {
        Err(Error::Unsupported(cause)) if !cause.contains(LACKS_COLUMNS) => {
            let is_library = |package| LIBRARIES.split(' ').any(|it| it == package);
            let is_own_class = step.class().is_some_and(|it| !is_library(it.package()));
            let is_own_code = !predicts
                && (is_own_class
                    || step
                        .optional("func")
                        .is_some_and(|it| !it.is_sequence() && it.as_text().is_none()));
            all.found.push(Obstacle { place, cause, is_own_code });
        }
        Err(error @ Error::Limit(_)) => return Err(error),
        _ => {}
    }
    Ok(())
}

/// The steps inside a pipeline, or those that stand side by side.
fn members(step: Object<'_>) -> Result<Option<Vec<Part<'_>>>> {
    if !steps::knows(step) && !wrappers::knows(step) {
        return Ok(None);
    }
    Ok(Some(match step.class_name() {
        "Pipeline" => named_steps(step.attribute("steps")?)?,
        "FeatureUnion" => named_steps(step.attribute("transformer_list")?)?,
        "ColumnTransformer" => {
            let mut fitted = Vec::new();
            for entry in step.attribute("transformers_")?.items()? {
                let [name, inner, columns] = entry.tuple()?;
                // A step that was given no column was never fitted.
                let is_unused = columns.items().is_ok_and(|all| {
                    all.iter().all(|it| it.as_scalar() == Some(Scalar::Bool(false)))
                });
                fitted.extend((!is_unused).then_some((place(name.text()?), inner)));
            }
            fitted
        }
        _ => return Ok(None),
    }))
}
