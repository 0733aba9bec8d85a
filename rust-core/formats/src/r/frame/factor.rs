//! Gives a column the levels that a step or a model knows. Levels are matched by name.

use std::rc::Rc;

use foldhash::HashMap;
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;
use scoredata_model::{Check, Concern, FeatureKind, Gap, NULL, Val};

use super::columns::{Column, Factor, level_number};
use super::reader::Reader;
use crate::levels::{Codes, code_numbers};

impl Reader {
    /// A column with the levels that it has, if those are known.
    pub fn as_factor(&mut self, column: &Column) -> Result<Option<Factor>> {
        match column {
            Column::Factor(factor) => Ok(Some(factor.clone())),
            &Column::Stored { input, ref levels, is_ordered, is_open } => {
                let factor = self.levels_of_input(input, levels.clone())?;
                if !is_open {
                    self.close(input);
                }
                Ok(Some(Factor { is_ordered, ..factor }))
            }
            _ => Ok(None),
        }
    }

    fn levels_of_input(&mut self, input: Val, levels: Rc<[String]>) -> Result<Factor> {
        levels.iter().try_for_each(|level| self.g.spend(4 + level.len() / 8))?;
        let listed = levels.iter().zip(0..).map(|(it, code)| (&**it, f64::from(code))).collect();
        let codes = Codes { listed, other: Some(levels.len() as f64), missing: NULL };
        let code = codes.add(input, &mut self.g)?;
        Ok(Factor { code, levels, is_ordered: false, source: Some(input) })
    }

    /// A column with just these levels. Any other is unseen, which is an error by default.
    pub fn factor(&mut self, column: &Column, levels: Rc<[String]>) -> Result<Factor> {
        self.recode(column, levels, None)
    }

    /// The same, but where `other` is given, any other level becomes the one at that position.
    pub fn recode(
        &mut self,
        column: &Column,
        levels: Rc<[String]>,
        other: Option<usize>,
    ) -> Result<Factor> {
        let (count, is_ordered) = (levels.len() as f64, column.is_ordered());
        let stranger = other.map_or(count, |position| position as f64);
        let own = match column {
            Column::Labels { is_listed: true, .. } if other.is_some() => {
                let what = "a rule for other levels after factor() with its own levels";
                return Err(Error::unsupported(what, "make the factor before the model is fitted"));
            }
            Column::Labels { of, .. } => return self.recode(of, levels, other),
            &Column::Raw(input) if !self.is_numeric(input) => {
                Some(self.levels_of_input(input, levels.clone())?)
            }
            _ => self.as_factor(column)?,
        };
        let (mut code, may_be_strange) = match own {
            Some(own) => {
                let places: HashMap<&str, u32> = levels.iter().map(|it| &**it).zip(0..).collect();
                let place = |it: &String| places.get(&**it).map_or(stranger, |&at| at.into());
                let table: Vec<f64> = own.levels.iter().map(place).collect();
                own.source.filter(|_| other.is_none()).inspect(|&input| self.close(input));
                let (may_be_strange, beyond) = (table.contains(&count), other.map(|_| stranger));
                let take = Unary::take(table, beyond.unwrap_or(NULL), NULL);
                (self.g.apply(own.code, take)?, may_be_strange)
            }
            None => {
                let numbers = levels.iter().zip(0..);
                let listed =
                    numbers.filter_map(|(it, at)| Some((level_number(it)?, f64::from(at))));
                let number = self.number(column)?;
                let code = code_numbers(number, listed.collect(), [stranger, NULL], &mut self.g)?;
                (code, true)
            }
        };
        if may_be_strange && other.is_none() {
            let check = Check::new([0.0, count - 1.0], Gap::Taken, "the model");
            self.g.require(code, Check { concern: Concern::Unseen, ..check })?;
            code = self.g.apply(code, Unary::replace(count, NULL))?;
        }
        Ok(Factor { code, levels, is_ordered, source: None })
    }

    fn is_numeric(&mut self, input: Val) -> bool {
        self.g.feature_mut(input).is_some_and(|it| matches!(it.kind, FeatureKind::Numeric))
    }

    /// The code of an input that was a factor, but whose levels the user must name. The trees
    /// treat all positions from `alike_from` on alike.
    pub fn unnamed(&mut self, column: &Column, alike_from: usize) -> Option<Val> {
        let &Column::Raw(input) = column else { return None };
        let feature = self.g.feature_mut(input)?;
        matches!(feature.kind, FeatureKind::Unused).then(|| {
            feature.kind = FeatureKind::Unnamed { count: 0, count_is_exact: false, alike_from };
            input
        })
    }

    /// A column as `data.matrix` has it, in which a factor is the position of its level, from 1.
    pub fn coded(&mut self, column: &Column) -> Result<Val> {
        let Some(levels) = column.levels() else { return self.number(column) };
        let factor = self.factor(column, levels)?;
        self.g.add(factor.code, 1.0)
    }
}
