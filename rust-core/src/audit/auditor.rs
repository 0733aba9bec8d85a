//! Counts rows into an audit.

use std::collections::HashSet;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::baseline::preparation;
use super::contents::Copies;
use super::counting::{Cells, count_value, seen};
use super::probes::{Probes, count};
use super::profile::{Profile, counted_levels, survey};
use super::state::{Audit, Tally};
use super::views::Viewed;
use crate::engine::{Inputs, Scratch};
use crate::error::{Error, Result};
use crate::input::{Batch, Flaw, InputKind, Value, bind_by_position, fold_name};
use crate::model::TextList;
use crate::options::Policy;
use crate::scorer::Scorer;
use crate::scoring::Workspace;
use crate::summary::{Histogram, Moments};

/// The most pairs of a column and an input that are tried: all those of 50 inputs. In a wider
/// model, an input tries only the columns near its own.
const MOST_TRIALS: usize = 2500;

/// Counts rows on one thread. One auditor can serve any number of [`Audit`]s.
#[derive(Debug)]
pub struct Auditor {
    scorer: Arc<Scorer>,
    empty: Audit,
    /// What is wrong with the baseline or the rules.
    refusal: Option<String>,
    probes: Vec<Probes>,
    /// For each input that takes any text, the hashes that training saw, if the model tells.
    counted: Vec<Vec<u32>>,
    folded_names: HashSet<String>,
    /// What each input is encoded as when it is missing.
    missing: Vec<f64>,
    workspace: Workspace,
    /// The row at hand, with every flawed value missing.
    inputs: Vec<f64>,
    flaws: Vec<Option<Flaw>>,
    texts: TextList,
    /// The model's one forest, if it has just one, and the row's lane for each of its slots.
    probed: Option<Viewed>,
    slots: Vec<f64>,
    traced: Scratch,
    /// Each column of the row, read as a number.
    numbers: Vec<Result<f64, Flaw>>,
}

impl Auditor {
    /// Studies the model, which takes one pass over its splits.
    pub fn new(scorer: Arc<Scorer>) -> Self {
        let (model, row, mut workspace) = (scorer.model(), scorer.row(), scorer.workspace());
        // The forests of an ensemble have each seen other rows.
        let probed =
            Viewed::all(model.graph()).pop().filter(|_| model.graph().forests().len() == 1);
        let counted = counted_levels(model);
        let (profiles, sites): (Vec<_>, Vec<_>) =
            survey(scorer.predictor(), probed.as_ref(), scorer.encoder(), &counted)
                .into_iter()
                .unzip();
        let count = profiles.len();
        let span =
            if count * count <= MOST_TRIALS { count } else { (MOST_TRIALS / count / 2).max(1) };
        let tally = |(input, profile): (usize, Profile)| {
            let near = input.saturating_sub(span)..count.min(input + span + 1);
            Tally::new(input, profile, near.filter(|&column| column != input))
        };
        let mut empty = Audit {
            key: 0,
            model: model.fingerprint().to_owned(),
            preparation: preparation(scorer.options()),
            lists_notices: scorer.options().lists_notices,
            against: None,
            rows: 0,
            scored_rows: 0,
            null_rows: 0,
            failing_rows: 0,
            header_rows: 0,
            blank_rows: 0,
            refused_rows: 0,
            refusal: None,
            score_values: Histogram::default(),
            scores: Moments::around(scorer.scores_of(row.inputs(), &mut workspace)[0]),
            copies: Copies::NONE,
            inputs: profiles.into_iter().enumerate().map(tally).collect(),
        };
        let refusal = empty.read_files(&scorer).err().map(|it| it.to_string());
        let digest = Sha256::new().chain_update(empty.to_bytes());
        let digest = digest.chain_update(format!("{:?}", scorer.options())).finalize();
        empty.key = digest.iter().fold(0, |key, &byte| key << 8 | u64::from(byte));
        Self {
            empty,
            refusal,
            counted,
            probes: sites
                .into_iter()
                .map(|sites| probed.as_ref().map(|it| Probes::new(it, sites)).unwrap_or_default())
                .collect(),
            folded_names: model.schema().input_names().map(fold_name).collect(),
            missing: row.values().to_vec(),
            inputs: row.values().to_vec(),
            flaws: vec![None; count],
            texts: TextList::default(),
            probed,
            slots: Vec::new(),
            traced: Scratch::default(),
            numbers: Vec::new(),
            workspace,
            scorer,
        }
    }

    /// Fails if the file of the option `baseline` or `rules` is unfit, as counting rows then does.
    pub fn check_files(&self) -> Result<()> {
        self.refusal.clone().map_or(Ok(()), |it| Err(Error::Option(it)))
    }

    /// The audit of no rows. Its report uses the options `baseline` and `rules`.
    pub fn start(&self) -> Audit {
        self.empty.clone()
    }

    /// Counts the rows of a batch.
    pub fn add_batch(&mut self, audit: &mut Audit, batch: &Batch<'_>) -> Result<()> {
        self.check_files()?;
        let mut values = Vec::new();
        (0..batch.rows).try_for_each(|row| {
            values.clear();
            values.extend(batch.row(row));
            self.add(audit, &values)
        })
    }

