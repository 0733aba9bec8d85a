//! Counts rows into a comparison.

use std::sync::Arc;

use super::files::{Differences, Pair, pair_classes, pair_inputs};
use super::side::{Answer, Side};
use super::state::{Comparison, Facts, MOST_MOVERS, Mover, Reason, keep_first};
use crate::error::{Error, Result, shorten};
use crate::input::{Batch, Value};
use crate::reasons::BIAS;
use crate::scorer::Scorer;

/// Explaining a row costs far more than scoring it. So all of this many rows are explained, every
/// second of the next so many, every third of those after, and so on.
const EXPLAINED_ROWS: u64 = 10_000;
const USUAL_REASONS: usize = 3;

/// Counts rows on one thread. One comparer can serve any number of [`Comparison`]s.
#[derive(Debug)]
pub struct Comparer {
    sides: [Side; 2],
    inputs: Vec<(String, Pair)>,
    /// For each class of the old model, its position in the new.
    classes: Vec<Option<usize>>,
    /// Whether the score is the probability of the class that the old model predicts.
    follows_class: bool,
    reasons: usize,
    empty: Comparison,
}

impl Comparer {
    /// Compares the files. It fails for a model with several outputs, of which none was chosen.
    pub fn new(old: &Arc<Scorer>, new: &Arc<Scorer>) -> Result<Self> {
        let (sides, scorers) = ([Side::new(old)?, Side::new(new)?], [&**old, &**new]);
        let inputs = pair_inputs(scorers);
        let Differences { mut findings, mut notes } = Differences::of(scorers, &inputs);
        let follows_class = sides.iter().all(Side::scores_an_index);
        if follows_class {
            let score = "a row's score is the probability of the class that the old model predicts";
            notes.push(score.into());
        }
        let reasons = scorers.iter().filter_map(|it| it.options().top).min();
        let obstacle = match sides.each_ref().map(|it| (it.explainer.as_ref().err(), it.unit())) {
            [(None, _), (Some(cause), _)] => {
                // A model that lacks only its baseline still has them.
                let finding = "the new model has no contributions, so scoredata_explain fails";
                findings.extend(matches!(cause, Error::Unsupported(_)).then(|| finding.into()));
                Some(format!("new model: {cause}"))
            }
            [(Some(cause), _), _] => Some(format!("old model: {cause}")),
            [(_, was), (_, is)] if was != is => {
                Some(format!("they were in {was}, and are in {is}"))
            }
            _ => None,
        };
        let is_explained = obstacle.is_none() && reasons != Some(0);
        notes.extend(obstacle.map(|it| format!("contributions are not compared ({it})")));
        let names = inputs.iter().map(|it| it.0.clone()).chain([BIAS.into()]);
        let facts = Facts {
            models: scorers.map(|it| it.model().fingerprint().to_owned()),
            labels: scorers.map(|it| it.model().output().labels.clone()),
            findings,
            notes,
            names: names.filter(|_| is_explained).collect(),
        };
        let contributions = vec![[0.0; 2]; facts.names.len()];
        Ok(Self {
            empty: Comparison { facts, contributions, ..Comparison::default() },
            classes: pair_classes(scorers),
            reasons: reasons.unwrap_or(USUAL_REASONS),
            sides,
            inputs,
            follows_class,
        })
    }

    /// The comparison of the files alone.
    pub fn start(&self) -> Comparison {
        self.empty.clone()
    }

    /// Counts a batch of the old model's inputs, the new one's and any others. No value makes this
    /// fail. `elsewhere` is the number of earlier rows that were counted into other comparisons.
    pub fn add_batch(&mut self, all: &mut Comparison, batch: &Batch<'_>, elsewhere: u64) {
        let (first, mut values, mut sizes) = (elsewhere + all.rows, Vec::new(), Vec::new());
        all.rows += batch.rows as u64;
        for (row, position) in (0..batch.rows).zip(first..) {
            values.clear();
            values.extend(batch.row(row));
            match self.answers(&values) {
                [Ok(Some(old)), Ok(Some(new))] => {
                    self.count(all, [old, new], position);
                    sizes.push(((new.score - old.score).abs(), row));
                }
                [Ok(Some(_)), new] => {
                    all.only[0] += 1;
                    keep_first(&mut all.complaint, new.err().map(|it| it.to_string()));
                }
                [_, Ok(Some(_))] => all.only[1] += 1,
                [old, new] => {
                    let error = old.and(new).err();
                    keep_first(&mut all.shared_complaint, error.map(|it| it.to_string()));
                }
            }
        }
        sizes.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (size, row) in sizes {
            // Of rows that move alike, the first ones are listed.
            if size <= all.movers.get(MOST_MOVERS - 1).map_or(0.0, |it| it.change.abs()) {
                break;
            }
            self.list(all, &batch.row(row).collect::<Vec<_>>(), first + row as u64 + 1);
        }
    }

