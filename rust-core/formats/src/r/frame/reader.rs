//! The graph in the making, with what is known of its values.

use foldhash::{HashMap, HashSet};
use scoredata_model::error::{Error, Result};
use scoredata_model::kernels::Unary;
use scoredata_model::{Builder, Check, Feature, FeatureKind, Gap, NULL, Val};

use super::columns::{Column, level_number};

#[derive(Default)]
pub struct Reader {
    pub g: Builder,
    /// Whether rows with NA have been left out, so that no later step meets one.
    pub omits_gaps: bool,
    /// Whether an ordered factor has been given polynomial contrasts.
    pub has_polynomial_contrasts: bool,
    /// The values that R keeps as sparse vectors.
    pub sparse: HashSet<Val>,
    inputs: HashMap<String, Val>,
    /// The code and the level of each indicator.
    indicators: HashMap<Val, (Val, usize)>,
}

impl Reader {
    /// The input of this name, which is added if it is new.
    pub fn input(&mut self, name: &str) -> Result<Val> {
        if let Some(&known) = self.inputs.get(name) {
            return Ok(known);
        }
        let input = self.g.add_feature(Feature::new(name, FeatureKind::Unused))?;
        self.inputs.insert(name.into(), input);
        Ok(input)
    }

    /// Lets an input take no level but those that it knows.
    pub(super) fn close(&mut self, input: Val) {
        if let Some(feature) = self.g.feature_mut(input) {
            (feature.takes_unseen, feature.unseen_apart) = (false, false);
            // R spells a number in its own way, such as `1e+05`.
            feature.has_typed_levels = matches!(&feature.kind, FeatureKind::Levels(all)
                if all.iter().all(|it| level_number(it).is_some()));
        }
    }

    pub fn number(&mut self, column: &Column) -> Result<Val> {
        let refusal = || {
            let advice = "make dummies of it, or numbers, before the model is fitted";
            Error::unsupported("a factor or text in the place of a number", advice)
        };
        let &(Column::Raw(value) | Column::Number(value) | Column::Logical(value)) = column else {
            return Err(refusal());
        };
        let Some(feature) = self.g.feature_mut(value) else { return Ok(value) };
        let numbers = match &feature.kind {
            // The formula has `factor(x)` too, so any other number is an error anyway.
            FeatureKind::Levels(levels) => levels.iter().map(|it| level_number(it)),
            FeatureKind::Unnamed { .. } => return Err(refusal()),
            _ => {
                feature.kind = FeatureKind::Numeric;
                return Ok(value);
            }
        };
        let numbers = numbers.collect::<Option<_>>().ok_or_else(refusal)?;
        self.close(value);
        self.g.apply(value, Unary::take(numbers, NULL, NULL))
    }

    /// Makes the result NULL where a value is NA.
    pub fn omit(&mut self, value: Val) -> Result<()> {
        self.g.require(value, Check::new(Check::ANY, Gap::Dropped, "R"))
    }

    /// Makes a row fail where a value is NA, unless it has been left out before.
    pub fn require_present(&mut self, value: Val, gap: Gap, step: &str) -> Result<()> {
        match self.omits_gaps {
            true => self.omit(value),
            false => self.g.require(value, Check::new(Check::ANY, gap, step)),
        }
    }

    /// 1 at this level, 0 at any other, and NA for NA.
    pub fn indicator(&mut self, code: Val, level: usize) -> Result<Val> {
        let value = self.g.apply(code, Unary::indicator(level, NULL))?;
        self.indicators.insert(value, (code, level));
        Ok(value)
    }

    /// A weighted sum, in which the indicators of one factor become one table.
    pub fn linear(&mut self, terms: &[(Val, f64)], constant: f64) -> Result<Val> {
        self.g.spend(8 + terms.len())?;
        let found = |term: &(Val, f64)| self.indicators.get(&term.0).copied();
        let code = |term: &(Val, f64)| found(term).map(|it| it.0);
        let mut merged = Vec::new();
        for run in terms.chunk_by(|a, b| code(a).is_some() && code(a) == code(b)) {
            let levels = run.iter().filter_map(|term| Some((found(term)?.1, term.1)));
            let (Some(code), Some(last)) = (code(&run[0]), levels.clone().map(|it| it.0).max())
            else {
                merged.push(run[0]);
                continue;
            };
            let mut weights = vec![0.0; last + 1];
            levels.for_each(|(level, weight)| weights[level] += weight);
            merged.push((self.g.apply(code, Unary::take(weights, 0.0, NULL))?, 1.0));
        }
        if merged.is_empty() { self.g.constant(constant) } else { self.g.linear(merged, constant) }
    }
}
