//! An `Apply`: its treatment of missing and invalid values, and the functions of logic, texts and
//! dates.

use scoredata_model::error::Result;
use scoredata_model::kernels::pmml::{
    BELOW, EITHER, JOIN, LENGTH, MOST_JOINED_BYTES, SAME, SUBSTRING, TRIM,
};
use scoredata_model::kernels::{
    FLOOR, LOWER, MICROSECONDS_BETWEEN, PARSE_TIME, TO_F32, UPPER, Unary,
};
use scoredata_model::{Type, Val};

use super::context::Context;
use super::value::DataType::{self, Boolean, Float, Integer, Text, Time};
use super::value::Value;
use super::xml::Element;

const SECOND: f64 = 1e6;
const DAY: f64 = 86_400.0 * SECOND;

impl<'a> Context<'a> {
    /// The value of a call. `defined` is its result, if the function is the file's own.
    #[inline(never)]
    pub fn applied(
        &mut self,
        apply: Element<'a>,
        arguments: Vec<Value<'a>>,
        defined: Option<Value<'a>>,
    ) -> Result<Value<'a>> {
        let fill = apply.get("mapMissingTo");
        // The faults of the arguments that count, and whether one of those is missing.
        let (mut result, inherited, lacks) = match (apply.word("function", ""), &arguments[..]) {
            ("if", [condition, yes, rest @ ..]) if rest.len() < 2 && defined.is_none() => {
                let condition = self.cast(condition, Boolean)?;
                let (truth, nothing) = (self.plain(&condition)?, self.missing(yes.of)?);
                let chosen = self.pick(truth, yes, rest.first().unwrap_or(&nothing))?;
                let (is_unknown, mut is_empty) =
                    (self.is_missing(truth)?, self.is_missing(chosen.val)?);
                if rest.is_empty() {
                    is_empty = self.choose(truth, is_empty, 0.0)?;
                }
                // Evaluators give no answer for an unknown condition, or else one that differs.
                let doubt = fill.is_none().then_some(is_unknown);
                let own = chosen.fault.map(|fault| self.but(fault, is_unknown)).transpose()?;
                let inherited = self.any([condition.fault, doubt, own])?;
                (chosen.with_fault(None), inherited, self.any([Some(is_unknown), Some(is_empty)])?)
            }
            _ => {
                let inherited = self.any(arguments.iter().map(|it| it.fault))?;
                let gaps = arguments.iter().filter(|_| fill.is_some());
                let gaps = gaps.map(|it| self.is_missing(it.val).map(Some));
                let gaps = gaps.collect::<Result<Vec<_>>>()?;
                let sound: Vec<_> = arguments.into_iter().map(|it| it.with_fault(None)).collect();
                let result = defined.map_or_else(|| self.built_in(apply, &sound), Ok)?;
                (result, inherited, self.any(gaps)?)
            }
        };
        match (apply.word("invalidValueTreatment", "returnInvalid"), result.fault) {
            ("returnInvalid" | "asIs", _) | ("asMissing", None) => {}
            ("asMissing", Some(fault)) => {
                let nothing = self.missing(result.of)?;
                result = self.pick(fault, &nothing, &result)?.with_fault(None);
            }
            _ => return Err(apply.refused_for("invalidValueTreatment")),
        }
        result = self.or_else(result, apply.get("defaultValue"))?;
        if let (Some(fill), Some(lacks)) = (fill, lacks) {
            let fill = self.literal(result.of, fill)?;
            result = self.pick(lacks, &fill, &result)?;
        }
        let fault = self.any([inherited, result.fault])?;
        Ok(result.with_fault(fault))
    }

    /// The result of one of the standard's functions, with a fault where it is invalid.
    fn built_in(&mut self, apply: Element<'a>, arguments: &[Value<'a>]) -> Result<Value<'a>> {
        let name = apply.word("function", "");
        let (truth, is_negated) = match (name, arguments) {
            ("isMissing" | "isNotMissing", [x]) => (self.is_missing(x.val)?, name != "isMissing"),
            ("isIn" | "isNotIn", [x, all @ ..]) => (self.is_in(x, all)?, name != "isIn"),
            ("equal" | "notEqual", [a, b]) => (self.are_equal(a, b)?, name != "equal"),
            ("lessThan" | "greaterOrEqual", [a, b]) => {
                let [a, b] = self.comparable(apply, a, b)?;
                (self.g.binary(&BELOW, a, b)?, name != "lessThan")
            }
            ("greaterThan" | "lessOrEqual", [a, b]) => {
                let [a, b] = self.comparable(apply, a, b)?;
                (self.g.binary(&BELOW, b, a)?, name != "greaterThan")
            }
            ("not", [x]) if x.of == Boolean => (self.plain(x)?, true),
            ("and" | "or", [first, rest @ ..]) if arguments.iter().all(|it| it.of == Boolean) => {
                let mut all = self.plain(first)?;
                for next in rest {
                    let next = self.plain(next)?;
                    all = match name {
                        "and" => self.both(all, next)?,
                        _ => self.g.binary(&EITHER, all, next)?,
                    };
                }
                (all, false)
            }
            _ => return self.of_texts_and_dates(apply, arguments),
        };
        Ok(Value::new(if is_negated { self.not(truth)? } else { truth }, Boolean))
    }

    /// A missing value is in no list.
    fn is_in(&mut self, x: &Value<'a>, all: &[Value<'a>]) -> Result<Val> {
        let found = match all.iter().map(|it| it.literal).collect::<Option<Vec<_>>>() {
            Some(names) => Some(self.is_among(x, &names)?),
            None => {
                let each = all.iter().map(|it| self.are_equal(x, it).map(Some));
                let each = each.collect::<Result<Vec<_>>>()?;
                self.any(each)?
            }
        };
        let found = found.map_or_else(|| self.g.constant(0.0), Ok)?;
        self.surely(found)
    }

    fn are_equal(&mut self, a: &Value<'a>, b: &Value<'a>) -> Result<Val> {
        match (a.literal, b.literal) {
            (_, Some(name)) if a.of != Time => self.is_among(a, &[name]),
            (Some(name), _) if b.of != Time => self.is_among(b, &[name]),
            _ => {
                let of = if a.of == Float && b.of.is_number() { Float } else { a.of.max(b.of) };
                let (a, b) = (self.cast(a, of)?, self.cast(b, of)?);
                let (a, b) = (self.plain(&a)?, self.plain(&b)?);
                self.g.binary(&SAME, a, b)
            }
        }
    }

    /// Two values as numbers. The second is rounded to the first's type.
    fn comparable(&mut self, apply: Element<'a>, a: &Value<'a>, b: &Value<'a>) -> Result<[Val; 2]> {
        if a.of == Time {
            let b = self.cast(b, Time)?;
            let b = self.plain(&b)?;
            return Ok([self.g.call(&MICROSECONDS_BETWEEN, &[a.val, b])?, self.g.constant(0.0)?]);
        }
        let b = b
            .literal
            .filter(|_| b.of == Text)
            .map_or(Ok(b.clone()), |it| self.literal(a.of, it))?;
        if !a.of.is_number() || !b.of.is_number() {
            return Err(apply.refused_for("function").at("on texts"));
        }
        let second = self.plain(&b)?;
        Ok([self.plain(a)?, self.g.map(second, (a.of == Float).then(|| TO_F32.alone()))?])
    }

    fn of_texts_and_dates(&mut self, apply: Element<'a>, all: &[Value<'a>]) -> Result<Value<'a>> {
        let name = apply.word("function", "");
        let (kernel, of) = match (name, all) {
            ("uppercase", [_]) => (&UPPER, Text),
            ("lowercase", [_]) => (&LOWER, Text),
            ("trimBlanks", [_]) => (&TRIM, Text),
            ("stringLength", [_]) => (&LENGTH, Integer),
            ("substring", [text, first, count]) => {
                let (first, count) = (self.count(first)?, self.count(count)?);
                let operands = [self.in_type(text, Text)?, first, count];
                let part = self.g.call(&SUBSTRING, &operands)?;
                return Ok(Value::new(part, Text).with_fault(Some(self.lost(part, &operands)?)));
            }
            ("concat", [_, ..]) => {
                let mut whole = self.g.constant("")?;
                for part in all {
                    let part = self.in_type(part, Text)?;
                    let part = self.g.coalesce(part, "")?;
                    // A block of rows may hold this much text for each join.
                    self.g.spend(64 * MOST_JOINED_BYTES)?;
                    whole = self.g.call(&JOIN, &[whole, part])?;
                }
                return Ok(Value::new(whole, Text).with_fault(Some(self.is_missing(whole)?)));
            }
            (
                "dateDaysSinceYear" | "dateSecondsSinceYear" | "dateSecondsSinceMidnight",
                [_, ..],
            ) => {
                return self.of_date(apply, all);
            }
            _ => return self.of_numbers(apply, all),
        };
        let text = self.in_type(&all[0], Text)?;
        Ok(Value::new(self.g.call(kernel, &[text])?, of))
    }

    fn of_date(&mut self, apply: Element<'a>, all: &[Value<'a>]) -> Result<Value<'a>> {
        let (name, time) = (apply.word("function", ""), self.cast(&all[0], Time)?);
        let year = all.get(1).and_then(|it| it.literal?.trim_ascii().parse::<u16>().ok());
        let start = match (name, year.filter(|year| (1700..2200).contains(year))) {
            ("dateSecondsSinceMidnight", _) => self.g.typed_constant(0.0, Type::Timestamp)?,
            (_, Some(year)) => {
                let text = self.g.constant(&*format!("{year}-01-01T00:00:00"))?;
                self.g.call(&PARSE_TIME, &[text])?
            }
            _ => return Err(apply.refused_for("function").at("with this year")),
        };
        let since = self.g.call(&MICROSECONDS_BETWEEN, &[time.val, start])?;
        let unit = if name == "dateDaysSinceYear" { DAY } else { SECOND };
        let wrap = scoredata_model::kernels::WRAP.with([0.0, DAY / SECOND]);
        let wrap = (name == "dateSecondsSinceMidnight").then_some(wrap);
        let count =
            self.g.map(since, [Unary::over(unit), FLOOR.alone()].into_iter().chain(wrap))?;
        Ok(Value::new(count, Integer).with_fault(time.fault))
    }

    /// A position or a length in a text. SAS writes a parameter's name as a constant there.
    fn count(&mut self, value: &Value<'a>) -> Result<Val> {
        let value = match value.literal {
            Some(name) if value.of == Text && Integer.number(name).is_none() => self.field(name)?,
            _ => value.clone(),
        };
        let number = self.as_number(&value)?;
        number.fault.map_or(Ok(number.val), |fault| self.choose(fault, -1.0, number.val))
    }

    fn in_type(&mut self, value: &Value<'a>, of: DataType) -> Result<Val> {
        let value = self.cast(value, of)?;
        self.plain(&value)
    }
}