    fn answers(&mut self, values: &[Value<'_>]) -> [Result<Option<Answer>>; 2] {
        let ([old, new], follows) = (&mut self.sides, self.follows_class);
        let (old_values, new_values) = values.split_at(old.scorer.encoder().input_count());
        let new_values = &new_values[..new.scorer.input_count()];
        let first = old.answer(old_values, follows.then_some(Some));
        let class = first.iter().flatten().next().and_then(|it| *self.classes.get(it.class)?);
        [first, new.answer(new_values, follows.then_some(|_| class))]
    }

    fn count(&mut self, all: &mut Comparison, [old, new]: [Answer; 2], position: u64) {
        let change = new.score - old.score;
        all.compared_rows += 1;
        all.scores[0].add(old.score);
        all.scores[1].add(new.score);
        all.sizes.add(change.abs());
        all.change.add(change);
        all.changes.add(change);
        if all.facts.has_labels() && self.classes[old.class] != Some(new.class) {
            *all.flips.entry([old.class, new.class]).or_default() += 1;
        }
        let stride = position / EXPLAINED_ROWS + 1;
        if position.is_multiple_of(stride)
            && let Some(changes) = self.contribution_changes(old)
        {
            all.explained += stride as f64;
            for ([sum, sizes], change) in all.contributions.iter_mut().zip(changes) {
                *sum += stride as f64 * change;
                *sizes += stride as f64 * change.abs();
            }
        }
    }

    /// The change for each of the facts' names, in the row that was answered last.
    fn contribution_changes(&mut self, answer: Answer) -> Option<Vec<f64>> {
        self.empty.facts.names.first()?;
        let classes = match self.follows_class {
            true => [Some(answer.class), Some(self.classes[answer.class]?)],
            false => [None; 2],
        };
        let [old, new] = &mut self.sides;
        let sides = [old.explain(classes[0])?, new.explain(classes[1])?];
        // An offset has no contribution.
        let part =
            |pair: &Pair, side: usize| pair[side].and_then(|it| sides[side].0.get(it).copied());
        let change = |pair| part(pair, 1).unwrap_or(0.0) - part(pair, 0).unwrap_or(0.0);
        Some(self.inputs.iter().map(|it| change(&it.1)).chain([sides[1].1 - sides[0].1]).collect())
    }

    /// Puts a row among the movers.
    fn list(&mut self, all: &mut Comparison, values: &[Value<'_>], row: u64) {
        let width = self.sides[0].scorer.encoder().input_count();
        let feature = |(name, [old, new]): &(String, Pair)| {
            let value = old.or(new.map(|it| width + it)).map(|it| values[it]);
            let present = |it: &Value<'_>| !matches!(it, Value::Null | Value::Field([]));
            (name.clone(), value.filter(present).map(|it| shorten(&*it.to_text())))
        };
        let features = self.inputs.iter().map(feature).collect();
        if all.movers.iter().any(|it| it.features == features) {
            return;
        }
        let [Ok(Some(old)), Ok(Some(new))] = self.answers(values) else { return };
        let changes = self.contribution_changes(old).unwrap_or_default();
        let mut changes: Vec<_> = all.facts.names.iter().zip(changes).collect();
        changes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let largest = changes.into_iter().take(self.reasons).filter(|it| it.1 != 0.0);
        let reasons =
            largest.map(|(name, change)| Reason { feature: name.clone(), change }).collect();
        let (old_score, new_score, change) = (old.score, new.score, new.score - old.score);
        all.add_movers(vec![Mover { row, old_score, new_score, change, features, reasons }]);
    }
}