    /// Counts one row, whose values are in the model's order. No value makes this fail: only a
    /// wrong number of them does, an unfit file, or the audit of another model.
    pub fn add(&mut self, audit: &mut Audit, values: &[Value<'_>]) -> Result<()> {
        self.check_files()?;
        audit.check_alike(&self.empty)?;
        if values.len() != self.inputs.len() {
            return bind_by_position(self.scorer.model().schema(), values.len()).map(drop);
        }
        audit.rows += 1;
        self.count_flaws(audit, values);
        self.count_score(audit, values);
        if self.is_header(values) {
            audit.header_rows += 1;
        } else {
            self.count_trials(audit, values);
            Cells { values, lanes: &self.inputs, flaws: &self.flaws }.count_contents(
                audit,
                self.scorer.encoder(),
                &self.counted,
            );
        }
        Ok(())
    }

    fn count_flaws(&mut self, audit: &mut Audit, values: &[Value<'_>]) {
        self.texts.clear();
        for (input, (tally, &value)) in audit.inputs.iter_mut().zip(values).enumerate() {
            let converted = self.scorer.encoder().convert(input, value);
            let lane = converted.unwrap_or(self.missing[input]);
            self.inputs[input] =
                self.scorer.encoder().keep_text(input, value, lane, &mut self.texts);
            self.flaws[input] = converted.err();
            match seen(&self.counted[input], converted) {
                Ok(_) => {}
                Err(Flaw::Null) => tally.nulls += 1,
                Err(flaw) => {
                    *if flaw == Flaw::Invalid { &mut tally.invalid } else { &mut tally.unseen } +=
                        1;
                    tally.add_example(&value.to_text());
                }
            }
        }
        audit.blank_rows += u64::from(self.flaws.iter().all(|&flaw| flaw == Some(Flaw::Null)));
    }

    fn count_score(&mut self, audit: &mut Audit, values: &[Value<'_>]) {
        let encoder = self.scorer.encoder();
        let mut fails = false;
        for ((tally, flaw), input) in audit.inputs.iter_mut().zip(&self.flaws).zip(0..) {
            if flaw.is_some_and(|flaw| encoder.policy(input, flaw) == Policy::Error) {
                tally.failing += 1;
                fails = true;
            }
        }
        if fails {
            audit.failing_rows += 1;
            return;
        }
        match self.scorer.run_row(values.iter().copied(), &mut self.workspace) {
            Ok(scored) if scored.flags()[0].is_null => audit.null_rows += 1,
            Ok(mut scored) => {
                let score = scored.scores(0)[0];
                audit.scored_rows += 1;
                audit.scores.add(score);
                audit.score_values.add(score);
            }
            Err(fault) => {
                audit.failing_rows += 1;
                audit.refused_rows += 1;
                audit.refusal =
                    audit.refusal.take().into_iter().chain([fault.error.to_string()]).min();
            }
        }
    }

    /// Whether most of the values that are not NULL are names of inputs. A table turns the names
    /// above its numeric columns into NULL.
    fn is_header(&self, values: &[Value<'_>]) -> bool {
        let present = self.flaws.iter().filter(|&&flaw| flaw != Some(Flaw::Null)).count();
        let cells = values.iter().zip(&self.flaws).zip(&self.empty.inputs);
        let strange = cells.filter_map(|((&value, flaw), tally)| {
            let is_text = matches!(value, Value::Text(_) | Value::Padded(_) | Value::Field(_));
            let takes_any = matches!(tally.profile.kind, InputKind::Code | InputKind::Text);
            (is_text && flaw.map_or(takes_any, |flaw| flaw != Flaw::Null)).then_some(value)
        });
        let is_name = |value: &Value<'_>| {
            self.folded_names.contains(&fold_name(value.to_text().trim_matches(['\u{feff}', '"'])))
        };
        2 * strange.clone().count() > present && 2 * strange.filter(is_name).count() > present
    }

    fn count_trials(&mut self, audit: &mut Audit, values: &[Value<'_>]) {
        let (model, encoder) = (self.scorer.model(), self.scorer.encoder());
        if self.probed.is_some() {
            let row = Inputs { rows: 1, lanes: &self.inputs, texts: &self.texts };
            self.scorer
                .predictor()
                .trace(row, &mut self.traced, |visit| visit.slots.clone_into(&mut self.slots));
        }
        let slots = &self.slots[..];
        // All numeric features read a value alike, so each column is parsed once.
        self.numbers.clear();
        let features = 0..model.schema().features.len();
        let is_numeric =
            |input| features.contains(&input) && encoder.kind(input) == InputKind::Number;
        if let Some(input) = features.clone().find(|&input| is_numeric(input)) {
            self.numbers.extend(values.iter().map(|&value| encoder.convert(input, value)));
        }
        for (input, (tally, probes)) in audit.inputs.iter_mut().zip(&self.probes).enumerate() {
            let reached = self.probed.as_ref().map_or(0, |it| probes.reached(&it.forest, slots));
            count(reached, &mut tally.reached);
            probes.count_ratios(
                reached,
                (self.inputs[input], slots),
                &tally.profile.probes,
                &mut tally.ratios,
            );
            for trial in tally.rivals.iter_mut().chain([&mut tally.own]) {
                let converted = match is_numeric(input) {
                    true => self.numbers[trial.column],
                    false => encoder.convert(input, values[trial.column]),
                };
                let known = seen(&self.counted[input], converted);
                count_value(trial, &tally.profile, known);
                if let Some(number) = known.ok().filter(|_| trial.column == input) {
                    tally.values.add(number);
                }
                count(
                    reached & probes.left(converted.unwrap_or(self.missing[input])),
                    &mut trial.left,
                );
            }
        }
    }
}
