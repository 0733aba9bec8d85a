//! Finds out whose float32 functions a pipeline was trained with.
//!
//! NumPy's `log1p` and its kin have other last bits with AVX-512 than without. Where thresholds are
//! training values, the right function gives each of them exactly, and another misses some.

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::HashMap;
use scoredata_model::error::Result;
use scoredata_model::kernels::{Unary, with_numpy_bits};
use scoredata_model::{Cuts, NumberType};

use super::Typing;
use super::decimals::far_simpler;
use super::evidence::{Compared, value_at};
use crate::sklearn::frame::Reader;

/// The thresholds that are tried, of all columns together.
const MOST_TRIED: usize = 4096;

/// What the thresholds say of the last bits that NumPy has with AVX-512.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LastBits {
    /// Nothing speaks against them. Thresholds still give way, in case training had others.
    #[default]
    Likely,
    /// Training had them, so no threshold needs to move.
    Proven,
    /// Correctly rounded results fit better.
    Unlikely,
}

impl Reader<'_> {
    /// The function that training applied to values of this type, and whether its bits are known.
    pub fn as_trained(&mut self, map: Unary, number_type: NumberType) -> (Unary, bool) {
        let Some(twin) = with_numpy_bits(&map).filter(|_| number_type == NumberType::SINGLE) else {
            return (map, false);
        };
        self.survey.single_functions.insert(twin.kernel.name);
        match self.typing.last_bits.get(twin.kernel.name).copied().unwrap_or_default() {
            LastBits::Unlikely => (map, false),
            known => (twin, known == LastBits::Proven),
        }
    }
}

/// The typing of a reading, but with correctly rounded float32 functions, if it has any.
pub fn correctly_rounded(reader: &Reader<'_>) -> Option<Typing> {
    let functions = &reader.survey.single_functions;
    let last_bits = functions.iter().map(|&it| (it, LastBits::Unlikely)).collect();
    (!functions.is_empty()).then(|| Typing { last_bits, ..reader.typing.clone() })
}

/// Judges each float32 function of a pipeline, whose columns' types are settled.
pub fn judge<'a>(
    typing: &Typing,
    read: impl Fn(&Typing) -> Result<Reader<'a>>,
) -> Result<HashMap<&'static str, LastBits>> {
    let likely = read(typing)?;
    let (own, mut verdicts) = (fits(&likely), HashMap::default());
    for &function in &likely.survey.single_functions {
        let last_bits = [(function, LastBits::Unlikely)].into_iter().collect();
        let other = fits(&read(&Typing { last_bits, ..typing.clone() })?);
        let pairs = || own.iter().zip(&other);
        let count = |order| pairs().filter(|(own, other)| u8::cmp(own, other) == order).count();
        let [wins, losses] = [Ordering::Greater, Ordering::Less].map(|it| count(it) as f64);
        // A sign test. Were neither right, both would win about as often.
        if wins - losses > 1.7 * (wins + losses).sqrt() {
            verdicts.insert(function, LastBits::Proven);
        } else if losses > wins {
            verdicts.insert(function, LastBits::Unlikely);
        }
    }
    Ok(verdicts)
}

/// For each threshold that may be a training value, 0 if no raw value gives it, 2 if a simple one
/// does, and otherwise 1.
fn fits(reader: &Reader<'_>) -> Vec<u8> {
    let (mut thresholds, mut fits) = (HashMap::default(), Vec::new());
    for column in reader.survey.uses.iter().filter(|it| it.slack.is_coarse()) {
        let training = &column.forest.training;
        let function = reader.graph.function_of(column.val, column.origin);
        let (Some(function), Cuts::BelowValues | Cuts::AboveValues) = (function, training.cuts)
        else {
            continue;
        };
        let curve = Compared::new(function, training.precision);
        let all = thresholds.entry(Arc::as_ptr(&column.forest));
        let all = all.or_insert_with(|| column.forest.thresholds());
        let fit = |&threshold: &f64| {
            let [low, high] = curve.sources(value_at(training, threshold), 0.0);
            u8::from(low <= high) + u8::from(far_simpler(low, high).is_some())
        };
        let own: Vec<_> = all[column.place].iter().take(MOST_TRIED - fits.len()).map(fit).collect();
        // Among many numbers, a few are simple by chance.
        let best = if 4 * own.iter().filter(|&&it| it == 2).count() > own.len() { 2 } else { 1 };
        fits.extend(own.into_iter().map(|it| it.min(best)));
    }
    fits
}
