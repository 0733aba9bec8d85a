//! Fills a row with converted values, and applies the options to those that are flawed.

use super::converter::{Converter, Rules};
use super::hashed::HashedLevels;
use super::level_index::LevelIndex;
use super::level_names::LevelNames;
use super::messages::Complaint;
use super::{Flaw, Row, Value, ValueType, list, list_names};
use crate::error::{Error, Result, quote};
use crate::model::{Feature, FeatureKind, Schema};
use crate::options::{LevelSource, Options, Policy};

#[derive(Debug)]
struct Input {
    name: String,
    converter: Converter,
    /// What an unseen level is encoded as, if not as a missing value.
    unseen: Option<f64>,
}

/// Turns a user's values into a [`Row`]. An *input* is the position of a feature in the model,
/// or that of the offset, which follows the features.
#[derive(Debug)]
pub struct Encoder {
    inputs: Vec<Input>,
    rules: Rules,
    options: Options,
}

impl Encoder {
    /// Makes the encoder for a model. `levels` is the content of the file that the option
    /// `levels` names.
    pub fn new(schema: &Schema, options: &Options, levels: Option<&[u8]>) -> Result<Self> {
        let names = match (&options.levels, levels) {
            (_, Some(file)) => LevelNames::parse(file)?,
            (Some(LevelSource::File(name)), None) => {
                return Err(Error::Option(format!("the levels file {} is absent", quote(name))));
            }
            _ => LevelNames::default(),
        };
        let as_codes = options.levels == Some(LevelSource::Codes);
        let (mut inputs, mut nameless) = (Vec::new(), Vec::new());
        for feature in &schema.features {
            match converter(feature, names.of(feature)?, as_codes) {
                Some(converter) => inputs.push(Input {
                    name: feature.name.clone(),
                    converter,
                    unseen: feature.unseen_position().map(|position| position as f64),
                }),
                None => nameless.push(quote(&feature.name)),
            }
        }
        if !nameless.is_empty() {
            return Err(Error::Option(format!(
                "the model file has no usable level names for {}, so a value could be a name or a \
                 code; give {} with {{\"feature\": [\"level\", ...]}} in the order of training, \
                 or {} if the data holds the codes",
                list(nameless),
                options.spelling.of("levels", "FILE.json"),
                options.spelling.of("levels", "codes"),
            )));
        }
        inputs.extend(schema.offset.clone().map(|name| Input {
            name,
            converter: Converter::Offset,
            unseen: None,
        }));
        let rules = Rules {
            matching: options.matching,
            takes_times: schema.takes_times,
            precision: schema.precision,
            marker: options.missing.or(schema.missing_marker).unwrap_or(f64::NAN),
        };
        Ok(Self { inputs, rules, options: options.clone() })
    }

    /// A row in which every input is missing.
    pub fn row(&self) -> Row {
        Row::new(self.inputs.iter().map(|input| input.converter.missing()).collect())
    }

    /// The names of an input's levels, if it takes names.
    pub fn levels(&self, input: usize) -> Option<&[String]> {
        self.index(input).map(LevelIndex::names)
    }

    /// Whether `text` is exactly the name of one of an input's levels.
    #[inline]
    pub fn is_level(&self, input: usize, text: &[u8]) -> bool {
        self.index(input).is_some_and(|index| index.exact(text).is_some())
    }

    /// Checks at planning that an input can take a column. `type_name` is the host's word for it.
    pub fn check_type(&self, input: usize, kind: ValueType, type_name: &str) -> Result<()> {
        let Input { name, converter, .. } = &self.inputs[input];
        let takes_times = match converter {
            Converter::Named { .. } | Converter::Hashed(_) => true,
            Converter::Numeric => self.rules.takes_times,
            _ => false,
        };
        let advice = match kind {
            ValueType::Other => "pass a number, a string or a boolean",
            ValueType::Time if !takes_times => {
                "the model does not say how times became numbers, so convert it as in training"
            }
            _ => return Ok(()),
        };
        Err(Error::Binding(format!(
            "feature {} (number {} of {}) cannot take the type {type_name}; {advice}. The model's \
             columns are, in order: {}",
            quote(name),
            input + 1,
            self.inputs.len(),
            list_names(self.inputs.iter().map(|input| input.name.as_str())),
        )))
    }

    /// Converts a value, or says why that cannot be done. No policy is applied.
    #[inline]
    pub fn convert(&self, input: usize, value: Value<'_>) -> Result<f64, Flaw> {
        self.inputs[input].converter.convert(value, &self.rules)
    }

