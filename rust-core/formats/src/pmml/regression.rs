//! `RegressionModel`.

use std::rc::Rc;

use scoredata_model::Val;
use scoredata_model::error::Result;
use scoredata_model::kernels::{INDICATOR, Unary};

use super::context::Context;
use super::prediction::{Classes, Prediction, class_named};
use super::value::Levels;
use super::xml::{Element, refuse};

const METHOD: &str = "normalizationMethod";

impl<'a> Context<'a> {
    pub fn regression(&mut self, model: Element<'a>, classes: &Classes) -> Result<Prediction<'a>> {
        let tables: Vec<_> = model.all("RegressionTable").collect();
        match (classes, &tables[..]) {
            (Some(classes), [_, _, ..]) => self.of_tables(model, classes, &tables),
            (None, &[table]) => {
                let sum = self.table(table)?;
                let link = Some(model.word(METHOD, "none")).filter(|&it| it != "softmax");
                let found = self.unlinked(link.unwrap_or("logit"), sum)?;
                let (value, unit) = found.ok_or_else(|| model.refused_for(METHOD))?;
                Ok(Prediction { margins: Some((vec![sum], unit)), ..Prediction::of_value(value) })
            }
            _ => Err(refuse(format_args!("such a RegressionModel of {} tables", tables.len()))),
        }
    }

    fn of_tables(
        &mut self,
        model: Element<'a>,
        classes: &Rc<Levels>,
        tables: &[Element<'a>],
    ) -> Result<Prediction<'a>> {
        let (mut positions, mut sums) = (Vec::new(), Vec::new());
        for &table in tables {
            positions.push(class_named(classes, table.need("targetCategory")?)?);
            sums.push(self.table(table)?);
        }
        let (method, others) = (model.word(METHOD, "none"), &sums[..sums.len() - 1]);
        let unlinked = |it: &mut Self, sum| {
            let found = if method == "exp" { None } else { it.unlinked(method, sum)? };
            found.ok_or_else(|| model.refused_for(METHOD))
        };
        let each = |it: &mut Self, sums: &[Val]| {
            sums.iter().map(|&sum| Ok(unlinked(it, sum)?.0)).collect::<Result<Vec<_>>>()
        };
        let probabilities = match (method, &positions[..]) {
            ("softmax", _) => {
                return self.softmax(classes, &Vec::from_iter(positions.into_iter().zip(sums)));
            }
            ("simplemax", _) => self.shares(&sums)?,
            (_, &[first, second]) => {
                // The standard has no use for such terms, and evaluators differ on them.
                if tables[1].children().next().is_some() {
                    return Err(refuse("a binary RegressionModel with terms in its second table"));
                }
                let probability = unlinked(self, sums[0])?;
                return self.binary(classes, [first, second], probability, sums[0]);
            }
            _ if self.is_ordinal(model) => {
                let cumulative = each(self, others)?;
                self.differences(&cumulative)?
            }
            ("none", _) => {
                let rest = self.linear(others.iter().map(|&sum| (sum, -1.0)).collect(), 1.0)?;
                [others, &[rest]].concat()
            }
            // One class against the rest, as versions before 4.4 were read.
            ("logit", _) => {
                let each = each(self, &sums)?;
                self.shares(&each)?
            }
            _ => return Err(model.refused_for(METHOD)),
        };
        self.most_probable(classes, positions.into_iter().zip(probabilities))
    }

    fn is_ordinal(&self, model: Element<'a>) -> bool {
        model.targets().any(|field| {
            let data = field.get("name").and_then(|name| self.dictionary.get(name));
            field.get("optype").or(data.and_then(|it| it.get("optype"))) == Some("ordinal")
        })
    }

    /// A missing number leaves the sum missing, and a missing category adds nothing.
    fn table(&mut self, table: Element<'a>) -> Result<Val> {
        let mut terms = Vec::new();
        for term in table.children() {
            let value = match term.name() {
                "NumericPredictor" => {
                    let number = self.used_number(term.need("name")?)?;
                    self.raised(number, term.number_or("exponent", 1.0)?)?
                }
                "CategoricalPredictor" => {
                    self.indicator(term.need("name")?, term.need("value")?, 0.0)?
                }
                "PredictorTerm" => {
                    let factors = term.all("FieldRef").map(|it| {
                        let number = self.used_number(it.need("field")?)?;
                        self.g.map(number, it.number("mapMissingTo")?.map(Unary::fill))
                    });
                    let factors = factors.collect::<Result<Vec<_>>>()?;
                    self.product(&factors)?
                }
                _ => return Err(term.refused()),
            };
            terms.push((self.rounded(value)?, term.need_number("coefficient")?));
        }
        self.linear(terms, table.number_or("intercept", 0.0)?)
    }

    /// 1 where a field has a value, and 0 where it has another.
    pub fn indicator(&mut self, name: &'a str, level: &str, if_missing: f64) -> Result<Val> {
        let value = self.used(name)?;
        let coded = self.as_code(name, value)?;
        let code = coded.levels.and_then(|levels| levels.position(level));
        self.g.apply(coded.val, INDICATOR.with([code.map_or(-1.0, |it| it as f64), if_missing]))
    }

    pub fn raised(&mut self, number: Val, exponent: f64) -> Result<Val> {
        self.g.map(number, (exponent != 1.0).then(|| Unary::power(exponent)))
    }

    pub fn product(&mut self, factors: &[Val]) -> Result<Val> {
        let Some((&first, rest)) = factors.split_first() else { return self.g.constant(1.0) };
        rest.iter().try_fold(first, |all, &next| self.g.mul(all, next))
    }
}
