//! Categories whose levels a reader learns from the encoders that it meets.

use foldhash::HashMap;

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use scoredata_model::{Assembly, Derived, FeatureKind, Map, Precision};

/// What one encoder makes of a category. NaN stands for a value that it has no answer for.
pub(super) struct Codes<'a> {
    /// Of two equal names, the later one counts.
    pub listed: Vec<(&'a str, f64)>,
    /// The code of any other name, if the encoder's own rule is to take one.
    pub other: Option<f64>,
    pub missing: f64,
}

impl Codes<'_> {
    /// Gives the raw column in `slot` these levels too, and returns the slot of its code.
    pub fn add(self, slot: usize, assembly: &mut Assembly) -> Result<usize> {
        let feature = assembly.feature_mut(slot).ok_or_else(|| Error::malformed("it has a gap"))?;
        let mut levels = match std::mem::replace(&mut feature.kind, FeatureKind::Unused) {
            FeatureKind::Levels(levels) => levels,
            _ => {
                feature.takes_unseen = true;
                Vec::new()
            }
        };
        feature.takes_unseen &= self.other.is_some();
        feature.unseen_apart = feature.takes_unseen;

        let beyond = self.other.unwrap_or(f64::NAN);
        let mut codes: HashMap<&str, f64> = self.listed.iter().copied().collect();
        let known = levels.iter().map(|level| codes.remove(level.as_str()).unwrap_or(beyond));
        let mut values: Vec<f64> = known.collect();
        for (name, code) in self.listed.iter().filter_map(|it| codes.remove_entry(it.0)) {
            levels.push(name.to_owned());
            values.push(code);
        }
        limits::LEVEL_NAMES.check(levels.len())?;
        feature.kind = FeatureKind::Levels(levels);
        assembly.map(slot, [Map::Table { values, beyond, missing: self.missing }])
    }
}

/// The slot of the codes of a slot's numbers: those that are `listed`, any other, and a missing one.
pub(super) fn code_numbers(
    slot: usize,
    mut listed: Vec<(f64, f64)>,
    [beyond, missing]: [f64; 2],
    assembly: &mut Assembly,
) -> Result<usize> {
    listed.retain(|pair| !pair.0.is_nan());
    listed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (values, codes) = listed.into_iter().unzip();
    let precision = Precision::Double;
    let position = assembly.prepare(Derived::ValuePosition { feature: slot, values, precision })?;
    assembly.map(position, [Map::Table { values: codes, beyond, missing }])
}