    /// Encodes one value of a row that was [reset](Row::reset). Returns the flaw that an option
    /// accepted, if there was one.
    #[inline]
    pub fn encode(&self, input: usize, value: Value<'_>, row: &mut Row) -> Result<Option<Flaw>> {
        match self.convert(input, value) {
            Ok(number) => {
                row.values[input] = number;
                Ok(None)
            }
            Err(flaw) => self.tolerate(input, value, flaw, row),
        }
    }

    /// Encodes a whole row from its values, in the model's order.
    pub fn encode_row<'a>(
        &self,
        values: impl IntoIterator<Item = Value<'a>>,
        row: &mut Row,
    ) -> Result<()> {
        row.reset();
        let mut count = 0;
        for value in values {
            if count < self.inputs.len() {
                self.encode(count, value, row)?;
            }
            count += 1;
        }
        if count != self.inputs.len() {
            let names = self.inputs.iter().map(|input| input.name.as_str());
            return Err(super::binding::wrong_count(names.collect(), count));
        }
        Ok(())
    }

    /// Describes a flawed value in a few words, for a list of warnings.
    pub fn warning(&self, input: usize, value: Value<'_>, flaw: Flaw) -> String {
        self.complaint(input, value, flaw).summary()
    }

    /// What the options make of a flaw.
    pub(crate) fn policy(&self, flaw: Flaw) -> Policy {
        match flaw {
            Flaw::Null => self.options.null,
            Flaw::Unseen => self.options.unseen,
            Flaw::Invalid => self.options.invalid,
            Flaw::Ambiguous => Policy::Error,
        }
    }

    fn tolerate(
        &self,
        input: usize,
        value: Value<'_>,
        flaw: Flaw,
        row: &mut Row,
    ) -> Result<Option<Flaw>> {
        let Input { converter, unseen, .. } = &self.inputs[input];
        let policy = self.policy(flaw);
        if policy == Policy::Error {
            return Err(self.complaint(input, value, flaw).error());
        }
        // No tree has a branch for a missing offset.
        row.is_null |= policy == Policy::Null || matches!(converter, Converter::Offset);
        // To a trainer that tells the two apart, empty text is one more unseen level.
        let is_unseen = flaw == Flaw::Unseen || matches!(value, Value::Text([]) | Value::Field([]));
        row.values[input] = unseen.filter(|_| is_unseen).unwrap_or(converter.missing());
        row.count(flaw);
        Ok(Some(flaw))
    }

    fn complaint<'a>(&'a self, input: usize, value: Value<'a>, flaw: Flaw) -> Complaint<'a> {
        let feature = &self.inputs[input].name;
        Complaint { feature, levels: self.index(input), value, flaw, options: &self.options }
    }

    #[inline]
    fn index(&self, input: usize) -> Option<&LevelIndex> {
        match &self.inputs[input].converter {
            Converter::Named { index, .. } => Some(index),
            _ => None,
        }
    }
}

/// The converter for a feature, or `None` if nothing says what its levels are called.
fn converter(feature: &Feature, given: Option<Vec<String>>, as_codes: bool) -> Option<Converter> {
    let named = |names, last| Converter::Named { index: LevelIndex::new(names), last: last as u32 };
    let positions = |count: usize, is_exact| Converter::Positions {
        last: count as f64,
        unseen_from: if is_exact { count as f64 } else { f64::INFINITY },
    };
    Some(match (&feature.kind, given) {
        (FeatureKind::Numeric, _) => Converter::Numeric,
        (FeatureKind::Hashed { hash, known }, _) => {
            Converter::Hashed(HashedLevels { hash: *hash, known: known.clone() })
        }
        (FeatureKind::Levels(stored), None) if as_codes => positions(stored.len(), true),
        (FeatureKind::Levels(stored), given) => {
            named(given.unwrap_or_else(|| stored.clone()), stored.len())
        }
        (FeatureKind::Codes { count } | FeatureKind::Unnamed { count, .. }, Some(names)) => {
            named(names, *count)
        }
        (FeatureKind::Codes { count }, None) => Converter::Truncated { count: *count as f64 },
        (FeatureKind::Unnamed { count, count_is_exact }, None) if as_codes => {
            positions(*count, *count_is_exact)
        }
        (FeatureKind::Unnamed { .. }, None) => return None,
    })
}
