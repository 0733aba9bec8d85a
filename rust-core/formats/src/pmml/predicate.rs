//! Predicates, which are true, false, or unknown for a missing value.

use scoredata_model::error::Result;
use scoredata_model::kernels::pmml::{BELOW, BOTH, EITHER};
use scoredata_model::kernels::{ABS, COALESCE, SUBTRACT, Unary};
use scoredata_model::{NULL, Val};

use super::context::Context;
use super::convert::no_number;
use super::value::{DataType, Levels, Value};
use super::xml::{Element, refuse};

/// What a predicate of one field asks of the values that are present.
pub enum Test {
    Any,
    /// NaN is above none.
    AtMost(f64),
    /// Codes, in any order.
    Among(Vec<u32>),
}

/// A predicate of one field.
pub struct Simple {
    /// A number, or a code if `codes` gives how many there are.
    pub column: Val,
    pub codes: Option<usize>,
    pub test: Test,
    /// Whether the predicate holds for just the values that fail the test.
    pub is_negated: bool,
    /// Its truth for a missing value, unless that is unknown.
    pub if_missing: Option<bool>,
}

pub enum Condition<'a> {
    Constant(bool),
    Simple(Simple),
    Compound(Element<'a>),
}

/// The predicate of a node, a segment, a rule or a scorecard's attribute.
pub fn predicate_of(holder: Element<'_>) -> Result<Element<'_>> {
    let is_one = |it: &Element<'_>| {
        matches!(it.name(), "True" | "False") || it.name().ends_with("Predicate")
    };
    holder.children().find(is_one).ok_or_else(|| holder.lacks("predicate"))
}

