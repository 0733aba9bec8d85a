//! A fitted formula: its variables as `model.frame` computes them, and its `model.matrix`.

use foldhash::HashMap;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{Val, limits};

use super::columns::{Column, Factor};
use super::contrasts::Coding;
use super::expression::evaluate;
use super::polynomial::polynomial;
use super::reader::Reader;
use super::table::{Frame, INTERCEPT};
use crate::r::data::Object;

struct Variable<'a> {
    /// As the model frame calls it.
    name: String,
    /// As the model matrix does, with backticks around an odd name.
    label: String,
    expression: Object<'a>,
    /// Its type in training, in R's word, or the empty text.
    class: String,
    is_response: bool,
    is_offset: bool,
    is_used: bool,
}

pub struct Terms<'a> {
    variables: Vec<Variable<'a>>,
    /// Each term's variables, and whether a factor gets an indicator for every level there.
    terms: Vec<Vec<(usize, bool)>>,
    has_intercept: bool,
}

/// A variable of the model frame.
enum Value {
    Unused,
    Column(Column),
    /// Columns with what follows the variable's name.
    Matrix(Vec<(String, Val)>),
}

/// A model frame.
pub struct Variables<'t, 'a> {
    terms: &'t Terms<'a>,
    values: Vec<Value>,
}

impl<'a> Terms<'a> {
    /// With what the variables learnt in training, such as the coefficients of `poly`.
    pub fn fitted(terms: Object<'a>) -> Result<Self> {
        Self::new(terms, terms.attribute("predvars").map_or_else(|| terms.slot("variables"), Ok)?)
    }

    /// With the variables as they were written.
    pub fn written(terms: Object<'a>) -> Result<Self> {
        Self::new(terms, terms.slot("variables")?)
    }

    fn new(terms: Object<'a>, list: Object<'a>) -> Result<Self> {
        let expressions = list.call().ok_or_else(|| list.is_not("a call"))?.arguments;
        let mut classes = HashMap::default();
        if let Some(all) = terms.attribute("dataClasses") {
            classes.extend(all.names()?.into_iter().zip(all.texts()?));
        }
        let factors = terms.slot("factors")?;
        let (codes, count) = match factors.numbers()? {
            codes if codes.len() == 0 => (codes, 0),
            _ => factors.matrix().map(|(codes, [_, count])| (codes, count))?,
        };
        factors.charge(codes.len())?;
        let mut labels = factors.axis_names(0)?.unwrap_or_default().into_iter();
        if codes.len() != limits::FEATURES.check(expressions.len())? * count {
            return Err(factors.is_not("a matrix with a row for each variable"));
        }
        let response = terms.slot("response")?.count()?;
        let variable = |((_, expression), number): ((_, Object<'a>), usize)| {
            let label = labels.next().unwrap_or_default();
            let name = expression.symbol().map_or(label.clone(), Into::into);
            let class = classes.get(&name).map_or("", |it| it).chars().take(16).collect();
            let is_response = number == response;
            Variable {
                name,
                label,
                expression,
                class,
                is_response,
                is_offset: false,
                is_used: false,
            }
        };
        let mut variables: Vec<_> = expressions.into_iter().zip(1..).map(variable).collect();
        if let Some(offsets) = terms.attribute("offset").map(Object::numbers).transpose()? {
            for at in 0..offsets.len() {
                let offset = variables.get_mut(offsets.index(at, 1)?);
                offset.ok_or_else(|| terms.is_not("consistent"))?.is_offset = true;
            }
        }
        let mut all = vec![Vec::new(); limits::FEATURES.check(count)?];
        for (at, code) in codes.iter().enumerate().filter(|it| it.1 != 0.0) {
            let (term, place) = (at / variables.len(), at % variables.len());
            variables[place].is_used = true;
            all[term].push((place, code == 2.0));
        }
        // `model.matrix` leaves out a response that is on both sides.
        all.retain(|term| !matches!(term[..], [(only, _)] if variables[only].is_response));
        Ok(Self { variables, terms: all, has_intercept: terms.slot("intercept")?.count()? == 1 })
    }

    pub fn has_offset(&self) -> bool {
        self.variables.iter().any(|it| it.is_offset)
    }

    /// For a model whose `predict` does not add them.
    pub fn without_offsets(mut self) -> Self {
        self.variables.iter_mut().for_each(|it| it.is_offset = false);
        self
    }

    /// The names of the variables that were factors or text.
    pub fn factor_names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().filter(|it| it.is_factor()).map(|it| &*it.name)
    }

