//! The value with which Spark's `Imputer` replaces a missing one. It depends on the column's type.

/// A number that is cast to its column's type before it replaces a missing value.
#[derive(Clone, Copy, Debug)]
pub struct CastFill {
    /// The number, as a DOUBLE column gets it.
    pub value: f64,
    /// Another number that counts as missing, or NaN.
    pub marker: f64,
    /// The lowest and the highest number that the model scores as it does `value`.
    pub alike: [f64; 2],
    /// Whether the model shows that the column held fractions in training.
    pub held_fractions: bool,
}

impl CastFill {
    /// Why a DECIMAL column of this scale cannot be scored, with the remedy. For the other numeric
    /// types the model is read again, with the fill cast.
    pub fn objection(&self, scale: i8) -> Option<String> {
        let (digits, value) = (usize::try_from(scale).unwrap_or(0), self.value);
        let cast: f64 = format!("{value:.digits$}").parse().ok().filter(|_| digits < 16)?;
        (!(self.alike[0]..=self.alike[1]).contains(&cast)).then(|| {
            format!(
                "Spark's Imputer fills a gap with {cast} in such a column, and with {value} in a \
                 DOUBLE, and the file does not say which training had; cast the column to DOUBLE, and \
                 if it had this type in training too, coalesce it with the first number"
            )
        })
    }

    /// Whether a gap has two readings in text whose numbers are all whole.
    pub fn is_in_doubt(&self) -> bool {
        !self.held_fractions && !(self.alike[0]..=self.alike[1]).contains(&self.value.trunc())
    }
}
