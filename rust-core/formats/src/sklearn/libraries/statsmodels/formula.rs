//! The design matrix of a formula. The file keeps no recipe for it, but it keeps the training table
//! and the matrix's column names, such as `age:C(plan)[T.pro]`, which say what each holds.

use foldhash::{HashMap, HashSet};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{ABS, ADD, DIVIDE, MULTIPLY, POWER, SQUARE, SUBTRACT};
use scoredata_model::{Check, EXACT_INTEGERS, Gap, NULL, NumberType, Val};

use super::expression::Expression;
use crate::pickle::{Object, Scalar};
use crate::sklearn::frame::{Input, Reader};
use crate::sklearn::level::Key;
use crate::sklearn::libraries::lookup::{Found, Lookup, Takes};
use crate::sklearn::libraries::named::Named;
use crate::sklearn::typing::type_of;

enum Factor<'t> {
    Number(Expression<'t>),
    /// A column, and one of its levels as the name has it: `T.pro`, or `pro`.
    Level(&'t str, &'t str),
}

fn unknown(term: &str) -> Error {
    Error::unsupported(
        format_args!("the term {} of a formula", quote(term)),
        "a term may hold columns, C() with treatment coding, arithmetic and NumPy's usual \
         functions, so compute it as a column before fitting",
    )
}

/// The column in `plan`, `C(plan)` or `C(plan, Treatment('pro'))`.
fn category(text: &str) -> Option<&str> {
    let inside = match text.strip_prefix("C(").and_then(|it| it.strip_suffix(')')) {
        Some(inside) => match inside.split_once(", ") {
            Some((column, coding)) => {
                let coding = coding.trim_start_matches("contr.").to_lowercase();
                coding.starts_with("treatment").then_some(column)?
            }
            None => inside,
        },
        None => text,
    };
    if let Expression::Column(name) = Expression::parse(inside)? { Some(name) } else { None }
}

/// The factors of one column's name. A level ends at the first `]:`, which the levels then confirm.
fn factors(mut name: &str) -> Option<Vec<Factor<'_>>> {
    let mut all = Vec::new();
    while !name.is_empty() && name != "Intercept" {
        let mut depth = 0_isize;
        let end = name.find(|letter| {
            depth += isize::from(letter == '(') - isize::from(letter == ')');
            depth == 0 && "[:".contains(letter)
        });
        let (head, tail) = name.split_at(end.unwrap_or(name.len()));
        if let Some(tail) = tail.strip_prefix('[') {
            let level;
            (level, name) = tail.split_once("]:").or(tail.strip_suffix(']').map(|it| (it, "")))?;
            all.push(Factor::Level(category(head)?, level));
        } else {
            all.push(Factor::Number(Expression::parse(head)?));
            name = tail.get(1..).unwrap_or_default();
        }
    }
    Some(all)
}

struct Category<'a> {
    lookup: Lookup<'a>,
    places: HashMap<String, usize>,
    /// The levels that have a column.
    met: HashSet<usize>,
}

struct Design<'r, 'a> {
    it: &'r mut Reader<'a>,
    table: Named<'a>,
    training: HashMap<String, Object<'a>>,
    categories: HashMap<String, Category<'a>>,
}

/// The value of each column of the design matrix.
pub fn design<'a>(
    it: &mut Reader<'a>,
    data: Object<'a>,
    names: &[String],
    input: Input<'_, 'a>,
) -> Result<Vec<Val>> {
    let terms = names.iter().map(|name| factors(name).ok_or_else(|| unknown(name)));
    let terms = terms.collect::<Result<Vec<_>>>()?;
    let frame =
        data.optional("frame").filter(|it| it.class_name() == "DataFrame").ok_or_else(|| {
            let advice = "fit it on a DataFrame, and save it with remove_data=False";
            Error::unsupported("a formula without its data", advice)
        })?;
    let training = frame.data_frame()?.columns.into_iter().map(|it| (it.0.printed(), it.1));
    let training: Vec<_> = training.collect();
    let used = terms.iter().flatten().flat_map(|factor| match factor {
        Factor::Number(expression) => expression.columns(),
        Factor::Level(column, _) => vec![*column],
    });
    let used: HashSet<&str> = used.collect();
    let inputs = training.iter().map(|it| it.0.clone()).filter(|it| used.contains(&**it));
    let inputs: Vec<_> = inputs.collect();
    let columns = match input {
        Some(frame) => frame.columns.clone(),
        None => it.take(inputs, false)?.columns,
    };
    let (table, training) = (Named::new(columns), training.into_iter().collect());
    let mut design = Design { it, table, training, categories: HashMap::default() };
    let vals = terms.iter().zip(names).map(|(term, name)| design.product(term, name));
    let vals = vals.collect::<Result<_>>()?;
    match design
        .categories
        .iter()
        .filter(|it| it.1.met.len() + 1 < it.1.places.len())
        .map(|it| it.0)
        .min()
    {
        None => Ok(vals),
        Some(name) => Err(Error::unsupported(
            format_args!("a formula in which several levels of {} have no column", quote(name)),
            "drop the rows that training leaves out before fitting",
        )),
    }
}

