//! What two models' files say of each other.

use std::collections::{HashMap, HashSet};

use crate::error::{counted, quote};
use crate::info::ThresholdInfo;
use crate::input::{Flaw, InputKind, fold_name, list};
use crate::model::FeatureKind;
use crate::options::Policy;
use crate::scorer::Scorer;

const MOST_EXAMPLES: usize = 10;

/// The differences, in words.
#[derive(Default)]
pub struct Differences {
    /// Those that break a query, or change what its result means.
    pub findings: Vec<String>,
    /// The others.
    pub notes: Vec<String>,
}

/// An input's position in the old model and in the new.
pub type Pair = [Option<usize>; 2];

/// The inputs of the old model in its order, and then those that only the new one has.
pub fn pair_inputs(scorers: [&Scorer; 2]) -> Vec<(String, Pair)> {
    let [old, new] = scorers.map(|it| it.model().schema().input_names().collect::<Vec<_>>());
    let exact: HashMap<&str, usize> = new.iter().copied().zip(0..).collect();
    let folded: HashMap<String, usize> = new.iter().map(|it| fold_name(it)).zip(0..).collect();
    let mut unpaired: Vec<Option<usize>> = (0..new.len()).map(Some).collect();
    let mut pairs = Vec::new();
    for (input, &name) in old.iter().enumerate() {
        let twin = exact.get(name).or_else(|| folded.get(&fold_name(name)));
        pairs.push((name.to_owned(), [Some(input), twin.and_then(|&it| unpaired[it].take())]));
    }
    pairs.extend(unpaired.into_iter().flatten().map(|it| (new[it].to_owned(), [None, Some(it)])));
    pairs
}

/// For each class of the old model, its position in the new. Classes that share no name, as 0 and 1
/// against no and yes, go by their positions.
pub fn pair_classes(scorers: [&Scorer; 2]) -> Vec<Option<usize>> {
    let [old, new] = scorers.map(|it| &it.model().output().labels);
    let places: HashMap<&String, usize> = new.iter().zip(0..).collect();
    if old.len() == new.len() && !old.iter().any(|label| places.contains_key(label)) {
        return (0..old.len()).map(Some).collect();
    }
    old.iter().map(|label| places.get(label).copied()).collect()
}

fn some(names: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Option<String> {
    let mut names = names.into_iter();
    let first = list(names.by_ref().take(MOST_EXAMPLES).map(quote));
    match names.count() {
        0 => Some(first).filter(|it| !it.is_empty()),
        rest => Some(format!("{first} and {rest} more")),
    }
}

impl Differences {
    pub fn of(scorers: [&Scorer; 2], inputs: &[(String, Pair)]) -> Self {
        let mut all = Self::default();
        all.of_outputs(scorers);
        all.of_columns(inputs);
        for (name, pair) in inputs {
            if let [Some(old), Some(new)] = *pair {
                all.of_input(&quote(name), scorers, [old, new]);
            }
        }
        let [old, new] = scorers.map(Scorer::model);
        let [was, is] = [old, new].map(|it| {
            format!("{} with {}", it.origin().format.name, counted(it.tree_count() as u64, "tree"))
        });
        if old.fingerprint() == new.fingerprint() {
            all.notes.push("the two files are the same".into());
        }
        if was != is {
            all.notes.push(format!("the old model is {was}, and the new one {is}"));
        }
        all
    }

    fn of_outputs(&mut self, scorers: [&Scorer; 2]) {
        let [old, new] = scorers.map(|it| it.model().output());
        if old.task != new.task {
            self.findings.push(format!(
                "the task was {} and is {}, so every query's score changes its meaning",
                old.task.name(),
                new.task.name()
            ));
        } else if old.labels != new.labels {
            let [was, is] = [old, new].map(|it| list(it.labels.iter().map(quote)));
            self.findings.push(format!(
                "the classes were {was} and are {is}; check each query that names a class, or takes \
                 its index or the last one's probability"
            ));
        }
        let [was, is] = scorers.map(|it| ThresholdInfo::of(it.predictor()));
        if !was.cuts_as(&is) && old.labels.len() == 2 && new.labels.len() == 2 {
            let none = || "none, so that the likelier class wins".into();
            let [was, is] = [was, is].map(|it| it.in_words().unwrap_or_else(none));
            self.notes.push(format!("the old model's threshold is {was}; the new one's is {is}"));
        }
        if !old.calibrated.is_empty() && new.calibrated.is_empty() {
            self.findings
                .push("the new model has no calibration, so output=calibrated fails".into());
        }
    }

    fn of_columns(&mut self, inputs: &[(String, Pair)]) {
        let absent = |side: usize| inputs.iter().filter(move |it| it.1[side].is_none());
        let by_position = match absent(0).count() == absent(1).count() {
            true => "gives values to the wrong features, unless they were only renamed",
            false => "fails",
        };
        if let Some(names) = some(absent(0).map(|it| &it.0)) {
            self.findings.push(format!(
                "the new model also needs {names}: a query that binds by name fails without such \
                 columns, and one that lists the old columns {by_position}"
            ));
        }
        if let Some(names) = some(absent(1).map(|it| &it.0)) {
            self.findings.push(format!(
                "the new model no longer takes {names}: a query that lists the old columns \
                 {by_position}"
            ));
        }
        let shared =
            || inputs.iter().filter_map(|(name, [old, new])| Some((name, (*old)?, (*new)?)));
        if !shared().is_sorted_by_key(|(_, _, new)| new) {
            let moved = some(shared().filter(|(_, old, new)| old != new).map(|it| it.0));
            self.findings.push(format!(
                "the order of the features changed, for {}: a query that binds by position gives \
                 them the wrong values; bind by name",
                moved.unwrap_or_default()
            ));
        }
    }

    fn of_input(&mut self, name: &str, scorers: [&Scorer; 2], inputs: [usize; 2]) {
        let is_unused = |side: usize| {
            let feature = scorers[side].model().schema().features.get(inputs[side]);
            feature.is_some_and(|it| matches!(it.kind, FeatureKind::Unused))
        };
        if is_unused(1) {
            return;
        }
        let sides = [0, 1].map(|side| (scorers[side].encoder(), inputs[side]));
        let [was, is] = sides.map(|(encoder, input)| match encoder.kind(input) {
            InputKind::Number => "numbers",
            InputKind::Code => "codes",
            InputKind::Time => "times",
            InputKind::Level | InputKind::Text => "names",
        });
        if was != is && !is_unused(0) {
            self.findings
                .push(format!("feature {name} took {was} and takes {is}; check its column"));
        }
        if sides.map(|(it, input)| it.policy(input, Flaw::Null) == Policy::Error) == [false, true] {
            self.findings.push(format!("feature {name} no longer takes NULL, so such a row fails"));
        }
        let [Some(old), Some(new)] = sides.map(|(encoder, input)| encoder.levels(input)) else {
            return;
        };
        let only_in = |own: &[String], other: &[String]| {
            let other: HashSet<_> = other.iter().collect();
            some(own.iter().filter(|level| !other.contains(level)))
        };
        self.findings.extend(only_in(old, new).map(|levels| {
            format!("feature {name} lost the levels {levels}, so a row that holds one is unseen")
        }));
        self.notes
            .extend(only_in(new, old).map(|it| format!("feature {name} gained the levels {it}")));
    }
}
