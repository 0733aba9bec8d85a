//! The counts of an audit, and their form in transit.

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::contents::{Copies, Levels};
use super::profile::Profile;
use super::ratios::Ratios;
use super::rules::Rule;
use crate::error::{Error, Result};
use crate::input::InputKind;
use crate::summary::{Extremes, Histogram, Mean, Moments, add_counts, seal, unseal};

/// Starts the bytes of an audit. The last byte is the layout's version.
const MAGIC: &[u8] = b"sdaudit\x04";
const MOST_EXAMPLES: usize = 5;
const MOST_EXAMPLE_CHARS: usize = 48;

/// The counts of some rows. It does not grow with their number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// Tells audits of different models or options apart.
    pub(super) key: u64,
    pub(super) model: String,
    pub(super) preparation: String,
    /// Whether the findings hold the notices too.
    pub(super) lists_notices: bool,
    /// That of the option `baseline`.
    pub(super) against: Option<Baseline>,
    pub(super) rows: u64,
    pub(super) scored_rows: u64,
    pub(super) null_rows: u64,
    pub(super) failing_rows: u64,
    pub(super) header_rows: u64,
    /// Rows in which every value is NULL.
    pub(super) blank_rows: u64,
    /// Failing rows whose values are each sound, and the first of their messages in sort order.
    pub(super) refused_rows: u64,
    pub(super) refusal: Option<String>,
    pub(super) scores: Moments,
    pub(super) score_values: Histogram,
    /// It leaves out header lines, and rows that are all NULL.
    pub(super) copies: Copies,
    pub(super) inputs: Vec<Tally>,
}

/// The counts of one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Tally {
    pub profile: Profile,
    pub rule: Rule,
    pub nulls: u64,
    pub unseen: u64,
    pub invalid: u64,
    /// Values that fail their row under the options.
    pub failing: u64,
    /// The first few flawed values in sort order, which is the same for any order of rows.
    pub examples: Vec<String>,
    /// For each probe, the rows that got there.
    pub reached: Vec<u64>,
    pub ratios: Vec<Ratios>,
    /// The values that its own trial accepted.
    pub values: Histogram,
    pub sum: Mean,
    pub has_fractions: bool,
    pub levels: Levels,
    /// The input's own column.
    pub own: Trial,
    /// Other columns, each tried in its place.
    pub rivals: Vec<Trial>,
}

/// The counts of one column, read as one input. They leave out header lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Trial {
    pub column: usize,
    pub accepted: u64,
    /// Values that are unseen or invalid.
    pub rejected: u64,
    /// Numbers on the same side of every threshold.
    pub beyond: u64,
    pub extremes: Extremes,
    /// For a later column of numbers, the rows in which it is below the input's own, and above.
    pub order: [u64; 2],
    /// For each probe, the rows that went left.
    pub left: Vec<u64>,
}

impl Audit {
    /// Adds the rows of another audit. It fails if that is of another model, or other options.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.check_alike(other)?;
        add_counts([
            (&mut self.rows, &other.rows),
            (&mut self.scored_rows, &other.scored_rows),
            (&mut self.null_rows, &other.null_rows),
            (&mut self.failing_rows, &other.failing_rows),
            (&mut self.header_rows, &other.header_rows),
            (&mut self.blank_rows, &other.blank_rows),
            (&mut self.refused_rows, &other.refused_rows),
        ]);
        self.refusal = self.refusal.take().into_iter().chain(other.refusal.clone()).min();
        self.score_values.merge(&other.score_values);
        self.scores.merge(&other.scores);
        self.copies.merge(&other.copies);
        self.inputs.iter_mut().zip(&other.inputs).for_each(|(tally, more)| tally.merge(more));
        Ok(())
    }

    /// The audit as bytes, for another process that runs the same release.
    pub fn to_bytes(&self) -> Vec<u8> {
        seal(MAGIC, self)
    }

    /// Reads what [`Audit::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        unseal(MAGIC, bytes, Self::is_consistent)
    }

    pub(super) fn check_alike(&self, other: &Self) -> Result<()> {
        if (self.key, self.inputs.len()) == (other.key, other.inputs.len()) {
            return Ok(());
        }
        Err(Error::Value("audits of different models or options cannot be combined".into()))
    }

    /// Whether every position that the audit holds points at something.
    fn is_consistent(&self) -> bool {
        let exists = |&input: &usize| input < self.inputs.len();
        let is_whole = |it: &Baseline| it.features.len() == self.inputs.len() && it.is_sound();
        self.against.iter().all(is_whole)
            && self.inputs.iter().all(|Tally { profile, reached, own, rivals, .. }| {
                let mut trials = rivals.iter().chain([own]);
                reached.len() == profile.probes.len()
                    && profile.probes.iter().flat_map(|probe| &probe.given).all(exists)
                    && trials
                        .all(|trial| exists(&trial.column) && trial.left.len() == reached.len())
            })
    }
}

impl Tally {
    pub fn new(input: usize, profile: Profile, rivals: impl Iterator<Item = usize>) -> Self {
        let zeros = vec![0; profile.probes.len()];
        let trial = |column| Trial { column, left: zeros.clone(), ..Trial::default() };
        let (own, rivals) = (trial(input), rivals.map(trial).collect());
        let examples = Vec::new();
        Self {
            ratios: vec![Ratios::default(); zeros.len()],
            values: Histogram::default(),
            sum: Mean::default(),
            has_fractions: false,
            levels: match profile.kind {
                InputKind::Level => Levels::new(true, false),
                InputKind::Text | InputKind::Code => Levels::new(profile.is_used, true),
                InputKind::Number | InputKind::Time => Levels::new(false, false),
            },
            rule: Rule::default(),
            profile,
            nulls: 0,
            unseen: 0,
            invalid: 0,
            failing: 0,
            examples,
            reached: zeros,
            own,
            rivals,
        }
    }

    pub fn add_example(&mut self, text: &str) {
        let end = text.char_indices().nth(MOST_EXAMPLE_CHARS).map_or(text.len(), |(end, _)| end);
        let place = self.examples.binary_search_by(|example| example.as_str().cmp(&text[..end]));
        if let Err(place @ ..MOST_EXAMPLES) = place {
            self.examples.insert(place, text[..end].to_owned());
            self.examples.truncate(MOST_EXAMPLES);
        }
    }

    fn merge(&mut self, other: &Self) {
        add_counts([
            (&mut self.nulls, &other.nulls),
            (&mut self.unseen, &other.unseen),
            (&mut self.invalid, &other.invalid),
            (&mut self.failing, &other.failing),
        ]);
        add_counts(self.reached.iter_mut().zip(&other.reached));
        other.examples.iter().for_each(|example| self.add_example(example));
        self.ratios.iter_mut().zip(&other.ratios).for_each(|(own, more)| own.merge(more));
        self.values.merge(&other.values);
        self.sum.merge(&other.sum);
        self.has_fractions |= other.has_fractions;
        self.levels.merge(&other.levels);
        self.own.merge(&other.own);
        self.rivals.iter_mut().zip(&other.rivals).for_each(|(trial, more)| trial.merge(more));
    }
}

impl Trial {
    fn merge(&mut self, other: &Self) {
        add_counts([
            (&mut self.accepted, &other.accepted),
            (&mut self.rejected, &other.rejected),
            (&mut self.beyond, &other.beyond),
        ]);
        add_counts(self.left.iter_mut().zip(&other.left));
        add_counts(self.order.iter_mut().zip(&other.order));
        self.extremes.merge(other.extremes);
    }
}
