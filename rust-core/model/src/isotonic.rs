//! The curve of H2O's isotonic calibration.

/// The height at `x` of straight lines through `points`, which are sorted and not empty. The curve
/// is level beyond its ends.
pub fn interpolate(points: &[(f64, f64)], x: f64) -> f64 {
    // The curve can jump at a probability that calibration met. Java's `exp` may differ from ours
    // in the last bit, which must not decide the side.
    let is_at = |point: &(f64, f64)| (point.0 - x).abs() <= 2.0 * f64::EPSILON * x;
    let (below, above) = points.split_at(points.partition_point(|point| point.0 < x));
    match (below.last(), above.first()) {
        _ if x.is_nan() => x,
        (_, Some(point)) if is_at(point) => height_at_point(points, point.0),
        (Some(low), Some(high)) if !is_at(low) => {
            low.1 + (high.1 - low.1) / (high.0 - low.0) * (x - low.0)
        }
        (low, high) => low.or(high).map_or(f64::NAN, |point| height_at_point(points, point.0)),
    }
}

/// Of several points at `x`, H2O takes the one that a bisection meets first.
fn height_at_point(mut points: &[(f64, f64)], x: f64) -> f64 {
    while !points.is_empty() {
        let middle = (points.len() - 1) / 2;
        match points[middle] {
            (at, height) if at == x => return height,
            (at, _) if at < x => points = &points[middle + 1..],
            _ => points = &points[..middle],
        }
    }
    f64::NAN
}
