//! Constants, the changes between types, and the search for a value among others.

use std::rc::Rc;

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::pmml::{SAME, SPELL, Spelling};
use scoredata_model::kernels::{FLOOR, PARSE_NUMBER, PARSE_TIME, TO_F32, Unary};
use scoredata_model::{NULL, Precision, Type, Val};

use super::context::Context;
use super::value::{DataType, Levels, Value};
use super::xml::refuse;

pub fn no_number(text: &str) -> Error {
    Error::malformed(format!("{} stands where a number must", quote(text)))
}

impl<'a> Context<'a> {
    /// A constant. A fraction that stands for an integer stays as it is.
    pub fn literal(&mut self, of: DataType, text: &'a str) -> Result<Value<'a>> {
        let value = match of {
            DataType::Text => Value::new(self.g.constant(text)?, of),
            DataType::Time => {
                let text = self.g.constant(text)?;
                Value::new(self.g.call(&PARSE_TIME, &[text])?, of)
            }
            _ => {
                let number = of.number(text).ok_or_else(|| no_number(text))?;
                let is_fraction = of <= DataType::Integer && number.fract() != 0.0;
                Value::new(
                    self.g.constant(number)?,
                    if is_fraction { DataType::Double } else { of },
                )
            }
        };
        Ok(Value { literal: Some(text), ..value })
    }

    pub fn missing(&mut self, of: DataType) -> Result<Value<'a>> {
        let lane = match of {
            DataType::Text => Type::Text,
            DataType::Time => Type::Timestamp,
            _ => Type::F64,
        };
        Ok(Value::new(self.g.typed_constant(NULL, lane)?, of))
    }

