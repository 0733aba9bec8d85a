//! Shares, and whether chance explains them.
//!
//! Evidence is a log-likelihood ratio. Chance exceeds `x` with a probability below `2 exp(-x)`.

/// Evidence that chance gives less than once in a million probes.
pub const SURE: f64 = 15.0;

/// How much better `share` explains a row than `expected` does, on average.
pub fn divergence(share: f64, expected: f64) -> f64 {
    let term =
        |share: f64, expected| if share > 0.0 { share * libm::log(share / expected) } else { 0.0 };
    term(share, expected) + term(1.0 - share, 1.0 - expected)
}

/// Whether `count` of `rows` is surely more than the share `usual`.
pub fn surely_above(count: u64, rows: u64, usual: f64) -> bool {
    let share = share(count, rows);
    share > usual && rows as f64 * divergence(share, usual) >= SURE * 0.8
}

pub fn share(count: u64, rows: u64) -> f64 {
    count as f64 / rows.max(1) as f64
}
