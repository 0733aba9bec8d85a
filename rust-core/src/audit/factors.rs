//! Finds the factor that turns a baseline's numbers into a batch's, as a new unit does.

use super::chance::share;
use super::distribution::Distribution;
use super::numbers::Numbers;

/// Factors between common units: of length, speed, weight, volume, pressure, time and prefixes.
const CONVERSIONS: [f64; 24] = [
    1.6, 1.609, 1.609_344, 1.61, 1.150_78, 1.852, 1.943_84, 2.204_62, 2.236_94, 2.54, 3.280_84,
    3.6, 3.785_41, 7.0, 10.0, 10.7639, 12.0, 24.0, 25.4, 33.8639, 60.0, 100.0, 1000.0, 3600.0,
];
/// A number this near to a whole one is that, after two conversions.
const ROUNDING: f64 = 0.01;
/// No season takes all values this many times the baseline's range beyond its end.
const FAR_SPANS: f64 = 2.0;
/// So many different values must fall on the baseline's grid, or fewer if there are no others.
const LEAST_MATCHES: usize = 6;
const FEWEST_MATCHES: usize = 3;
const NEARLY_ALL: f64 = 0.9;
/// By shape alone, a new unit multiplies at least by this, and this many values must show it.
const LEAST_FACTOR: f64 = 1.5;
const LEAST_VALUES: u64 = 100;
/// No season multiplies by this.
const LARGE_FACTOR: f64 = 8.0;
/// Deciles that grow alike differ by no more than this in the logarithms of their factors, past chance.
const FACTOR_SLACK: f64 = 0.1;

/// The conversion that puts values back on the baseline's grid, or on the whole numbers, which they
/// have left. No season does that, however far it moves them.
pub fn by_grid(now: &Distribution, before: &Distribution) -> Option<f64> {
    // Ten times a small value is on the grid too, so to divide by ten shows only in new fractions.
    let has_new_fractions = before.are_whole && !now.are_whole;
    let divisors = CONVERSIONS.into_iter().filter(|it| has_new_fractions || it.fract() != 0.0);
    let (are_whole, now) = (before.are_whole, Numbers::of(&now.values.magnitudes())?);
    let before = Numbers::of(&before.values.magnitudes())?;
    let is_grid = before.is_grid();
    let is_known = |it: f64| match is_grid {
        true => before.has([it; 2]),
        false => (it - it.round()).abs() <= ROUNDING,
    };
    if !(is_grid || are_whole) || !now.is_exact || now.share_where(|it| is_known(it[0])) > 0.5 {
        return None;
    }
    let ([lowest, highest], (usual, count)) = (before.range(), before.commonest());
    let fits = |&factor: &f64| {
        let values = now.bins.iter().map(|it| it.0[0] / factor);
        let inside = values.filter(|it| (lowest - ROUNDING..=highest + ROUNDING).contains(it));
        let matches = inside.clone().filter(|&it| is_known(it)).count();
        // One value is enough if it is the one that fills most rows.
        let is_usual = share(count, before.count) > 0.5
            && (now.commonest().0 / factor / usual - 1.0).abs() < 0.001;
        (matches >= now.bins.len().clamp(FEWEST_MATCHES, LEAST_MATCHES) || is_usual)
            && matches as f64 >= NEARLY_ALL * inside.count() as f64
    };
    let distance = |factor: &f64| libm::log(factor * before.median / now.median).abs();
    let factors = CONVERSIONS.into_iter().chain(divisors.map(f64::recip));
    factors.filter(fits).min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// The factor between the medians, if all values lie far beyond a range that is narrow for its size.
pub fn by_range(now: &Distribution, before: &Distribution) -> Option<f64> {
    let [now, before] = [Numbers::of(&now.values)?, Numbers::of(&before.values)?];
    let ([low, high], [first, last]) = (now.usual, before.usual);
    let factor = now.median / before.median;
    let is_far = (low - last).max(first - high) > FAR_SPANS * before.span();
    // A counter or a date drifts out of its range too, but by a small part of its size.
    let is_large = factor.is_finite() && libm::log(factor).abs() >= libm::log(LEAST_FACTOR);
    let is_telling = before.bins.len() >= LEAST_MATCHES && now.bins.len() >= LEAST_MATCHES;
    (is_far && is_large && is_telling).then_some(factor)
}

/// The factor by which all deciles have grown. A season moves them too, but changes their shape.
pub fn by_shape(now: &Distribution, before: &Distribution) -> Option<f64> {
    let sizes = [now, before].map(|it| it.values.magnitudes());
    let filled = |side: usize| share(sizes[side].count(), [now, before][side].values.count());
    if sizes.iter().any(|it| it.count() < LEAST_VALUES) || (filled(0) - filled(1)).abs() > 0.1 {
        return None;
    }
    let [now, before] = [Numbers::of(&sizes[0])?, Numbers::of(&sizes[1])?];
    // A new unit leaves the few values that a gauge reports, while a calm day stays among them.
    let is_familiar = before.is_exact && now.share_where(|it| before.has(it)) >= NEARLY_ALL;
    let log =
        |side: usize, tenth: u8| Some(libm::log(sizes[side].quantile(f64::from(tenth) / 10.0)?));
    let logs = (1..10).map(|tenth| Some(log(0, tenth)? - log(1, tenth)?));
    let mut logs: Vec<f64> = logs.collect::<Option<_>>()?;
    logs.sort_by(f64::total_cmp);
    let (middle, least) = (logs[4], libm::log(LEAST_FACTOR));
    let noise = (now.count.min(before.count) as f64).sqrt().recip();
    let alike = |slack: f64| logs.iter().filter(|it| (*it - middle).abs() <= slack).count();
    // Where values lie close together, to add to them looks like multiplying them.
    let is_spread = log(1, 8)? - log(1, 2)? >= least;
    let is_large = middle.abs() >= libm::log(LARGE_FACTOR) && alike(middle.abs() / 5.0) == 9;
    let is_same_shape = is_spread
        && now.is_as_varied(&before, 1.5)
        && alike(FACTOR_SLACK + noise) >= 7
        && alike(3.0 * (FACTOR_SLACK + noise)) == 9;
    (!is_familiar && (is_large || is_same_shape && middle.abs() >= least - noise))
        .then(|| libm::exp(middle))
}
