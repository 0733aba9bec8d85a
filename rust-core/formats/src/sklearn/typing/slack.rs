//! The last bits in which maths libraries differ, and how they grow from step to step.

use scoredata_model::NumberType;
use scoredata_model::kernels::{
    BOX_COX, BUCKET, FLOOR, NORMAL_QUANTILE, ROUND, Shape, Unary, YEO_JOHNSON, YeoJohnson,
};

/// A bound on how far a computed value may lie from the trainer's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slack {
    relative: f64,
    absolute: f64,
    /// Whether a value this near to a threshold has no branch that the trainer always gives it.
    pub(super) is_unsteady: bool,
}

impl Slack {
    /// The bound for this value.
    pub fn at(self, value: f64) -> f64 {
        self.relative * value.abs() + self.absolute
    }

    /// Whether it comes from float32 arithmetic.
    pub fn is_coarse(self) -> bool {
        self.relative > 1e-9
    }

    /// Whether it comes from float64 arithmetic alone.
    pub fn is_double(self) -> bool {
        self.relative > 0.0 && !self.is_coarse()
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

    /// The slack that comes from adding a constant, which is itself such a sum.
    pub fn of_constant(size: f64, number_type: NumberType) -> Self {
        Self { relative: 0.0, ..Self::of_sum(size, number_type) }
    }

    /// This slack, within which the trainer itself may take either branch.
    pub fn unsteady(self) -> Self {
        Self { is_unsteady: true, ..self }
    }

    /// This slack, and a further error of a fixed size.
    pub fn plus(self, error: f64) -> Self {
        Self { absolute: self.absolute + error, ..self }
    }

    /// The slack of what a function makes of a value, in this type.
    pub fn after(self, map: &Unary, number_type: NumberType) -> Self {
        let (Self { relative, absolute, .. }, inexact) = (self, self.inexact(number_type));
        let beside = |size: f64| Self { absolute: absolute + inexact.relative * size, ..inexact };
        let constant = map.constants.first().copied().unwrap_or(0.0);
        match map.shape() {
            Shape::Affine { scales: [scale, _], shift } => {
                Self { absolute: absolute * scale.abs() + relative * shift.abs(), ..self }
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
