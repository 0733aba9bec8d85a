//! The raw columns, and what a `MiningField` makes of invalid, extreme and missing values.

use std::rc::Rc;

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{TO_F32, Unary};
use scoredata_model::{Check, Concern, Feature, FeatureKind, GAP, Gap, NULL, Val};

use super::context::{Context, STEP};
use super::interval::ends;
use super::value::{DataType, Levels, Value};
use super::xml::{Element, refuse};

const OUTSIDE: &str = "has a value that the PMML file declares invalid";

/// What a `DataField` says of a field's values.
#[derive(Default)]
struct Domain<'a> {
    valid: Vec<&'a str>,
    invalid: Vec<&'a str>,
    missing: Vec<&'a str>,
    intervals: Vec<Element<'a>>,
}

/// What becomes of an invalid value.
#[derive(Clone, Copy, PartialEq)]
enum Invalid<'a> {
    Fails,
    Stays,
    Missing,
    Becomes(&'a str),
}

impl<'a> Domain<'a> {
    fn of(data: Element<'a>) -> Result<Self> {
        let mut domain = Self { intervals: data.all("Interval").collect(), ..Self::default() };
        for value in data.all("Value") {
            let list = match value.word("property", "valid") {
                "valid" => &mut domain.valid,
                "invalid" => &mut domain.invalid,
                "missing" => &mut domain.missing,
                _ => return Err(value.refused_for("property")),
            };
            list.push(value.need("value")?);
        }
        Ok(domain)
    }
}

impl<'a> Invalid<'a> {
    fn of(field: Element<'a>) -> Result<Self> {
        let replacement = field.get("invalidValueReplacement");
        Ok(match (field.word("invalidValueTreatment", "returnInvalid"), replacement) {
            ("returnInvalid", _) => Self::Fails,
            ("asMissing", _) => Self::Missing,
            ("asIs" | "asValue", Some(replacement)) => Self::Becomes(replacement),
            ("asIs", None) => Self::Stays,
            _ => return Err(field.refused_for("invalidValueTreatment")),
        })
    }
}

/// Whether a `MiningField` inside a segment takes its value just as the model around it has it.
pub fn changes_nothing(field: Element<'_>) -> bool {
    field.attributes().all(|(name, value)| match name {
        "invalidValueTreatment" | "missingValueTreatment" => {
            (value == "returnInvalid") == (name == "invalidValueTreatment")
        }
        "outliers" => value == "asIs",
        _ => name != "missingValueReplacement",
    })
}

