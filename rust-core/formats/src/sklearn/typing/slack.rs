//! The last bits in which maths libraries differ, and the thresholds that depend on them.
//!
//! Where a threshold is a training value after a step such as `log`, every row with that value
//! lies exactly on it. Our `log` may be a bit off the trainer's, so the threshold gives way.

use foldhash::HashMap;
use scoredata_model::kernels::{
    BOX_COX, BUCKET, FLOOR, NORMAL_QUANTILE, ROUND, Shape, Unary, YEO_JOHNSON, YeoJohnson,
};
use scoredata_model::{Curve, Cuts, Model, NumberType, Precision, Rule, Training};

use super::decimals::simplest;
use super::evidence::Compared;

/// A bound on how far a computed value may lie from the trainer's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slack {
    relative: f64,
    absolute: f64,
}

impl Slack {
    /// The bound for this value.
    pub fn at(self, value: f64) -> f64 {
        self.relative * value.abs() + self.absolute
    }

    /// The slack of a result that is off by a few of its last bits, as well as by this.
    pub fn inexact(self, number_type: NumberType) -> Self {
        // NumPy's float32 functions are off by up to three. Its float16 ones round that away.
        let error = match number_type {
            NumberType::HALF => 0.0,
            NumberType::SINGLE => 3.0 * f64::from(f32::EPSILON),
            _ => 8.0 * f64::EPSILON,
        };
        Self { relative: self.relative + error, ..self }
    }

    /// The slack of a sum whose terms are usually of this size together.
    pub fn of_sum(size: f64, number_type: NumberType) -> Self {
        let inexact = Self::default().inexact(number_type);
        Self { absolute: inexact.relative * size, ..inexact }
    }

    /// The slack of a weighted sum, from each term's weight, usual size and own slack.
    pub fn of_terms(
        terms: impl Iterator<Item = (f64, f64, Self)>,
        number_type: NumberType,
    ) -> Self {
        let (size, carried) = terms.fold((0.0, 0.0), |(total, carried), (by, size, slack)| {
            (total + by.abs() * size, carried + by.abs() * slack.at(size))
        });
        let own = Self::of_sum(size, number_type);
        Self { absolute: own.absolute + carried, ..own }
    }

    /// The slack of what a function makes of a value, in this type.
    pub fn after(self, map: &Unary, number_type: NumberType) -> Self {
        let (Self { relative, absolute }, inexact) = (self, self.inexact(number_type));
        let beside = |size: f64| Self { absolute: absolute + inexact.relative * size, ..inexact };
        let constant = map.constants.first().copied().unwrap_or(0.0);
        match map.shape() {
            Shape::Affine { scales: [scale, _], shift } => {
                Self { relative, absolute: absolute * scale.abs() + relative * shift.abs() }
            }
            _ if map.is(&BUCKET) || map.is(&FLOOR) || map.is(&ROUND) => Self::default(),
            _ if map.params.get::<YeoJohnson>().is_some_and(|it| it.by_pow) => {
                beside(1.0 / constant.abs().min((2.0 - constant).abs()).max(1e-3))
            }
            _ if map.is(&YEO_JOHNSON) => inexact.inexact(number_type),
            // These are computed in float64, whatever the type.
            _ if map.is(&NORMAL_QUANTILE) || map.is(&BOX_COX) => {
                Self { absolute: absolute + 8.0 * f64::EPSILON, ..self.inexact(NumberType::DOUBLE) }
            }
            _ if map.kernel.is_inexact => inexact,
            _ => self,
        }
    }
}

/// Moves a forest's thresholds that are training values, so that such a value takes the trainer's
/// branch. `column` gives a feature's slack and, if it has one, the function of a raw column that
/// it is.
pub fn snap(model: &mut Model, column: impl Fn(usize) -> (Slack, Option<Curve>)) {
    let columns: Vec<_> = (0..model.schema().features.len()).map(column).collect();
    if columns.iter().all(|it| it.0 == Slack::default()) {
        return;
    }
    let moved = |&Training { cuts, precision, .. }: &Training, feature: usize, threshold: f64| {
        let (slack, function) = &columns[feature];
        let curve = function.clone().map(|function| Compared::new(function, precision));
        let is_below = cuts == Cuts::BelowValues;
        let value = precision.round(if is_below { threshold.next_up() } else { threshold });
        let distance = slack.at(value);
        if !value.is_finite() || precision == Precision::Single && distance <= 1e-9 * value.abs() {
            return threshold;
        }
        // A raw value far simpler than chance would put there is the one that training had. For
        // any other, the usual error is allowed for: the largest would catch more neighbours.
        let own = curve.as_ref().and_then(|curve| {
            let [low, high] = curve.sources(value, distance);
            let simple = simplest(low, high)?;
            (10_f64.powi(-simple.places) > 30.0 * (high - low)).then(|| curve.of(simple.value))
        });
        let usual = if distance > 1e-9 * value.abs() { distance / 3.0 } else { distance };
        // However small the error is, it may carry a value across a rounding to float32.
        let lowest = (value - usual).min((value as f32).next_down().into());
        match is_below {
            true => match Rule::below_f32(own.unwrap_or(lowest).min(value) as f32) {
                Rule::AtMost(threshold) => threshold,
                Rule::Levels(_) => threshold,
            },
            false => own.unwrap_or(value + usual).max(value),
        }
    };
    let mut known = HashMap::default();
    model.move_thresholds(|training, feature, threshold| match training.cuts {
        Cuts::BelowValues | Cuts::AboveValues => {
            let key = (std::ptr::from_ref(training), feature, threshold.to_bits());
            *known.entry(key).or_insert_with(|| moved(training, feature, threshold))
        }
        _ => threshold,
    });
}