impl<'a> Design<'_, 'a> {
    fn product(&mut self, factors: &[Factor<'_>], name: &str) -> Result<Val> {
        let mut product = None;
        for factor in factors {
            let val = match factor {
                Factor::Number(expression) => {
                    let (val, _) = self.number(expression, name)?;
                    self.it.require(val, Check::FINITE, Gap::Refused).map(|()| val)?
                }
                Factor::Level(column, level) => self.indicator(column, level, name)?,
            };
            product = Some(product.map_or(Ok(val), |before| self.it.graph.mul(before, val))?);
        }
        product.map_or_else(|| self.it.graph.constant(1.0), Ok)
    }

    /// A value with its type in training. A number that the formula spells has none of its own.
    fn number(
        &mut self,
        expression: &Expression<'_>,
        name: &str,
    ) -> Result<(Val, Option<NumberType>)> {
        let (kernel, operands) = match *expression {
            Expression::Number(number, _) => return Ok((self.it.graph.constant(number)?, None)),
            Expression::Column(column) => {
                let values = *self.training.get(column).ok_or_else(|| unknown(name))?;
                let number_type = type_of(values.optional("_data").unwrap_or(values));
                let number_type = number_type.ok_or_else(|| unknown(name))?;
                let val = self.it.number(&self.table.get(column)?)?;
                let cast = number_type.cast().filter(|_| !number_type.is_whole());
                return Ok((self.it.graph.map(val, cast)?, Some(number_type)));
            }
            Expression::Call(kernel, ref operands) => (kernel, operands),
        };
        let each = operands.iter().map(|it| self.number(it, name));
        let (vals, types): (Vec<_>, Vec<_>) = each.collect::<Result<_>>()?;
        let has_fraction = operands.iter().any(|it| matches!(it, Expression::Number(_, false)));
        let keeps_type = [&ADD, &SUBTRACT, &MULTIPLY, &POWER, &SQUARE, &ABS].contains(&kernel);
        let number_type = match types.into_iter().flatten().reduce(NumberType::with) {
            // NumPy's arithmetic on truth values is logic.
            Some(NumberType::Bool) => return Err(unknown(name)),
            // What is computed from spelled numbers alone may be a fraction.
            None if has_fraction || !keeps_type => NumberType::DOUBLE,
            None => return Ok((self.it.graph.call(kernel, &vals)?, None)),
            Some(common) if has_fraction || kernel == &DIVIDE => common.floating(),
            Some(common) if keeps_type => common,
            Some(common) => common.least_float(),
        };
        let val = self.it.graph.call(kernel, &vals)?;
        if number_type.is_whole() {
            self.it.require(val, EXACT_INTEGERS, Gap::Taken)?;
        }
        Ok((self.it.graph.map(val, number_type.cast())?, Some(number_type)))
    }

    fn indicator(&mut self, column: &str, level: &str, name: &str) -> Result<Val> {
        if !self.categories.contains_key(column) {
            let values = *self.training.get(column).ok_or_else(|| unknown(name))?;
            let (mut keys, mut met) =
                (values.categories().unwrap_or(values).cells()?, HashSet::default());
            if keys.iter().any(|key| matches!(key, Scalar::Bool(_))) {
                keys.extend([false, true].map(Scalar::Bool));
            }
            keys.retain(|&key| !key.is_gap() && met.insert(Key::of(key)));
            let takes = Takes { unknown: false, gaps: true };
            let lookup = Lookup::new(self.it, &self.table.get(column)?, &keys, takes)?;
            let present = lookup.val(self.it, |it| if it == Found::Gap { NULL } else { 1.0 })?;
            self.it.require(present, Check::ANY, Gap::Refused)?;
            let places = keys.iter().map(|key| key.printed()).zip(0..).collect();
            self.categories
                .insert(column.into(), Category { lookup, places, met: HashSet::default() });
        }
        let category = self.categories.get_mut(column).ok_or_else(|| unknown(name))?;
        let readings = [level.strip_prefix("T."), Some(level)].into_iter().flatten();
        let [place] =
            Vec::from_iter(readings.filter_map(|it| category.places.get(it).copied()))[..]
        else {
            return Err(unknown(name));
        };
        category.met.insert(place);
        Ok(category.lookup.indicator(self.it, place)?.val)
    }
}