    /// Computes the variables. `levels` holds those of the factors, by name.
    pub fn frame<'t>(
        &'t self,
        r: &mut Reader,
        frame: &mut Frame,
        levels: Option<Object<'_>>,
    ) -> Result<Variables<'t, 'a>> {
        let levels = Object::map(levels)?;
        let value = |it: &Variable<'_>| {
            let value = it.value(r, frame, levels.get(&it.name).copied());
            value.map_err(|error| error.at(format_args!("the term {}", quote(&it.name))))
        };
        let values = self.variables.iter().map(value).collect::<Result<_>>()?;
        Ok(Variables { terms: self, values })
    }
}

impl Variable<'_> {
    fn is_factor(&self) -> bool {
        ["factor", "ordered", "character"].contains(&&*self.class)
    }

    fn value(
        &self,
        r: &mut Reader,
        frame: &mut Frame,
        levels: Option<Object<'_>>,
    ) -> Result<Value> {
        if self.is_response {
            return Ok(Value::Unused);
        }
        if !self.is_used && !self.is_offset {
            // As in `y ~ . - id`. It keeps its place among the inputs.
            if let Some(name) = self.expression.symbol().filter(|_| frame.is_open) {
                frame.column(r, &name)?;
            }
            return Ok(Value::Unused);
        }
        if let Some(call) = self.expression.call().filter(|it| it.function == "poly") {
            return polynomial(r, frame, &call).map(Value::Matrix);
        }
        let column = evaluate(r, frame, self.expression)?;
        Ok(Value::Column(match (levels.filter(|it| !it.is_null()), &*self.class) {
            (Some(levels), class) => {
                let factor = r.factor(&column, levels.texts()?.into())?;
                Column::Factor(Factor { is_ordered: class == "ordered", ..factor })
            }
            (_, "numeric" | "nmatrix.1") => Column::Number(r.number(&column)?),
            (_, "logical") => Column::Logical(r.number(&column)?),
            (_, class) if class.is_empty() || self.is_factor() => column,
            _ => {
                let what = "a variable that is a date, a time or a matrix";
                return Err(Error::unsupported(what, "fit the model on plain numbers"));
            }
        }))
    }
}