impl<'a> Context<'a> {
    /// Adds the raw column of a `DataField` that a `MiningField` names. Any error inside the result
    /// counts only if the field is read.
    pub fn input(&mut self, data: Element<'a>, field: Element<'a>) -> Result<Result<Value<'a>>> {
        let (name, domain) = (data.need("name")?, Domain::of(data)?);
        let mut feature = Feature::new(name, FeatureKind::Unused);
        let of = match DataType::declared_by(data).transpose() {
            Some(Ok(of)) => of,
            None => return Err(data.lacks("dataType")),
            Some(Err(refusal)) => return self.g.add_feature(feature).map(|_| Err(refusal)),
        };
        let invalid = Invalid::of(field)?;
        let is_closed = !domain.valid.is_empty() && invalid != Invalid::Stays;
        let mut levels = None;
        feature.kind = match of {
            DataType::Time => FeatureKind::Time,
            DataType::Text if !is_closed && self.usage.is_computed_with(name) => FeatureKind::Text,
            DataType::Text => {
                let mentions = if is_closed { Vec::new() } else { self.usage.mentions(name) };
                let all = [&domain.valid, &domain.missing, &domain.invalid, &mentions];
                let mut own = Levels::new(of, all.into_iter().flatten())?;
                own.is_open = !is_closed || invalid != Invalid::Fails;
                (feature.takes_unseen, feature.unseen_apart) = (own.is_open, own.is_open);
                feature.tells_nan = own.position(GAP).is_some();
                FeatureKind::Levels(levels.insert(Rc::new(own)).names.clone())
            }
            _ => FeatureKind::Numeric,
        };
        let raw = self.g.add_feature(feature)?;
        let val = self.g.map(raw, (of == DataType::Float).then(|| TO_F32.alone()))?;
        self.treat(Value { levels, ..Value::new(val, of) }, field, true).map(Ok)
    }

    /// The same for a field of a model inside another.
    pub fn treat_again(&mut self, value: Value<'a>, field: Element<'a>) -> Result<Value<'a>> {
        let own = field.attributes().filter(|it| it.0 != "importance").collect();
        let key = (value.val, own, self.active);
        if !self.treated.contains_key(&key) {
            let treated = self.treat(value.clone(), field, false)?;
            self.treated.insert(key.clone(), treated);
        }
        Ok(self.treated[&key].clone().with_fault(value.fault))
    }

    fn treat(&mut self, value: Value<'a>, field: Element<'a>, is_raw: bool) -> Result<Value<'a>> {
        let name = field.need("name")?;
        let data = self.dictionary.get(name).copied();
        self.reread(data.map_or(0, Element::size))?;
        let domain = data.map(Domain::of).transpose()?.unwrap_or_default();
        let replacement = field.get("missingValueReplacement");
        let treated = match value.levels.clone() {
            Some(levels) => self.treat_levels(value.val, &levels, &domain, field),
            None => self.treat_plain(value, &domain, field, is_raw),
        };
        let treated = treated.map_err(|error| error.at(format_args!("field {}", quote(name))))?;
        if field.word("missingValueTreatment", "") == "returnInvalid" && replacement.is_none() {
            let is_missing = self.is_missing(treated.val)?;
            let words = "is NULL, which the PMML file does not allow";
            self.fail(is_missing, Concern::Invalid, Some(words.into()))?;
        }
        Ok(treated)
    }

    /// Works out once what becomes of each level.
    fn treat_levels(
        &mut self,
        code: Val,
        levels: &Rc<Levels>,
        domain: &Domain<'a>,
        field: Element<'a>,
    ) -> Result<Value<'a>> {
        self.reread(levels.size())?;
        let lists = [&domain.valid, &domain.invalid, &domain.missing];
        let [valid, invalid, missing] = lists.map(|names| Levels::new(levels.of, names));
        let (valid, invalid, missing) = (valid?, invalid?, missing?);
        let (rule, fill) = (Invalid::of(field)?, field.get("missingValueReplacement"));
        let names = levels.names.iter().map(|name| Some(name.as_str()));
        // `None` is any other value.
        let fates = names.chain(levels.is_open.then_some(None)).map(|name| {
            let is_in = |list: &Levels| name.is_some_and(|name| list.position(name).is_some());
            match is_in(&invalid) || !valid.names.is_empty() && !is_in(&valid) {
                _ if is_in(&missing) => (name, Invalid::Missing),
                true => (name, rule),
                false => (name, Invalid::Stays),
            }
        });
        let fates: Vec<_> = fates.collect();
        if fill.is_none() && fates.iter().all(|it| it.1 == Invalid::Stays) {
            return Ok(Value::coded(code, Rc::clone(levels)));
        } else if fates.iter().any(|it| it.1 == Invalid::Fails) {
            let flags = fates.iter().map(|it| f64::from(it.1 == Invalid::Fails)).collect();
            let fails = self.g.apply(code, Unary::take(flags, 0.0, 0.0))?;
            self.fail(fails, Concern::Unseen, Some(OUTSIDE.into()))?;
        }
        let mut kept = Levels::new(levels.of, fill)?;
        let gap = if kept.names.is_empty() { NULL } else { 0.0 };
        let mut table = Vec::new();
        for fate in fates {
            table.push(match fate {
                (Some(name), Invalid::Stays) | (_, Invalid::Becomes(name)) => {
                    kept.add(name)?.map_or(gap, |position| position as f64)
                }
                (None, Invalid::Stays) => {
                    kept.is_open = true;
                    kept.names.len() as f64
                }
                _ => gap,
            });
        }
        let position = self.g.apply(code, Unary::take(table, gap, gap))?;
        self.level_at(position, Rc::new(kept))
    }

    fn treat_plain(
        &mut self,
        mut value: Value<'a>,
        domain: &Domain<'a>,
        field: Element<'a>,
        is_raw: bool,
    ) -> Result<Value<'a>> {
        let (nothing, rule) = (self.missing(value.of)?, Invalid::of(field)?);
        if !Levels::new(value.of, &domain.missing)?.names.is_empty() {
            let is_marker = self.is_among(&value, &domain.missing)?;
            value = self.pick(is_marker, &nothing, &value)?;
        }
        let misfit = if is_raw { self.misfit(value.val, value.of)? } else { None };
        if let (Some(misfit), Invalid::Fails | Invalid::Stays) = (misfit, rule) {
            let kind = if value.of == DataType::Boolean { "a boolean" } else { "an integer" };
            self.fail(misfit, Concern::Invalid, Some(format!("must be {kind}")))?;
        }
        let is_continuous = domain.valid.is_empty() && domain.invalid.is_empty();
        let outside = match (&domain.intervals[..], rule) {
            // The commonest case by far needs no column of its own.
            (&[only], Invalid::Fails) if is_raw && is_continuous && value.of.is_number() => {
                let range = ends(only, value.of)?;
                let words = format!(
                    "lies outside {} to {}, which the PMML file declares its valid values",
                    only.number_or("leftMargin", f64::NEG_INFINITY)? as f32,
                    only.number_or("rightMargin", f64::INFINITY)? as f32,
                );
                let check = Check::new(range, Gap::Taken, STEP);
                self.g.require(value.val, Check { message: Some(words.into()), ..check })?;
                None
            }
            _ => self.is_outside(&value, domain)?,
        };
        let tamed = self.without_outliers(&value, field)?;
        let invalid = self.any([outside, misfit.filter(|_| rule != Invalid::Fails)])?;
        let treated = match (invalid, rule) {
            (None, _) => tamed,
            (Some(_), Invalid::Stays) if tamed.val == value.val => tamed,
            (Some(invalid), Invalid::Stays) => self.pick(invalid, &value, &tamed)?,
            (Some(invalid), Invalid::Missing) => self.pick(invalid, &nothing, &tamed)?,
            (Some(invalid), Invalid::Becomes(other)) => {
                let other = self.literal(value.of, other)?;
                self.pick(invalid, &other, &tamed)?
            }
            (Some(invalid), Invalid::Fails) => {
                let is_category = domain.intervals.is_empty();
                let concern = if is_category { Concern::Unseen } else { Concern::Invalid };
                self.fail(invalid, concern, Some(OUTSIDE.into()))?;
                self.pick(invalid, &nothing, &tamed)?
            }
        };
        self.or_else(treated, field.get("missingValueReplacement"))
    }

    /// Whether a value is present and invalid, if any value is.
    fn is_outside(&mut self, value: &Value<'a>, domain: &Domain<'a>) -> Result<Option<Val>> {
        let mut insides = Vec::new();
        if !domain.valid.is_empty() {
            insides.push(Some(self.is_among(value, &domain.valid)?));
        }
        for &interval in &domain.intervals {
            if !value.of.is_number() {
                return Err(refuse("an Interval of what is no number"));
            }
            insides.push(Some(self.is_within(value.val, ends(interval, value.of)?)?));
        }
        let unlisted = self.any(insides)?.map(|inside| self.not(inside)).transpose()?;
        let is_listed = !Levels::new(value.of, &domain.invalid)?.names.is_empty();
        let listed = is_listed.then(|| self.is_among(value, &domain.invalid)).transpose()?;
        self.any([unlisted, listed])?.map(|outside| self.surely(outside)).transpose()
    }

    fn without_outliers(&mut self, value: &Value<'a>, field: Element<'a>) -> Result<Value<'a>> {
        let treatment = field.word("outliers", "asIs");
        if treatment == "asIs" || !value.of.is_number() {
            return Ok(value.clone());
        }
        let end = |name, default| match field.get(name) {
            Some(text) => value.of.number(text).ok_or_else(|| field.damaged(name)),
            None => Ok::<_, Error>(default),
        };
        let (low, high) = (end("lowValue", f64::NEG_INFINITY)?, end("highValue", f64::INFINITY)?);
        let val = match treatment {
            "asExtremeValues" => self.g.apply(value.val, Unary::clamp(low, high))?,
            "asMissingValues" => {
                let is_usual = self.is_within(value.val, [low, high])?;
                self.choose(is_usual, value.val, NULL)?
            }
            _ => return Err(field.refused_for("outliers")),
        };
        Ok(Value::new(val, value.of))
    }
}
