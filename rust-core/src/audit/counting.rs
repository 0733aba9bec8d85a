//! Counts the values of one row, once they are converted.

use std::borrow::Cow;

use super::contents::mix;
use super::profile::Profile;
use super::state::{Audit, Trial};
use crate::input::{Encoder, Flaw, InputKind, Value};

/// One row, in the model's order.
pub(super) struct Cells<'a, 'v> {
    pub values: &'a [Value<'v>],
    /// With every flawed value missing.
    pub lanes: &'a [f64],
    pub flaws: &'a [Option<Flaw>],
}

impl Cells<'_, '_> {
    /// Counts the sums, the levels, the order of the numbers, and the row as a whole.
    pub fn count_contents(&self, audit: &mut Audit, encoder: &Encoder, counted: &[Vec<u32>]) {
        let mut hash = 0;
        for (input, tally) in audit.inputs.iter_mut().enumerate() {
            let (value, lane, kind) = (self.values[input], self.lanes[input], tally.profile.kind);
            hash = mix(hash, if lane.is_nan() { 1 } else { (lane + 0.0).to_bits() });
            if self.flaws[input].is_some() || seen(&counted[input], Ok(lane)).is_err() {
                continue;
            } else if kind == InputKind::Text {
                // The lane of a text does not tell it from others.
                hash = mix(hash, crc32fast::hash(value.to_text().as_bytes()).into());
            }
            if kind == InputKind::Number {
                tally.sum.add(lane);
                tally.has_fractions |= lane.fract() != 0.0;
                let is_numeric = |it: usize| it > input && encoder.kind(it) == InputKind::Number;
                for trial in tally.rivals.iter_mut().filter(|it| is_numeric(it.column)) {
                    trial.order[0] += u64::from(self.lanes[trial.column] < lane);
                    trial.order[1] += u64::from(self.lanes[trial.column] > lane);
                }
            } else if tally.levels.counts.is_some() {
                let level = match value {
                    _ if kind == InputKind::Code => Cow::Owned(lane.to_string().into_bytes()),
                    Value::Text(text) | Value::Field(text) if encoder.is_level(input, text) => {
                        text.into()
                    }
                    _ => encoder
                        .spelling(input, value)
                        .unwrap_or_else(|_| value.to_text().as_bytes().to_vec())
                        .into(),
                };
                tally.levels.add(&String::from_utf8_lossy(&level), 1);
            }
        }
        if self.flaws.iter().any(|&it| it != Some(Flaw::Null)) {
            audit.copies.add(hash);
        }
    }
}

/// Takes a hash that is not among the `counted` ones for unseen, although the model scores it.
#[inline]
pub(super) fn seen(counted: &[u32], converted: Result<f64, Flaw>) -> Result<f64, Flaw> {
    match converted {
        Ok(hash) if !counted.is_empty() && counted.binary_search(&(hash as u32)).is_err() => {
            Err(Flaw::Unseen)
        }
        other => other,
    }
}

#[inline]
pub(super) fn count_value(trial: &mut Trial, profile: &Profile, converted: Result<f64, Flaw>) {
    match converted {
        Err(Flaw::Null) => {}
        Err(_) => trial.rejected += 1,
        Ok(number) => {
            trial.accepted += 1;
            if profile.kind == InputKind::Number {
                trial.extremes.add(number);
            }
            if let (Some(&lowest), Some(&highest)) = (profile.cuts.first(), profile.cuts.last()) {
                trial.beyond += u64::from((number <= lowest) | (number > highest));
            }
        }
    }
}
