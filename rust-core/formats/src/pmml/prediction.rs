//! What a model predicts, and the functions that turn its sums into values and probabilities.

use std::f64::consts::PI;
use std::rc::Rc;

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{
    ATAN, EXP, NORMAL_SHARE, SIGMOID, SIGMOID_F32, SOFTMAX, SOFTMAX_F32, Unary,
};
use scoredata_model::{NULL, Precision, Unit, Val};

use super::context::Context;
use super::value::{DataType, Levels, Value};
use super::xml::refuse;

/// The classes of a model, or `None` for a regression.
pub type Classes = Option<Rc<Levels>>;

#[derive(Clone, Default)]
pub struct Prediction<'a> {
    pub classes: Classes,
    /// The value, or the probability of each class. They are NULL where there is no prediction.
    pub values: Vec<Val>,
    pub class: Option<Val>,
    /// Whether the model gives only a class.
    pub is_certain: bool,
    /// 1 for further rows that have none. Their values are left alone, and so stay sums of trees.
    pub absent: Option<Val>,
    /// The values before the link, if there is one.
    pub margins: Option<(Vec<Val>, Unit)>,
    /// A scorecard's reason codes, the first one first.
    pub reasons: Vec<Value<'a>>,
    /// Its output fields, each with whether it is a final result.
    pub fields: Vec<(&'a str, bool, Result<Value<'a>>)>,
}

/// The position of a class.
pub fn class_named(classes: &Levels, name: &str) -> Result<usize> {
    let unknown = || Error::malformed(format!("its target has no class {}", quote(name)));
    classes.position(name).ok_or_else(unknown)
}

impl Prediction<'_> {
    pub fn of_value(value: Val) -> Self {
        Self { values: vec![value], ..Self::default() }
    }
}

