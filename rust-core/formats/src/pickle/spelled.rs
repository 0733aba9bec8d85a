//! Dates, decimals and intervals, as the plain values that a table's column holds for them.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};
use scoredata_model::error::Result;

use super::graph::{Graph, Id, Node};
use super::object::Object;
use super::values::{Scalar, interval};

/// A longer array of times or intervals is a column of data that no reader needs.
const MOST_SPELLED: usize = 10_000;
/// A float64 tells apart all decimals of so many digits.
const MOST_DIGITS: usize = 15;

impl Graph<'_> {
    /// The value that a call would make, if it is one of these kinds.
    pub(super) fn spell(&mut self, callee: Id, arguments: Id) -> Result<Option<Id>> {
        let kind = self.name(callee).map(|it| it.parts());
        if !matches!(kind, Some(("datetime" | "decimal" | "pandas", _))) {
            return Ok(None);
        }
        let given = self.items(arguments).iter().take(5);
        let given: Vec<_> = given.map(|&id| Object::root(self).child(id)).collect();
        let node = match (kind.unwrap_or_default(), &given[..]) {
            (("datetime", "date" | "datetime"), [packed]) => packed_time(*packed).map(time),
            (("pandas", "_unpickle_timestamp"), [ticks, _, zone, unit @ ..]) if zone.is_none() => {
                timestamp(*ticks, unit.first().copied()).map(time)
            }
            (("decimal", "Decimal"), [digits]) => digits.as_text().and_then(decimal),
            (("pandas", "Interval"), [low, high, closed]) => {
                let ends = low.as_scalar().zip(high.as_scalar());
                ends.zip(closed.as_text()).and_then(|(ends, closed)| between(ends, closed))
            }
            (("pandas", "_new_IntervalIndex"), [_, parts]) => {
                return intervals(*parts).map(|nodes| self.add_all(nodes)).transpose();
            }
            _ => None,
        };
        node.map(|node| self.add(node)).transpose()
    }

    /// The texts of an array of `datetime64`, each tick of which lasts so many nanoseconds.
    pub(super) fn spell_times(&mut self, data: Id, tick: i64) -> Result<Option<Id>> {
        let cells = self.bytes(data).unwrap_or_default().as_chunks().0;
        let spell = |&cell| match i64::from_le_bytes(cell) {
            i64::MIN => Some(Node::Float(f64::NAN)),
            ticks => after_epoch(ticks, tick).map(time),
        };
        let nodes = (cells.len() <= MOST_SPELLED).then(|| cells.iter().map(spell).collect());
        nodes.flatten().map(|nodes| self.add_all(nodes)).transpose()
    }

    fn add_all(&mut self, nodes: Vec<Node<'static>>) -> Result<Id> {
        self.copy(64 * nodes.len())?;
        let ids = nodes.into_iter().map(|node| self.add(node)).collect::<Result<_>>()?;
        self.add(Node::List(ids))
    }
}

/// The nanoseconds of one of NumPy's units of time.
pub(super) fn tick(unit: &[u8]) -> Option<i64> {
    Some(match unit {
        b"D" => 86_400_000_000_000,
        b"s" => 1_000_000_000,
        b"ms" => 1_000_000,
        b"us" => 1_000,
        b"ns" => 1,
        _ => return None,
    })
}

fn time(moment: DateTime) -> Node<'static> {
    Node::Text(match moment.time() == Time::midnight() {
        true => moment.date().to_string().into(),
        false => format!("{} {}", moment.date(), moment.time()).into(),
    })
}

fn after_epoch(ticks: i64, tick: i64) -> Option<DateTime> {
    let (nanos, second) = (i128::from(ticks) * i128::from(tick), 1_000_000_000);
    let since = SignedDuration::new((nanos / second).try_into().ok()?, (nanos % second) as i32);
    date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since).ok()
}

fn timestamp(ticks: Object<'_>, unit: Option<Object<'_>>) -> Option<DateTime> {
    // pandas numbers its units from 7 for seconds to 10 for nanoseconds.
    let unit = unit.map_or(Some(10), |it| it.integer().ok()).filter(|it| (7..=10).contains(it))?;
    after_epoch(ticks.integer().ok()?, 1000_i64.pow(10 - unit as u32))
}

fn packed_time(packed: Object<'_>) -> Option<DateTime> {
    let (&[high, low, month, day], clock) = packed.bytes().ok()?.split_first_chunk()?;
    let day = Date::new(i16::from_be_bytes([high, low]), (month & 0x7f) as i8, day as i8).ok()?;
    let clock = match *clock {
        [] => Time::midnight(),
        [hour, minute, second, a, b, c] => {
            let nanos = i32::from_be_bytes([0, a, b, c]).checked_mul(1000)?;
            Time::new(hour as i8, minute as i8, second as i8, nanos).ok()?
        }
        _ => return None,
    };
    Some(day.to_datetime(clock))
}

fn decimal(digits: &str) -> Option<Node<'static>> {
    let digits = Some(digits).filter(|it| it.len() < 100)?;
    let mantissa = digits.split('E').next()?.replace(['-', '.'], "");
    let fits = mantissa.trim_matches('0').len() <= MOST_DIGITS;
    digits.parse().map(Node::Int).ok().or(digits.parse().ok().filter(|_| fits).map(Node::Float))
}

fn between((low, high): (Scalar<'_>, Scalar<'_>), closed: &str) -> Option<Node<'static>> {
    match (low.number()?.is_nan(), high.number()?.is_nan()) {
        (false, false) => Some(Node::Text(interval(low, high, closed).into())),
        _ => Some(Node::Float(f64::NAN)),
    }
}

fn intervals(parts: Object<'_>) -> Option<Vec<Node<'static>>> {
    let ends = |name| {
        let ends = parts.optional(name)?;
        matches!(ends.shape(), Ok([..=MOST_SPELLED])).then(|| ends.scalars().ok())?
    };
    let closed = parts.optional("closed")?.as_text()?;
    ends("left")?.into_iter().zip(ends("right")?).map(|ends| between(ends, closed)).collect()
}