impl<'a> Variables<'_, 'a> {
    fn each(&self) -> impl Iterator<Item = (&Variable<'a>, &Value)> {
        self.terms.variables.iter().zip(&self.values)
    }

    /// The variables as columns, under their names and their labels. Trees take them so.
    pub fn columns(&self) -> Frame {
        let mut frame = Frame::default();
        for (variable, value) in self.each() {
            match value {
                Value::Column(column) => {
                    frame.set(&variable.name, column.clone());
                    frame.set(&variable.label, column.clone());
                }
                Value::Matrix(all) => all.iter().for_each(|(suffix, it)| {
                    frame.set(&format!("{}{suffix}", variable.label), Column::Number(*it));
                }),
                Value::Unused => {}
            }
        }
        frame
    }

    pub fn offsets(&self, r: &mut Reader) -> Result<Vec<Val>> {
        let offset = |(_, value): (_, &Value)| match value {
            Value::Column(column) => r.number(column),
            _ => Err(Error::malformed("its offset is no column")),
        };
        self.each().filter(|it| it.0.is_offset).map(offset).collect()
    }

    /// Makes the result NULL where a variable is NA, as `na.omit` does.
    pub fn omit_gaps(&self, r: &mut Reader) -> Result<()> {
        r.omits_gaps = true;
        for value in &self.values {
            let value = match value {
                Value::Column(Column::Factor(factor)) => factor.code,
                Value::Column(Column::Number(it) | Column::Logical(it)) => *it,
                Value::Matrix(all) if !all.is_empty() => all[0].1,
                _ => continue,
            };
            r.omit(value)?;
        }
        Ok(())
    }

    /// The columns of the model matrix. `coding` is given each factor's name and column.
    pub fn matrix(
        &self,
        r: &mut Reader,
        coding: &dyn Fn(&str, &Column) -> Result<Coding<'a>>,
    ) -> Result<Vec<(String, Val)>> {
        let Terms { variables, terms, has_intercept } = self.terms;
        let mut all =
            Vec::from_iter(has_intercept.then_some((INTERCEPT.into(), r.g.constant(1.0)?)));
        // Without an intercept, the first factor takes its place.
        let mut lacks_intercept = !has_intercept;
        for term in terms {
            let mut product = vec![(String::new(), None)];
            for &(place, is_full) in term {
                let Variable { name, label, .. } = &variables[place];
                let parts = match &self.values[place] {
                    Value::Unused => return Err(Error::malformed("a term holds the response")),
                    Value::Matrix(columns) => columns.clone(),
                    Value::Column(column) => match factor_of(r, &variables[place], column)? {
                        None => vec![(String::new(), r.number(column)?)],
                        Some(factor) if std::mem::take(&mut lacks_intercept) || is_full => {
                            Coding::OneHot.columns(r, &factor)?
                        }
                        Some(factor) => coding(name, column)?.columns(r, &factor)?,
                    },
                };
                product = multiply(r, &product, label, &parts)?;
            }
            all.extend(product.into_iter().filter_map(|(name, it)| Some((name, it?))));
            limits::FEATURES.check(all.len())?;
        }
        Ok(all)
    }

    /// The model matrix as the frame of a model that adds its own intercept.
    pub fn predictors(
        &self,
        r: &mut Reader,
        coding: &dyn Fn(&str, &Column) -> Result<Coding<'a>>,
    ) -> Result<Frame> {
        if self.terms.has_offset() {
            let what = "an offset in the formula of caret or tidymodels";
            return Err(Error::unsupported(what, "fit the model with glm() itself"));
        }
        Frame::of_numbers(self.matrix(r, coding)?)
    }
}

fn factor_of(r: &mut Reader, variable: &Variable<'_>, column: &Column) -> Result<Option<Factor>> {
    match (column, column.levels()) {
        (Column::Logical(_), _) => r.factor(column, ["FALSE", "TRUE"].map(Into::into).into()),
        (_, Some(levels)) => r.factor(column, levels),
        _ if !variable.is_factor() => return Ok(None),
        _ => {
            let what = format_args!("the factor {} without its levels", quote(&variable.name));
            Err(Error::unsupported(what, "make it a factor before the model is fitted"))
        }
    }
    .map(Some)
}

/// Each column so far times each of a variable's. The earlier variable changes fastest.
fn multiply(
    r: &mut Reader,
    product: &[(String, Option<Val>)],
    label: &str,
    parts: &[(String, Val)],
) -> Result<Vec<(String, Option<Val>)>> {
    let mut all = Vec::with_capacity(limits::FEATURES.check(product.len() * parts.len())?);
    for &(ref suffix, part) in parts {
        for (before, value) in product {
            let name = format!("{before}{}{label}{suffix}", if value.is_some() { ":" } else { "" });
            r.g.spend(8 + name.len() / 2)?;
            all.push((name, Some(value.map_or(Ok(part), |it| r.g.mul(it, part))?)));
        }
    }
    Ok(all)
}