impl<'a> Context<'a> {
    /// The prediction of the most probable class. One that `given` leaves out has no chance.
    pub fn most_probable(
        &mut self,
        classes: &Rc<Levels>,
        given: impl IntoIterator<Item = (usize, Val)>,
    ) -> Result<Prediction<'a>> {
        let mut given = given.into_iter().peekable();
        // Such a class is NULL where the others are.
        let first = given.peek().map(|it| it.1).ok_or(Error::malformed("it names no class"))?;
        let none = self.g.apply(first, Unary::take(Vec::new(), 0.0, NULL))?;
        let mut values = vec![none; classes.names.len()];
        given.for_each(|(class, probability)| values[class] = probability);
        let (class, classes) = (Some(self.g.argmax(&values)?), Some(Rc::clone(classes)));
        Ok(Prediction { classes, values, class, ..Prediction::default() })
    }

    /// The prediction of a model that gives only a class, whose probability is then 1.
    pub fn certain(&mut self, classes: &Rc<Levels>, class: Val) -> Result<Prediction<'a>> {
        let values = self.g.one_hot(class, classes.names.len(), NULL)?;
        let classes = Some(Rc::clone(classes));
        Ok(Prediction {
            classes,
            values,
            class: Some(class),
            is_certain: true,
            ..Prediction::default()
        })
    }

    /// Whether a row has no prediction.
    pub fn lacks(&mut self, prediction: &Prediction<'a>) -> Result<Val> {
        let is_null = self.is_missing(prediction.values[0])?;
        Ok(self.any([prediction.absent, Some(is_null)])?.unwrap_or(is_null))
    }

    /// One of a prediction's values, but NULL where it is absent.
    pub fn present(&mut self, prediction: &Prediction<'a>, value: Val) -> Result<Val> {
        prediction.absent.map_or(Ok(value), |absent| self.choose(absent, NULL, value))
    }

    /// One prediction where a condition is true, and otherwise another of the same classes.
    pub fn either(
        &mut self,
        condition: Val,
        yes: &Prediction<'a>,
        no: &Prediction<'a>,
    ) -> Result<Prediction<'a>> {
        if yes.classes.as_ref().map(|it| &it.names) != no.classes.as_ref().map(|it| &it.names) {
            return Err(refuse("a choice among segments that predict different things"));
        }
        let pairs = yes.values.iter().zip(&no.values).chain(yes.class.iter().zip(&no.class));
        let chosen = pairs.map(|(&yes, &no)| self.choose(condition, yes, no));
        let mut values = chosen.collect::<Result<Vec<_>>>()?;
        let class = yes.class.and_then(|_| values.pop());
        let none = self.g.constant(0.0)?;
        let absent = yes
            .absent
            .or(no.absent)
            .map(|_| self.choose(condition, yes.absent.unwrap_or(none), no.absent.unwrap_or(none)));
        let (classes, absent) = (yes.classes.clone(), absent.transpose()?);
        let is_certain = yes.is_certain && no.is_certain;
        Ok(Prediction { classes, values, class, is_certain, absent, ..Prediction::default() })
    }

    /// The predicted value or class, as a field.
    pub fn predicted(&mut self, prediction: &Prediction<'a>) -> Result<Value<'a>> {
        let Some((classes, class)) = prediction.classes.clone().zip(prediction.class) else {
            return Ok(Value::new(self.present(prediction, prediction.values[0])?, self.real()));
        };
        let lacks = self.lacks(prediction)?;
        let class = self.choose(lacks, NULL, class)?;
        self.level_at(class, classes)
    }

    /// The type of the present model's results.
    pub fn real(&self) -> DataType {
        if self.precision == Precision::Single { DataType::Float } else { DataType::Double }
    }

    /// The inverse of a link that has no parameter, unless it has no such name.
    pub fn unlinked(&mut self, link: &str, x: Val) -> Result<Option<(Val, Unit)>> {
        let (exp, negate) = (EXP.alone(), Unary::times(-1.0));
        let complement = [negate.clone(), Unary::plus(1.0)];
        let (steps, unit): (Vec<Unary>, _) = match link {
            "none" | "identity" => (Vec::new(), Unit::Own),
            "logit" if self.precision == Precision::Single => {
                (vec![SIGMOID_F32.alone()], Unit::LogOdds)
            }
            "logit" => (vec![SIGMOID.alone()], Unit::LogOdds),
            "exp" | "log" => (vec![exp], Unit::Logarithm),
            "probit" => (vec![NORMAL_SHARE.alone()], Unit::Own),
            "cloglog" => ([&[exp.clone(), negate, exp][..], &complement].concat(), Unit::Own),
            "loglog" => (vec![negate.clone(), exp.clone(), negate, exp], Unit::Own),
            "logc" => ([&[exp][..], &complement].concat(), Unit::Own),
            "cauchit" => (vec![ATAN.alone(), Unary::over(PI), Unary::plus(0.5)], Unit::Own),
            _ => return Ok(None),
        };
        let value = self.g.map(x, steps)?;
        Ok(Some((self.rounded(value)?, unit)))
    }

    /// The prediction of two classes, from the first one's probability and its margin.
    pub fn binary(
        &mut self,
        classes: &Rc<Levels>,
        [first, second]: [usize; 2],
        (probability, unit): (Val, Unit),
        margin: Val,
    ) -> Result<Prediction<'a>> {
        let probability = self.g.apply(probability, Unary::clamp(0.0, 1.0))?;
        let rest = self.not(probability)?;
        let given = [(first, probability), (second, self.rounded(rest)?)];
        let mut prediction = self.most_probable(classes, given)?;
        if unit == Unit::LogOdds && classes.names.len() == 2 {
            let margin = self.g.map(margin, (first == 0).then(|| Unary::times(-1.0)))?;
            prediction.margins = Some((vec![margin], unit));
        }
        Ok(prediction)
    }

    /// The prediction from each of some classes' log-odds.
    pub fn softmax(
        &mut self,
        classes: &Rc<Levels>,
        sums: &[(usize, Val)],
    ) -> Result<Prediction<'a>> {
        let mut sums = sums.to_vec();
        sums.sort_unstable();
        let (positions, margins): (Vec<usize>, Vec<Val>) = sums.into_iter().unzip();
        let shares = self.exponential_shares(&margins)?;
        let is_whole = positions.iter().copied().eq(0..classes.names.len());
        let mut prediction = self.most_probable(classes, positions.into_iter().zip(shares))?;
        prediction.margins = match margins[..] {
            _ if !is_whole => None,
            [first, second] => Some((vec![self.g.sub(second, first)?], Unit::LogOdds)),
            _ => Some((margins, Unit::LogOdds)),
        };
        Ok(prediction)
    }

    /// The softmax of some values, which is NULL throughout if one of them is.
    pub fn exponential_shares(&mut self, values: &[Val]) -> Result<Vec<Val>> {
        let kernel = if self.precision == Precision::Single { &SOFTMAX_F32 } else { &SOFTMAX };
        let shares = self.g.call_all(kernel, values)?;
        let total = self.g.linear(shares.iter().map(|&share| (share, 1.0)), 0.0)?;
        let is_missing = self.is_missing(total)?;
        shares.into_iter().map(|share| self.choose(is_missing, NULL, share)).collect()
    }

    /// Each value's share of their sum.
    pub fn shares(&mut self, values: &[Val]) -> Result<Vec<Val>> {
        let total = self.linear(values.iter().map(|&value| (value, 1.0)).collect(), 0.0)?;
        let share = |&value: &Val| self.g.div(value, total).and_then(|share| self.rounded(share));
        values.iter().map(share).collect()
    }

    /// The probability of each class, from that of it or an earlier one. The last needs none.
    pub fn differences(&mut self, cumulative: &[Val]) -> Result<Vec<Val>> {
        let ends = [[self.g.constant(0.0)?], [self.g.constant(1.0)?]];
        let all = [&ends[0][..], cumulative, &ends[1]].concat();
        all.windows(2).map(|pair| self.g.sub(pair[1], pair[0])).collect()
    }
}