impl<'a> Context<'a> {
    pub fn condition(&mut self, predicate: Element<'a>) -> Result<Condition<'a>> {
        Ok(match predicate.name() {
            "True" => Condition::Constant(true),
            "False" => Condition::Constant(false),
            "CompoundPredicate" => Condition::Compound(predicate),
            "SimplePredicate" | "SimpleSetPredicate" => Condition::Simple(self.simple(predicate)?),
            _ => return Err(predicate.refused()),
        })
    }

    /// Whether the predicate of an element holds. Unknown counts as false.
    pub fn holds(&mut self, holder: Element<'a>) -> Result<Val> {
        let condition = self.condition(predicate_of(holder)?)?;
        let truth = self.truth(&condition)?;
        self.surely(truth)
    }

    pub fn truth(&mut self, condition: &Condition<'a>) -> Result<Val> {
        match condition {
            &Condition::Constant(truth) => self.g.constant(f64::from(truth)),
            Condition::Simple(simple) => self.simple_truth(simple),
            &Condition::Compound(compound) => self.deeper(|it| it.compound(compound)),
        }
    }

    fn compound(&mut self, compound: Element<'a>) -> Result<Val> {
        let mut truths = Vec::new();
        for part in compound.children() {
            truths.push(match part.name() {
                "CompoundPredicate" => self.deeper(|it| it.compound(part)),
                _ => self.condition(part).and_then(|condition| self.truth(&condition)),
            }?);
        }
        self.joined(compound, &truths)
    }

    #[inline(never)]
    fn joined(&mut self, compound: Element<'a>, truths: &[Val]) -> Result<Val> {
        let (kernel, last) = match compound.word("booleanOperator", "") {
            "and" => (&BOTH, None),
            "or" => (&EITHER, None),
            "xor" => (&SUBTRACT, Some(ABS.alone())),
            "surrogate" => (&COALESCE, None),
            _ => return Err(compound.refused_for("booleanOperator")),
        };
        let (&first, rest) = truths.split_first().ok_or_else(|| compound.lacks("predicate"))?;
        rest.iter().try_fold(first, |all, &next| {
            let both = self.g.binary(kernel, all, next)?;
            self.g.map(both, last.clone())
        })
    }

    #[inline(never)]
    fn simple_truth(&mut self, simple: &Simple) -> Result<Val> {
        let &Simple { column, is_negated, if_missing, .. } = simple;
        let (truth, is_negated) = match &simple.test {
            Test::Any => (self.is_missing(column)?, !is_negated),
            &Test::AtMost(most) if most.is_nan() => {
                (self.g.binary(&BELOW, column, f64::NEG_INFINITY)?, is_negated)
            }
            &Test::AtMost(most) => (self.g.binary(&BELOW, most, column)?, !is_negated),
            Test::Among(codes) if codes.len() == 1 => {
                (self.g.apply(column, Unary::indicator(codes[0] as usize, NULL))?, is_negated)
            }
            Test::Among(codes) => {
                let mut flags = vec![0.0; codes.iter().max().map_or(0, |&last| last as usize + 1)];
                codes.iter().for_each(|&code| flags[code as usize] = 1.0);
                (self.g.apply(column, Unary::take(flags, 0.0, NULL))?, is_negated)
            }
        };
        let truth = if is_negated { self.not(truth)? } else { truth };
        self.g.map(truth, if_missing.map(|truth| Unary::fill(truth.into())))
    }

    #[inline(never)]
    fn simple(&mut self, predicate: Element<'a>) -> Result<Simple> {
        let name = predicate.need("field")?;
        let mut value = self.used(name)?;
        let attribute =
            if predicate.name() == "SimplePredicate" { "operator" } else { "booleanOperator" };
        let (operator, mut if_missing) = (predicate.word(attribute, ""), None);
        if value.of == DataType::Time && !operator.ends_with("Missing") {
            return Err(refuse("a predicate on a date"));
        } else if matches!(operator, "equal" | "notEqual" | "isIn" | "isNotIn")
            || value.of == DataType::Text
        {
            value = self.as_code(name, value)?;
        }
        let codes_of = |names: &[String]| {
            let codes = names.iter().filter_map(|name| value.levels.as_ref()?.position(name));
            Test::Among(codes.map(|code| code as u32).collect())
        };
        let test = match operator {
            "isMissing" | "isNotMissing" => {
                if_missing = Some(operator == "isMissing");
                Test::Any
            }
            "equal" | "notEqual" => codes_of(&[predicate.need("value")?.to_owned()]),
            "isIn" | "isNotIn" => codes_of(&predicate.child("Array")?.items()?),
            "lessThan" | "greaterOrEqual" => self.up_to(predicate, &value, false)?,
            "lessOrEqual" | "greaterThan" => self.up_to(predicate, &value, true)?,
            _ => return Err(predicate.refused_for(attribute)),
        };
        let is_negated = matches!(
            operator,
            "isMissing" | "notEqual" | "isNotIn" | "greaterOrEqual" | "greaterThan"
        );
        let codes = value.levels.as_deref().map(Levels::codes);
        Ok(Simple { column: value.val, codes, test, is_negated, if_missing })
    }

    /// The values below a predicate's own, and perhaps that too.
    fn up_to(&mut self, predicate: Element<'a>, value: &Value<'a>, is_in: bool) -> Result<Test> {
        let text = predicate.need("value")?;
        let Some(levels) = &value.levels else {
            let end = value.of.number(text).ok_or_else(|| no_number(text))?;
            let below = if end == f64::NEG_INFINITY { NULL } else { end.next_down() };
            return Ok(Test::AtMost(if is_in { end } else { below }));
        };
        // Texts are in the order of an ordinal field's list.
        let data = self.dictionary.get(predicate.need("field")?).copied();
        let ordinal = data.filter(|it| it.get("optype") == Some("ordinal"));
        self.reread(levels.size() + ordinal.map_or(0, Element::size))?;
        let listed = ordinal.into_iter().flat_map(|it| it.all("Value"));
        let order = Levels::new(DataType::Text, listed.filter_map(|it| it.get("value")))?;
        let rank = |name: &str| {
            let rank = match value.of.is_number() {
                true => value.of.number(name),
                false => order.position(name).map(|position| position as f64),
            };
            rank.filter(|_| !levels.is_open).ok_or_else(|| refuse("an order of unlisted values"))
        };
        let (end, mut codes) = (rank(text)?, Vec::new());
        for (code, name) in (0..).zip(&levels.names) {
            let own = rank(name)?;
            codes.extend((own < end || is_in && own == end).then_some(code));
        }
        Ok(Test::Among(codes))
    }
}
