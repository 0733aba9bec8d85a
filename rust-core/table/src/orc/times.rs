//! ORC's timestamps: seconds since the start of 2015 in the writer's zone, and their fractions.

use std::io::{Error, Result};

use jiff::civil::date;
use jiff::tz::TimeZone;

use super::damaged;
use super::footer::{Kind, Node};
use super::runs::Runs;
use super::stripe::{Role, Stripe};
use crate::calendar::{self, NANOS_A_SECOND, SECONDS_A_DAY};

const START_OF_1900: i64 = -2_208_988_800;

pub struct Times {
    seconds: Runs,
    fractions: Runs,
    zone: TimeZone,
    /// The start of 2015, in seconds since 1970.
    base: i64,
    /// The zone's offset before 1900, if the writer took today's standard time for it.
    early_offset: Option<i64>,
    is_julian: bool,
}

/// The low three bits count the zeros that were dropped. Arrow writes the fraction of a time before
/// 1970 as a negative number.
fn nanos(fraction: i64) -> Result<i64> {
    let zeros = if fraction & 7 == 0 { 0 } else { (fraction & 7) as u32 + 1 };
    let nanos = (fraction >> 3).checked_mul(10_i64.pow(zeros));
    let nanos = nanos.filter(|it| (1 - NANOS_A_SECOND..NANOS_A_SECOND).contains(it));
    nanos.ok_or_else(|| damaged("a time's fraction is more than a second"))
}

/// Whether any of a stripe's timestamps with this `id` has digits below the microsecond.
pub fn has_nanos(stripe: &Stripe<'_>, id: usize) -> Result<bool> {
    let mut fractions = stripe.integers(id, Role::Secondary)?;
    while let Some(run) = fractions.next_run()? {
        if run.iter().any(|&fraction| nanos(fraction).is_ok_and(|it| it % 1000 != 0)) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Times {
    pub fn new(node: &Node, stripe: &Stripe<'_>) -> Result<Self> {
        let name = stripe.zone.as_deref().filter(|_| node.kind == Kind::Timestamp);
        let zone = name.map_or(Ok(TimeZone::UTC), calendar::zone).map_err(Error::other)?;
        let start = |year, month| {
            let instant = zone.to_timestamp(date(year, month, 1).into());
            instant.expect("these years are in range").as_second()
        };
        let [winter, summer] = [1, 7].map(|month| calendar::offset(&zone, start(2100, month)));
        Ok(Self {
            seconds: stripe.integers(node.id, Role::Data)?.signed(),
            fractions: stripe.integers(node.id, Role::Secondary)?,
            base: start(2015, 1),
            early_offset: stripe.footer.is_from_java.then_some(winter.min(summer)),
            is_julian: stripe.footer.is_julian,
            zone,
        })
    }

    /// The next clock readings, in nanoseconds since 1970.
    pub fn take(&mut self, count: usize) -> Result<Vec<i128>> {
        let stored = self.seconds.take(count)?.into_iter().zip(self.fractions.take(count)?);
        stored.map(|(seconds, fraction)| self.reading(seconds, nanos(fraction)?)).collect()
    }

    fn reading(&self, seconds: i64, nanos: i64) -> Result<i128> {
        if seconds.unsigned_abs() >> 56 > 0 {
            return Err(damaged("a time is out of range"));
        }
        let mut seconds = seconds + self.base;
        // Writers divide milliseconds by 1,000, which rounds a time before 1970 up.
        seconds -= i64::from(seconds < 0 && nanos > 999_999);
        let early = self.early_offset.filter(|_| seconds < START_OF_1900);
        let whole = seconds - i64::from(nanos < 0);
        seconds += early.unwrap_or_else(|| calendar::offset(&self.zone, whole));
        if self.is_julian {
            let day = seconds.div_euclid(SECONDS_A_DAY);
            seconds += (calendar::from_julian(day) - day) * SECONDS_A_DAY;
        }
        Ok(i128::from(seconds) * i128::from(NANOS_A_SECOND) + i128::from(nanos))
    }
}
