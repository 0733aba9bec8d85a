//! Fills a row with converted values, and applies the options to those that are flawed.

use super::converter::{Converter, InputKind};
use super::doubts::Doubt;
use super::level_index::LevelIndex;
use super::levels_file::{Given, LevelsFile};
use super::messages::Complaint;
use super::rules::Rules;
use super::value::unpadded;
use super::{ColumnType, Fault, Flaw, Row, RowFlags, Tolerated, Value, list, list_names};
use crate::error::{Error, Result, quote};
use crate::model::{CastFill, Feature, GAP, Minds, NAN, Schema, TextList, Zeros};
use crate::options::{LevelSource, Matching, Options, Policy};

#[derive(Debug)]
struct Input {
    name: String,
    converter: Converter,
    /// What an unseen level is encoded as, if not as a missing value.
    unseen: Option<f64>,
    /// Whether the pipeline scores an unseen level by its own rule.
    takes_unseen: bool,
    /// What NULL is encoded as.
    null: f64,
    /// Why NULL is an error although no option says so.
    refuses_null: Option<&'static str>,
    needs_value: bool,
    cast_fills: Vec<CastFill>,
    /// What NaN is encoded as, if not as NULL is.
    nan: Option<f64>,
    minds_type: bool,
    /// Whether the reader may have given it another feature's levels.
    has_inferred_levels: bool,
}

impl Input {
    fn new(feature: &Feature, converter: Converter, rules: &Rules, options: &Options) -> Self {
        let is_auto = options.null.is_none();
        let level =
            |name| converter.knows(name).then(|| converter.convert(Value::Text(name), rules));
        let gap = level(GAP.as_bytes()).filter(|_| is_auto && !feature.tells_nan);
        Self {
            name: feature.name.clone(),
            unseen: feature.unseen_position().map(|position| position as f64),
            takes_unseen: feature.takes_unseen,
            null: gap.and_then(Result::ok).unwrap_or(converter.missing()),
            refuses_null: feature.refuses_null.filter(|_| is_auto && gap.is_none()),
            needs_value: feature.needs_value,
            cast_fills: feature.cast_fills.clone(),
            nan: feature.tells_nan.then(|| level(b"NaN").and_then(Result::ok).unwrap_or(NAN)),
            minds_type: feature.minds != Minds::None,
            has_inferred_levels: feature.inferred.is_some(),
            converter,
        }
    }
}

/// Why the options do not accept a value, before that is put into words.
pub(super) enum Refusal {
    Flawed(Flaw),
    MayBePadded,
}

/// Turns a user's values into a [`Row`]. An *input* is the position of a feature in the model,
/// or that of the segment's column or the offset, which follow the features.
#[derive(Debug)]
pub struct Encoder {
    inputs: Vec<Input>,
    rules: Rules,

    pub(super) doubts: Vec<Doubt>,
    pub(super) options: Options,
}

impl Encoder {
    /// Makes the encoder for a model. `levels` is the content of the file that the option
    /// `levels` names.
    pub fn new(schema: &Schema, options: &Options, levels: Option<&[u8]>) -> Result<Self> {
        let rules = rules(schema, options)?;
        let given = match (&options.levels, levels) {
            (_, Some(file)) => LevelsFile::parse(file)?.apply_to(schema)?,
            (Some(LevelSource::File(name)), None) => {
                return Err(Error::Option(format!("the levels file {} is absent", quote(name))));
            }
            (source, None) => {
                schema.features.iter().map(|_| source.as_ref().map(|_| Given::Codes)).collect()
            }
        };
        let (mut inputs, mut nameless) = (Vec::new(), Vec::new());
        let given = given.into_iter().chain([None]);
        for (feature, given) in schema.features.iter().chain(&schema.segment).zip(given) {
            match Converter::new(feature, given, &rules) {
                Some(converter) => inputs.push(Input::new(feature, converter, &rules, options)),
                None => nameless.push(quote(&feature.name)),
            }
        }
        if !nameless.is_empty() {
            return Err(Error::Option(format!(
                "the model file has no usable level names for {}, so a value could be a name or a \
                 code; give {} with {{\"feature\": [\"level\", ...]}} in the order of training, and \
                 {{\"feature\": \"codes\"}} for one that holds plain numbers, or {} if all do",
                list(nameless),
                options.spelling.of("levels", "FILE.json"),
                options.spelling.of("levels", "codes"),
            )));
        }
        inputs.extend(
            schema.offset.iter().map(|it| Input::new(it, Converter::Offset, &rules, options)),
        );
        Ok(Self { inputs, rules, doubts: Doubt::all(schema, options), options: options.clone() })
    }