    /// The level at a computed position.
    pub fn level_at(&mut self, position: Val, levels: Rc<Levels>) -> Result<Value<'a>> {
        let code = self.g.apply(position, Unary::to_code(levels.codes().saturating_sub(1)))?;
        Ok(Value::coded(code, levels))
    }

    /// The value itself, in place of any code.
    pub fn plain(&mut self, value: &Value<'a>) -> Result<Val> {
        match &value.levels {
            None => Ok(value.val),
            Some(levels) if levels.is_open => Err(refuse("a category that is used as a number")),
            Some(levels) if value.of.is_number() => self.numbers_of(value.val, levels, value.of),
            Some(levels) => {
                self.g.apply(value.val, SPELL.given(Spelling::Names(levels.names.clone())))
            }
        }
    }

    /// The value as a number of its own type, or as a double if it is text.
    pub fn as_number(&mut self, value: &Value<'a>) -> Result<Value<'a>> {
        let number = self.cast(value, value.of.min(DataType::Double))?;
        Ok(Value { val: self.plain(&number)?, levels: None, ..number })
    }

    /// The value in another type. One that has no equal there is a fault.
    pub fn cast(&mut self, value: &Value<'a>, to: DataType) -> Result<Value<'a>> {
        use DataType::{Boolean, Double, Float, Integer, Text, Time};
        let is_spelled = |text: &&str| to == Text || value.of == Text && to.number(text).is_some();
        if value.of == to {
            return Ok(value.clone());
        } else if let Some(text) = value.literal.filter(is_spelled) {
            return Ok(self.literal(to, text)?.with_fault(value.fault));
        }
        let mut val = match (&value.levels, value.of, to) {
            (Some(levels), Text, Boolean | Integer | Float | Double) if !levels.is_open => {
                self.numbers_of(value.val, levels, to)?
            }
            (_, Time, _) | (_, Boolean | Integer | Float | Double, Time) => {
                return Err(refuse("a date that is used as a number or a text"));
            }
            (_, from, _) => {
                let function = match (from, to) {
                    (Text, Time) => Some(PARSE_TIME.alone()),
                    (Text, _) => Some(PARSE_NUMBER.alone()),
                    (Boolean, Text) => {
                        Some(SPELL.given(Spelling::Names(vec!["false".into(), "true".into()])))
                    }
                    (Integer, Text) => Some(SPELL.given(Spelling::Whole)),
                    (Float, Text) => Some(SPELL.given(Spelling::Float)),
                    (_, Text) => Some(SPELL.given(Spelling::Double)),
                    _ => None,
                };
                let plain = self.plain(value)?;
                self.g.map(plain, function)?
            }
        };
        if to == Float {
            val = self.g.call(&TO_F32, &[val])?;
        }
        let unread = (value.of == Text).then(|| self.lost(val, &[value.val])).transpose()?;
        let misfit = if to < value.of { self.misfit(val, to)? } else { None };
        Ok(Value::new(val, to).with_fault(self.any([value.fault, unread, misfit])?))
    }

    /// Whether a number is none of a type's, if the type lacks some.
    pub fn misfit(&mut self, number: Val, of: DataType) -> Result<Option<Val>> {
        let nearest = match of {
            DataType::Boolean => self.g.map(number, [FLOOR.alone(), Unary::clamp(0.0, 1.0)])?,
            DataType::Integer => self.g.call(&FLOOR, &[number])?,
            _ => return Ok(None),
        };
        let fits = self.g.binary(&SAME, number, nearest)?;
        self.g.apply(fits, Unary::indicator(0, 0.0)).map(Some)
    }

    /// Whether a result is missing although none of its operands is.
    pub fn lost(&mut self, result: Val, operands: &[Val]) -> Result<Val> {
        let mut is_lost = self.is_missing(result)?;
        for &operand in operands {
            let is_missing = self.is_missing(operand)?;
            is_lost = self.but(is_lost, is_missing)?;
        }
        Ok(is_lost)
    }

    /// One value where a condition is true, and otherwise another, in the type that holds both.
    pub fn pick(&mut self, condition: Val, yes: &Value<'a>, no: &Value<'a>) -> Result<Value<'a>> {
        let of = yes.of.max(no.of);
        let (yes, no) = (self.cast(yes, of)?, self.cast(no, of)?);
        let lanes = [self.plain(&yes)?, self.plain(&no)?];
        let fault = match (yes.fault, no.fault) {
            (None, None) => None,
            (yes, no) => {
                let none = self.g.constant(0.0)?;
                Some(self.choose(condition, yes.unwrap_or(none), no.unwrap_or(none))?)
            }
        };
        Ok(Value::new(self.choose(condition, lanes[0], lanes[1])?, of).with_fault(fault))
    }

    /// A value, or the constant that an attribute gives for the rows where it is missing.
    pub fn or_else(&mut self, value: Value<'a>, other: Option<&'a str>) -> Result<Value<'a>> {
        let Some(other) = other else { return Ok(value) };
        let other = self.literal(value.of, other)?;
        if value.of == other.of && value.levels.is_none() {
            return Ok(Value {
                val: self.g.coalesce(value.val, other.val)?,
                literal: None,
                ..value
            });
        }
        let is_missing = self.is_missing(value.val)?;
        Ok(self.pick(is_missing, &other, &value)?.with_fault(value.fault))
    }

    /// For each of some levels of the value's type its number, and `other` for any other value.
    pub fn look_up(
        &mut self,
        value: &Value<'a>,
        levels: &Levels,
        numbers: &[f64],
        other: f64,
    ) -> Result<Val> {
        let number = |name: &String| levels.position(name).map_or(other, |at| numbers[at]);
        let (code, table) = match &value.levels {
            Some(own) => (value.val, own.names.iter().map(number).collect()),
            None if value.of.is_number() => {
                let keys = levels.names.iter().map(|name| levels.of.number(name).unwrap_or(NULL));
                let mut pairs: Vec<_> = keys.zip(numbers.iter().copied()).collect();
                pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
                let (sorted, table) = pairs.into_iter().unzip();
                (self.g.apply(value.val, Unary::position(sorted, Precision::Double))?, table)
            }
            None if value.of == DataType::Text => {
                (self.g.lookup(value.val, &levels.names)?, numbers.to_vec())
            }
            None => return Err(refuse("a date that is compared with a list")),
        };
        self.reread(levels.size() + value.levels.as_ref().map_or(0, |own| own.size()))?;
        self.g.apply(code, Unary::take(table, other, NULL))
    }

    /// A value's position among some levels, or their count.
    pub fn position(&mut self, value: &Value<'a>, levels: &Levels) -> Result<Val> {
        let positions: Vec<f64> = (0..levels.names.len()).map(|it| it as f64).collect();
        self.look_up(value, levels, &positions, positions.len() as f64)
    }

    /// Whether a value is one of some; unknown if it is missing.
    pub fn is_among(&mut self, value: &Value<'a>, names: &[impl AsRef<str>]) -> Result<Val> {
        let only = match (names, &value.levels) {
            ([name], Some(levels)) => Some(levels.position(name.as_ref()).map(|it| it as f64)),
            ([name], None) if value.of.is_number() => Some(value.of.number(name.as_ref())),
            _ => None,
        };
        if let Some(only) = only {
            let indicator = scoredata_model::kernels::INDICATOR.with([only.unwrap_or(NULL), NULL]);
            return self.g.apply(value.val, indicator);
        }
        let levels = Levels::new(value.of, names)?;
        self.look_up(value, &levels, &vec![1.0; levels.names.len()], 0.0)
    }

    /// A field as a code, which tells apart all values that the file compares it with.
    pub fn as_code(&mut self, name: &'a str, value: Value<'a>) -> Result<Value<'a>> {
        if value.levels.is_some() {
            return Ok(value);
        } else if let Some(known) = self.coded.get(&(value.val, name)) {
            return Ok(known.clone());
        }
        let mut levels = Levels::new(value.of, self.usage.mentions(name))?;
        levels.is_open = true;
        let position = self.position(&value, &levels)?;
        let coded = self.level_at(position, Rc::new(levels))?;
        self.coded.insert((value.val, name), coded.clone());
        Ok(coded)
    }

    fn numbers_of(&mut self, code: Val, levels: &Levels, of: DataType) -> Result<Val> {
        self.reread(levels.size())?;
        let numbers = levels.names.iter().map(|name| of.number(name).unwrap_or(NULL));
        self.g.apply(code, Unary::take(numbers.collect(), NULL, NULL))
    }
}
