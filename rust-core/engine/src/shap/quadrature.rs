//! Gauss-Legendre rules on the interval from 0 to 1.

use std::f64::consts::PI;

/// The most points that the kernel takes through a tree at once.
pub const MOST_LANES: usize = 8;

/// Points at which to evaluate a polynomial, and their weights.
#[derive(Debug)]
pub struct Quadrature {
    pub points: Vec<f64>,
    /// The usual weights, divided by `t * (1 - t)`, a factor that the kernel leaves in.
    pub weights: Vec<f64>,
}

impl Quadrature {
    /// How many points integrate the Shapley weights of `players` players exactly. The count fills
    /// whole vectors.
    pub fn size_for(players: usize) -> usize {
        match players.div_ceil(2).max(1) {
            few @ ..=MOST_LANES => few.next_multiple_of(2),
            many => many.next_multiple_of(MOST_LANES),
        }
    }

    /// The rule that is exact for polynomials of a degree below `2 * size`.
    pub fn new(size: usize) -> Self {
        let (points, weights) = (0..size)
            .map(|root| {
                // From this guess, Newton's method reaches full precision within five steps.
                let mut x = libm::cos(PI * (root as f64 + 0.75) / (size as f64 + 0.5));
                for _ in 0..6 {
                    let (value, slope) = legendre(size, x);
                    x -= value / slope;
                }
                let (point, slope) = ((1.0 - x) / 2.0, legendre(size, x).1);
                (point, 1.0 / ((1.0 - x * x) * slope * slope * point * (1.0 - point)))
            })
            .unzip();
        Self { points, weights }
    }
}

/// The value and the slope of a Legendre polynomial.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let (lower, value) = (2..=degree).fold((1.0, x), |(lower, value), next| {
        let next = next as f64;
        (value, ((2.0 * next - 1.0) * x * value - (next - 1.0) * lower) / next)
    });
    (value, degree as f64 * (x * value - lower) / (x * x - 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_power_that_a_path_needs_is_integrated_exactly() {
        for players in [1, 4, 5, 16, 17, 200, 2000] {
            let Quadrature { points, weights } = Quadrature::new(Quadrature::size_for(players));
            let terms = points.iter().zip(weights);
            let integral: f64 = terms.map(|(t, w)| w * t.powi(players as i32) * (1.0 - t)).sum();
            assert!((integral * players as f64 - 1.0).abs() < 1e-10, "{players}: {integral}");
        }
    }
}