    /// A row in which every input is NULL.
    pub fn row(&self) -> Row {
        let values = self.inputs.iter().map(|input| input.null).collect();
        Row { values, flags: RowFlags::default(), texts: TextList::default() }
    }

    /// The number of inputs.
    #[inline]
    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    pub(crate) fn name(&self, input: usize) -> &str {
        &self.inputs[input].name
    }

    pub(super) fn converter(&self, input: usize) -> &Converter {
        &self.inputs[input].converter
    }

    pub(super) fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Whether the only flaw of a number is to be missing, and NaN then stands for that.
    pub(super) fn takes_gaps_as_they_are(&self, input: usize) -> bool {
        matches!(self.inputs[input].converter, Converter::Numeric | Converter::Single)
            && self.policy(input, Flaw::Null) == Policy::Missing
            && !self.tells_nan(input)
    }

    /// Whether the model leaves it to the table which type an input has.
    pub fn minds_type(&self, input: usize) -> bool {
        self.inputs[input].minds_type
    }

    /// Whether NaN and NULL mean different things to an input.
    pub fn tells_nan(&self, input: usize) -> bool {
        self.inputs[input].nan.is_some()
    }

    /// What fills an input's gaps, where that depends on the column's type.
    pub fn cast_fills(&self, input: usize) -> &[CastFill] {
        &self.inputs[input].cast_fills
    }

    /// What values an input takes.
    #[inline]
    pub fn kind(&self, input: usize) -> InputKind {
        self.inputs[input].converter.kind()
    }

    /// The names of an input's levels, if it takes names.
    pub fn levels(&self, input: usize) -> Option<&[String]> {
        self.index(input).map(LevelIndex::names)
    }

    /// The name of the level that is encoded as `lane`, if there is one.
    pub(crate) fn level_of(&self, input: usize, lane: f64) -> Option<&str> {
        let index = self.index(input)?;
        index
            .names()
            .iter()
            .zip(0..)
            .find(|(_, level)| index.code(*level) == lane)
            .map(|it| &**it.0)
    }

    /// Whether `text` is exactly a level that an input is known to have had.
    #[inline]
    pub fn is_level(&self, input: usize, text: &[u8]) -> bool {
        self.inputs[input].converter.knows(text)
    }

    /// Whether an input scores text that it does not know, so that tidying text changes a score.
    pub fn takes_text_literally(&self, input: usize) -> bool {
        match self.inputs[input].converter {
            Converter::Named { matching, .. } => matching == Matching::Literal,
            Converter::Hashed(_) => self.rules.matching == Matching::Exact,
            Converter::Text => true,
            _ => false,
        }
    }

    /// The string that means to an input what `value` does, unless that is flawed.
    pub fn spelling(&self, input: usize, value: Value<'_>) -> Result<Vec<u8>, Flaw> {
        match &self.inputs[input].converter {
            Converter::Unused | Converter::Text | Converter::Time => {
                Ok(value.to_text().into_owned().into_bytes())
            }
            Converter::Named { index, matching } => {
                let level = index.find(value, *matching)?;
                Ok(index.names()[level as usize].clone().into_bytes())
            }
            Converter::Hashed(levels) => levels.spelling(value, &self.rules),
            _ => Converter::Offset.convert(value, &self.rules).map(|number| {
                let text = value.to_text();
                let is_plain = fast_float2::parse::<f64, _>(&*text).is_ok();
                if is_plain { text } else { Value::Double(number).to_text() }
                    .into_owned()
                    .into_bytes()
            }),
        }
    }

