//! An `Interval`, as the first and the last number in it.

use scoredata_model::Val;
use scoredata_model::error::Result;
use scoredata_model::kernels::Unary;
use scoredata_model::kernels::pmml::SAME;

use super::context::Context;
use super::value::DataType;
use super::xml::Element;

/// The ends, for a field of a type. A margin is rounded as the field's values are.
pub fn ends(interval: Element<'_>, of: DataType) -> Result<[f64; 2]> {
    let (has_left, has_right) = match interval.need("closure")? {
        "openOpen" => (false, false),
        "openClosed" => (false, true),
        "closedOpen" => (true, false),
        "closedClosed" => (true, true),
        _ => return Err(interval.refused_for("closure")),
    };
    let margin = |name| {
        let number = |text| of.number(text).ok_or_else(|| interval.damaged(name));
        interval.get(name).map(number).transpose()
    };
    let low = margin("leftMargin")?.map(|it| if has_left { it } else { it.next_up() });
    let high = margin("rightMargin")?.map(|it| if has_right { it } else { it.next_down() });
    Ok([low.unwrap_or(f64::NEG_INFINITY), high.unwrap_or(f64::INFINITY)])
}

impl Context<'_> {
    /// Whether a number lies between two ends or on one; unknown if it is missing.
    pub fn is_within(&mut self, number: Val, [low, high]: [f64; 2]) -> Result<Val> {
        if low > high {
            return self.g.apply(number, Unary::take(Vec::new(), 0.0, scoredata_model::NULL));
        }
        let nearest = self.g.apply(number, Unary::clamp(low, high))?;
        self.g.binary(&SAME, number, nearest)
    }
}
