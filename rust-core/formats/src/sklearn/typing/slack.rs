//! The last bits in which maths libraries differ, and the thresholds that depend on them.
//!
//! Where a threshold is a training value after a step such as `log`, every row with that value
//! lies exactly on it. Our `log` may be a bit off the trainer's, so the threshold gives way.

use foldhash::HashMap;

use super::decimals::simplest;
use super::evidence::Curve;
use scoredata_model::{Cuts, Map, Model, NumberType, Precision, Rule};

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

    /// The slack of what a function makes of a value, in this type.
    pub fn after(self, map: &Map, number_type: NumberType) -> Self {
        let (Self { relative, absolute }, inexact) = (self, self.inexact(number_type));
        let beside = |size: f64| Self { absolute: absolute + inexact.relative * size, ..inexact };
        match *map {
            Map::Add(term) => Self { relative, absolute: absolute + relative * term.abs() },
            Map::Multiply(by) => Self { relative, absolute: absolute * by.abs() },
            Map::Divide(by) => Self { relative, absolute: absolute / by.abs() },
            Map::Bucket(_) | Map::Floor | Map::Round => Self::default(),
            Map::YeoJohnson { power, by_pow: true, .. } => {
                beside(1.0 / power.abs().min((2.0 - power).abs()).max(1e-3))
            }
            // These are computed in float64, whatever the type.
            Map::NormalQuantile | Map::BoxCox(_) => {
                Self { absolute: absolute + 8.0 * f64::EPSILON, ..self.inexact(NumberType::DOUBLE) }
            }
            Map::Exp | Map::Expm1 | Map::Log | Map::Log1p | Map::Log2 | Map::Log10 => inexact,
            Map::Cbrt | Map::Tanh | Map::Sin | Map::Cos => inexact,
            Map::YeoJohnson { .. } => inexact.inexact(number_type),
            _ => self,
        }
    }
}

/// Moves a forest's thresholds that are training values, so that such a value takes the trainer's
/// branch. `column` gives a feature's slack and, if it has one, the function of a raw column that
/// it is.
pub fn snap<F: Fn(f64) -> f64>(model: &mut Model, column: impl Fn(usize) -> (Slack, Option<F>)) {
    let (cuts, precision) = (model.schema().cuts, model.schema().precision);
    let columns: Vec<_> = (0..model.schema().features.len()).map(column).collect();
    let curve =
        |(slack, function): (_, Option<F>)| (slack, function.map(|it| Curve::new(it, precision)));
    let columns: Vec<_> = columns.into_iter().map(curve).collect();
    if !matches!(cuts, Cuts::BelowValues | Cuts::AboveValues)
        || columns.iter().all(|it| it.0 == Slack::default())
    {
        return;
    }
    let moved = |feature: usize, threshold: f64| {
        let (slack, curve) = &columns[feature];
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
        match is_below {
            true => match Rule::below_f32(own.unwrap_or(value - usual).min(value) as f32) {
                Rule::AtMost(threshold) => threshold,
                Rule::Levels(_) => threshold,
            },
            false => own.unwrap_or(value + usual).max(value),
        }
    };
    let mut known = HashMap::default();
    model.move_thresholds(|feature, threshold| {
        *known.entry((feature, threshold.to_bits())).or_insert_with(|| moved(feature, threshold))
    });
}