    /// Checks at planning that an input can take a column.
    pub fn check_type(&self, input: usize, kind: &ColumnType) -> Result<()> {
        let Input { name, converter, cast_fills, .. } = &self.inputs[input];
        let objection = match *kind {
            ColumnType::Decimal { scale, .. } => {
                cast_fills.iter().find_map(|it| it.objection(scale))
            }
            _ => None,
        };
        let takes_times = match converter {
            Converter::Named { .. } | Converter::Hashed(_) | Converter::Unused => true,
            Converter::Text | Converter::Time => true,
            Converter::Numeric | Converter::Single => self.rules.takes_times,
            _ => false,
        };
        let advice = match kind {
            ColumnType::Any if cast_fills.iter().any(CastFill::is_in_doubt) => {
                "Spark's Imputer fills its gaps by the column's type, so declare the one of training"
            }
            _ if !kind.is_plain() => "pass a number, a string or a boolean",
            _ if kind.is_time() && !takes_times => {
                "the model does not say how times became numbers, so convert it as in training"
            }
            _ => match &objection {
                Some(reason) => reason,
                None => return Ok(()),
            },
        };
        Err(Error::Binding(format!(
            "feature {} (number {} of {}) cannot take the type {kind}; {advice}. The model's \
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

    /// Encodes one value under the options, and records a flaw that they accept.
    #[inline]
    pub(super) fn encode(
        &self,
        input: usize,
        value: Value<'_>,
        flags: &mut RowFlags,
        tolerated: &mut Tolerated,
    ) -> Result<f64, Refusal> {
        self.convert(input, value).or_else(|flaw| {
            tolerated.count(flaw);
            self.tolerate(input, value, flaw, flags)
        })
    }

    /// Encodes a whole row from its values, in the model's order. A pipeline's checks come later.
    #[inline]
    pub(crate) fn encode_row<'a>(
        &self,
        values: impl IntoIterator<Item = Value<'a>>,
        row: &mut Row,
    ) -> Result<(), Fault> {
        row.flags = RowFlags::default();
        row.texts.clear();
        let mut count = 0;
        for value in values {
            if let Some(number) = row.values.get_mut(count) {
                *number = match self.inputs[count].converter.shortcut(value, &self.rules) {
                    Some(number) => number,
                    None => self.encode_rare(count, value, &mut row.flags, &mut row.texts)?,
                };
            }
            count += 1;
        }
        if count != self.inputs.len() {
            let names = self.inputs.iter().map(|input| input.name.as_str());
            let error = super::binding::wrong_count(names.collect(), count);
            return Err(Fault { row: 0, array: None, error });
        }
        Ok(())
    }

    #[inline(never)]
    fn encode_rare(
        &self,
        input: usize,
        value: Value<'_>,
        flags: &mut RowFlags,
        texts: &mut TextList,
    ) -> Result<f64, Fault> {
        match self.encode(input, value, flags, &mut Tolerated::default()) {
            Ok(lane) => Ok(self.keep_text(input, value, lane, texts)),
            Err(refusal) => Err(self.refuse(input, value, refusal)),
        }
    }

    /// The lane of a value that was converted to `lane`. That of a text is its position in `texts`.
    #[inline]
    pub(crate) fn keep_text(
        &self,
        input: usize,
        value: Value<'_>,
        lane: f64,
        texts: &mut TextList,
    ) -> f64 {
        match (&self.inputs[input].converter, value) {
            (Converter::Text, _) if lane.is_nan() => lane,
            (Converter::Text, Value::Padded(text)) => {
                texts.push(&Value::Text(unpadded(text)).to_text())
            }
            (Converter::Text, _) => texts.push(&value.to_text()),
            _ => lane,
        }
    }

    /// Fails for a row that is fine, but holds a value in doubt.
    #[inline]
    pub(crate) fn doubt_row(&self, row: &Row) -> Result<(), Fault> {
        match self.doubts.iter().find(|it| it.holds(row.values[it.feature]) && !row.is_null()) {
            None => Ok(()),
            Some(doubt @ &Doubt { feature, .. }) => {
                let error = doubt.error(self.name(feature), row.values[feature]);
                Err(Fault { row: 0, array: Some(feature), error })
            }
        }
    }

    #[cold]
    fn refuse(&self, input: usize, value: Value<'_>, refusal: Refusal) -> Fault {
        let error = match refusal {
            Refusal::Flawed(flaw) => self.complaint(input, value, flaw).error(),
            Refusal::MayBePadded => self.complaint(input, value, Flaw::Unseen).padding_error(),
        };
        Fault { row: 0, array: Some(input), error }
    }

    /// Describes a flawed value in a few words, for a list of warnings.
    pub fn warning(&self, input: usize, value: Value<'_>, flaw: Flaw) -> String {
        self.complaint(input, value, flaw).summary()
    }

    /// What an unseen level is encoded as, if it is scored.
    pub(crate) fn unseen_lane(&self, input: usize) -> Option<f64> {
        let Input { converter, unseen, .. } = &self.inputs[input];
        let is_scored = self.policy(input, Flaw::Unseen) == Policy::Missing;
        is_scored.then(|| unseen.unwrap_or(converter.missing()))
    }

    /// What the options make of a flaw.
    pub(crate) fn policy(&self, input: usize, flaw: Flaw) -> Policy {
        match flaw {
            Flaw::Null if self.inputs[input].refuses_null.is_some() => Policy::Error,
            Flaw::Null => self.options.null.unwrap_or(Policy::Missing),
            Flaw::Unseen if self.inputs[input].takes_unseen => {
                self.options.unseen.unwrap_or(Policy::Missing)
            }
            Flaw::Unseen => self.options.unseen.unwrap_or(Policy::Error),
            Flaw::Invalid => self.options.invalid,
            Flaw::Ambiguous => Policy::Error,
        }
    }

    fn tolerate(
        &self,
        input: usize,
        value: Value<'_>,
        flaw: Flaw,
        flags: &mut RowFlags,
    ) -> Result<f64, Refusal> {
        let Input { converter, unseen, takes_unseen, null, nan, .. } = &self.inputs[input];
        let policy = self.policy(input, flaw);
        // Another spelling of a level would score as a stranger, with nothing to show it.
        let is_respelled =
            || self.index(input).is_some_and(|it| it.fit(value, Matching::Loose).is_ok());
        let is_by_rule = flaw == Flaw::Unseen && self.options.unseen.is_none();
        let may_be_char = flaw == Flaw::Unseen
            && self.options.doubts_padding
            && matches!(value, Value::Text(text) if converter.knows(unpadded(text)));
        if may_be_char {
            return Err(Refusal::MayBePadded);
        } else if policy == Policy::Error || is_by_rule && is_respelled() {
            return Err(Refusal::Flawed(flaw));
        }
        // No tree has a branch for a missing offset.
        flags.is_null |= policy == Policy::Null || matches!(converter, Converter::Offset);
        flags.unseen |= flaw == Flaw::Unseen;
        flags.invalid |= flaw == Flaw::Invalid;
        Ok(match (flaw, value, converter) {
            (Flaw::Unseen, Value::Text(text) | Value::Field(text), Converter::Hashed(levels)) => {
                (levels.hash)(text).into()
            }
            (Flaw::Unseen, Value::Padded(text), Converter::Hashed(levels)) => {
                (levels.hash)(unpadded(text)).into()
            }
            (Flaw::Unseen, ..) => unseen.unwrap_or(converter.missing()),
            // pandas reads an empty field as a gap.
            (Flaw::Null, Value::Field([]), _) if *takes_unseen => *null,
            // To a trainer that tells the two apart, empty text is one more unseen level.
            (_, Value::Text([]) | Value::Field([]), _) if null.is_nan() => unseen.unwrap_or(*null),
            (Flaw::Null, ..) => nan.filter(|_| value.is_nan()).unwrap_or(*null),
            _ => converter.missing(),
        })
    }

    fn complaint<'a>(&'a self, input: usize, value: Value<'a>, flaw: Flaw) -> Complaint<'a> {
        let Input {
            ref name, ref converter, refuses_null, needs_value, has_inferred_levels, ..
        } = self.inputs[input];
        let options = &self.options;
        Complaint {
            feature: name,
            converter,
            refuses_null,
            needs_value,
            has_inferred_levels,
            value,
            flaw,
            options,
        }
    }

    #[inline]
    fn index(&self, input: usize) -> Option<&LevelIndex> {
        match &self.inputs[input].converter {
            Converter::Named { index, .. } => Some(index),
            _ => None,
        }
    }
}

fn rules(schema: &Schema, options: &Options) -> Result<Rules> {
    let sparse = schema.features.iter().find(|feature| feature.zeros == Zeros::Absent);
    let marker = match (options.missing.or(schema.missing_marker), sparse) {
        (None, Some(feature)) => {
            let spell = |value| options.spelling.of("missing", value);
            return Err(Error::Option(format!(
                "the splits on {} show that it was never 0 in training, as in a sparse matrix, \
                 whose zeros count as missing; give {} if the model was trained on one, or {} if a \
                 zero is a number",
                quote(&feature.name),
                spell("0"),
                spell("none"),
            )));
        }
        (marker, _) => marker.unwrap_or(f64::NAN),
    };
    Ok(Rules {
        matching: options.matching,
        takes_times: schema.takes_times,
        precision: schema.precision,
        marker,
        marked_code: if schema.marks_codes { marker } else { f64::NAN },
        forgives_padding: options.unseen.is_none_or(|it| it == Policy::Error),
        doubts_empty_fields: options.null.is_none(),
    })
}
