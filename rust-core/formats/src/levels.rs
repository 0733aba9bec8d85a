//! Categories whose levels a reader learns from the encoders that it meets.

use foldhash::HashMap;
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;
use scoredata_model::limits;
use scoredata_model::{Builder, FeatureKind, Precision, Val};

/// What one encoder makes of a category. NaN stands for a value that it has no answer for.
pub(super) struct Codes<'a> {
    /// Of two equal names, the later one counts.
    pub listed: Vec<(&'a str, f64)>,
    /// The code of any other name, if the encoder's own rule is to take one.
    pub other: Option<f64>,
    pub missing: f64,
}

impl Codes<'_> {
    /// Gives the raw column in `val` these levels too, and returns the value of its code.
    pub fn add(self, val: Val, graph: &mut Builder) -> Result<Val> {
        let feature = graph.feature_mut(val).ok_or_else(|| Error::malformed("it has a gap"))?;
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
        graph.map(val, [Unary::take(values, beyond, self.missing)])
    }
}

/// The value of the codes of a value's numbers: those that are `listed`, any other, and a missing one.
pub(super) fn code_numbers(
    val: Val,
    mut listed: Vec<(f64, f64)>,
    [beyond, missing]: [f64; 2],
    graph: &mut Builder,
) -> Result<Val> {
    listed.retain(|pair| !pair.0.is_nan());
    listed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (values, codes) = listed.into_iter().unzip();
    let position = graph.apply(val, Unary::position(values, Precision::Double))?;
    graph.map(position, [Unary::take(codes, beyond, missing)])
}
