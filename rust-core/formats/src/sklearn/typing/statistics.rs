//! What the statistics in a fitted step show of the types of its columns.

use scoredata_model::{NumberType, binary_digits, decimal_digits, looks_single};

use super::decimals;
use crate::sklearn::frame::{Column, Reader};

/// A column as a StandardScaler leaves it.
pub(super) struct Standardized {
    /// Its mean in exact arithmetic.
    mean: f64,
    /// The size of the numbers that were rounded on the way, in deviations.
    size: f64,
    number_type: NumberType,
}

impl<'a> Reader<'a> {
    /// Notes values that a column had in training, such as its least and its largest.
    pub fn note_values(&mut self, column: &Column<'a>, values: &[f64]) {
        values.iter().for_each(|&value| self.note_whole(column, value));
        for &value in values.iter().filter(|it| it.is_finite() && it.fract() != 0.0) {
            let kind = match binary_digits(value) {
                25.. => NumberType::DOUBLE,
                ..=11 if decimal_digits(value) > 6 => NumberType::HALF,
                _ if looks_single(value) => NumberType::SINGLE,
                _ => continue,
            };
            self.note_hint(column, kind);
            self.note_scaled_in(column, kind.with(NumberType::SINGLE));
        }
    }

    /// Notes a column's quantiles. Most lie between two values, so only a float32 shows anything.
    pub fn note_quantiles(
        &mut self,
        column: &Column<'a>,
        mut quantiles: impl Iterator<Item = f64>,
    ) {
        if quantiles.any(looks_single) {
            self.note_hint(column, NumberType::SINGLE);
            self.note_scaled_in(column, NumberType::SINGLE);
        }
    }

    /// Notes a column's median. That may be a midpoint or a filled gap, so its length shows less.
    pub fn note_median(&mut self, column: &Column<'a>, median: f64) {
        let is_decimal = || {
            let simple = decimals::simplest_near(median, 4e-16 * median.abs());
            binary_digits(median) > 40 && simple.is_some_and(|it| it.digits <= 9)
        };
        if looks_single(median) {
            self.note_hint(column, NumberType::SINGLE);
        } else if is_decimal() {
            self.note_hint(column, NumberType::DOUBLE);
        }
    }

    /// Notes the sum of a column's training values. That of float32 values is exact in float64,
    /// and so ends early in binary; that of decimals ends early in decimal.
    pub fn note_sum(&mut self, column: &Column<'a>, sum: f64) {
        let near = [sum.next_down(), sum, sum.next_up()];
        let Some(exact) = near.into_iter().min_by_key(|&it| binary_digits(it)) else { return };
        let is_multiple = |of: f64| (exact / of).fract() == 0.0;
        if !sum.is_finite() {
        } else if is_multiple(1.0 / 16.0) {
            self.survey.round_sums.extend(column.is_pristine.then_some(column.origin));
        } else if binary_digits(exact) <= 42 {
            let is_half = is_multiple(2_f64.powi(-12));
            self.note_hint(column, if is_half { NumberType::HALF } else { NumberType::SINGLE });
        } else if decimals::simplest_near(sum, 1e-14 * sum.abs()).is_some_and(|it| it.digits <= 10)
        {
            self.note_hint(column, NumberType::DOUBLE);
        }
    }

    /// Notes a column that a StandardScaler has divided by `deviation`, after subtracting its `mean`
    /// if it `is_centered`.
    pub fn note_standardized(
        &mut self,
        column: &Column<'a>,
        [mean, deviation]: [f64; 2],
        is_centered: bool,
    ) {
        let (ratio, number_type) = (mean / deviation, column.number_type);
        let mean = if is_centered { 0.0 } else { ratio };
        if column.is_open && deviation != 1.0 {
            let made = Standardized { mean, size: 1.0 + ratio.abs(), number_type };
            self.survey.standardized.insert(column.val, made);
        }
    }

    /// Notes the mean that a step found. If a StandardScaler made the column, that differs from the
    /// exact one by the scaler's rounding errors, whose size shows its type.
    pub fn note_mean(&mut self, column: &Column<'a>, mean: f64) {
        let Some(made) = self.survey.standardized.get(&column.val) else { return };
        let error = (mean - made.mean).abs();
        if error > 0.0 && error < 1e-14 * made.size {
            self.note_scaled_in(column, NumberType::DOUBLE);
        } else if (1e-11 * made.size..1e-7 * made.size.min(10.0)).contains(&error) {
            self.note_scaled_in(column, NumberType::SINGLE);
        }
    }

    /// Notes the type in which training computed a column, if a StandardScaler made it.
    fn note_scaled_in(&mut self, column: &Column<'a>, trained: NumberType) {
        let survey = &mut self.survey;
        let Some(made) = survey.standardized.get(&column.val) else { return };
        if trained == NumberType::SINGLE && !survey.wide.contains(&column.origin) {
            survey.narrow.extend(survey.group_of.get(&column.origin));
        } else if (trained, made.number_type) == (NumberType::DOUBLE, NumberType::SINGLE) {
            survey.widened.insert(column.origin);
        }
    }

    /// Notes a value of a column, if it is a whole number that no float32 holds.
    fn note_whole(&mut self, column: &Column<'a>, value: f64) {
        let is_raw = column.is_pristine && !self.survey.transformed.contains(&column.origin);
        if column.is_open && is_raw && value.fract() == 0.0 && f64::from(value as f32) != value {
            self.survey.wide.insert(column.origin);
        }
    }

    fn note_hint(&mut self, column: &Column<'a>, kind: NumberType) {
        // A NumPy function makes float16 of small integers. Elsewhere it is a float32 by chance.
        let is_elementwise = self.survey.elementwise.contains(&column.origin);
        let kind = if is_elementwise { kind } else { kind.with(NumberType::SINGLE) };
        if column.is_open && column.is_pristine {
            let hint = self.survey.hints.entry(column.origin).or_insert(kind);
            *hint = hint.with(kind);
            if kind == NumberType::DOUBLE && !self.survey.transformed.contains(&column.origin) {
                self.survey.wide.insert(column.origin);
            }
        }
    }
}
