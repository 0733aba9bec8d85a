//! The columns that H2O's trees read, and how they come from the user's features.

use foldhash::{HashMap, HashMapExt, HashSet};

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;
use scoredata_model::{Feature, FeatureKind, Precision, Schema, TieBreak};

/// A column of one of H2O's frames.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    /// The levels of a category.
    pub domain: Option<Vec<String>>,
}

/// What a file says of a `categorical_encoding` that H2O applied before training.
pub struct Encoding {
    /// H2O's word for it.
    pub name: String,
    /// The features before the encoding.
    pub originals: Vec<Field>,
    /// For the Eigen encoding, the value of each level of each category in turn.
    pub projection: Vec<f64>,
}

/// A column that H2O's trees read.
#[derive(Clone, Debug)]
pub struct Source {
    /// The position of the user's feature that it comes from.
    pub feature: usize,
    pub content: Content,
    /// Whether it is one of several that come from the feature.
    pub is_part: bool,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// The number itself.
    Number,
    /// The position of a level, of which there are so many.
    Position(u32),
    /// A number that depends on the level.
    Coded(Code),
}

/// A number for each level of a category.
#[derive(Clone, Debug)]
pub struct Code {
    /// Levels with their numbers.
    pub listed: Vec<(u32, f64)>,
    /// The number of every other level.
    pub rest: f64,
    /// The number of a missing value.
    pub missing: f64,
}

impl Code {
    /// A column that is 1 for `level` and `rest` for the others, and missing with the feature.
    pub fn indicator(level: u32, rest: f64) -> Self {
        Self { listed: vec![(level, 1.0)], rest, missing: f64::NAN }
    }

    /// The same column in a sparse matrix, where a zero is missing.
    pub fn without_zeros(&self) -> Self {
        let present = |number: f64| if number == 0.0 { f64::NAN } else { number };
        let listed = self.listed.iter().map(|&(level, number)| (level, present(number))).collect();
        Self { listed, rest: present(self.rest), missing: present(self.missing) }
    }

    fn of(numbers: impl Iterator<Item = f64>, rest: f64) -> Self {
        let listed = (0..).zip(numbers).filter(|(_, number)| *number != rest).collect();
        Self { listed, rest, missing: f64::NAN }
    }
}

/// The user's features, and the columns that H2O made of them.
pub struct Layout {
    pub features: Vec<Feature>,
    pub sources: Vec<Source>,
}

impl Layout {
    /// The layout of a model whose trees read `fields`.
    pub fn new(fields: Vec<Field>, encoding: Option<Encoding>) -> Result<Self> {
        limits::FEATURES.check(fields.len())?;
        let Some(encoding) = encoding else {
            let sources = fields.iter().enumerate().map(plain_source).collect();
            return Ok(Self { features: features(fields, false), sources });
        };
        let originals = &encoding.originals;
        let sources = match encoding.name.as_str() {
            "OneHotExplicit" => in_parts(originals, &fields, one_hot)?,
            "Binary" => in_parts(originals, &fields, binary_digits)?,
            "LabelEncoder" => in_place(originals, &fields, |levels, _| Ok(labels(levels)))?,
            "EnumLimited" => in_place(originals, &fields, most_frequent)?,
            "Eigen" => {
                let mut projection = encoding.projection.as_slice();
                in_place(originals, &fields, |levels, _| {
                    let own = projection.split_off(..levels.len()).ok_or_else(mismatch)?;
                    Ok(Code::of(own.iter().map(|&x| Precision::Single.round(x)), f64::NAN))
                })?
            }
            other => {
                return Err(Error::unsupported(
                    format_args!("H2O's categorical encoding {}", quote(other)),
                    "train with categorical_encoding set to AUTO",
                ));
            }
        };
        // h2o-genmodel gives an unseen level the code for none, but leaves all of the columns
        // missing when the feature is.
        let unseen_apart = sources.iter().any(|source| source.is_part);
        Ok(Self { features: features(encoding.originals, unseen_apart), sources })
    }

    /// The layout of a model that was trained on explicit one-hot columns, and lists only those.
    /// They are named after the levels. H2O sets the last for a missing value and an unseen level.
    pub fn of_one_hot_names(fields: Vec<Field>, original_names: &[String]) -> Result<Self> {
        let (mut originals, mut sources) = (Vec::new(), Vec::new());
        let is_original: HashSet<&str> = original_names.iter().map(String::as_str).collect();
        let mut rest = &fields[..];
        while let [first, ..] = rest {
            let feature = originals.len();
            if is_original.contains(&*first.name) && first.domain.is_none() {
                sources.push(plain_source((feature, first)));
                originals.push(Field { name: first.name.clone(), domain: None });
                rest = &rest[1..];
                continue;
            }
            let name_of =
                |field: &'_ Field| field.name.strip_suffix(".missing(NA)").map(str::to_owned);
            let last = rest.iter().enumerate().find_map(|(at, field)| Some((at, name_of(field)?)));
            let (count, name) = last.ok_or_else(mismatch)?;
            let level =
                |it: &Field| Some(it.name.strip_prefix(&name)?.strip_prefix('.')?.to_owned());
            let levels: Option<Vec<String>> = rest[..count].iter().map(level).collect();
            sources.extend(one_hot(count as u32).enumerate().map(|(level, code)| {
                let content = Content::Coded(Code { missing: f64::from(level == count), ..code });
                Source { feature, content, is_part: true }
            }));
            originals.push(Field { domain: Some(levels.ok_or_else(mismatch)?), name });
            rest = &rest[count + 1..];
        }
        Ok(Self { features: features(originals, false), sources })
    }

    /// What breaks a tie between classes. It hashes the row as the trees read it.
    pub fn tie_break(&self, priors: Option<Vec<f64>>) -> TieBreak {
        // Each level's hash is kept apart from the part that all levels share, so that a column
        // costs only as much as the levels that it lists.
        let mut shared = vec![0; self.features.len()];
        let mut level_hashes = vec![Vec::new(); self.features.len()];
        for Source { feature, content, .. } in &self.sources {
            let (Content::Coded(code), FeatureKind::Levels(levels)) =
                (content, &self.features[*feature].kind)
            else {
                continue;
            };
            let (hashes, rest) = (&mut level_hashes[*feature], TieBreak::hash(code.rest));
            hashes.resize(levels.len() + 2, 0);
            shared[*feature] ^= rest;
            hashes[levels.len() + 1] ^= rest ^ TieBreak::hash(code.missing);
            for &(level, number) in &code.listed {
                hashes[level as usize] ^= rest ^ TieBreak::hash(number);
            }
        }
        for (hashes, shared) in level_hashes.iter_mut().zip(shared) {
            hashes.iter_mut().for_each(|hash| *hash ^= shared);
        }
        TieBreak { priors, level_hashes }
    }
}

/// The schema of an H2O model.
pub fn schema(features: Vec<Feature>, offset: Option<String>, precision: Precision) -> Schema {
    Schema { offset, takes_times: true, ..Schema::new(features, precision) }
}

/// The source of a feature that the trees read as it is.
pub fn plain_source((feature, field): (usize, &Field)) -> Source {
    let count = field.domain.as_ref().map(|levels| levels.len() as u32);
    Source { feature, content: count.map_or(Content::Number, Content::Position), is_part: false }
}

fn features(fields: Vec<Field>, unseen_apart: bool) -> Vec<Feature> {
    let feature = |Field { name, domain }| match domain {
        Some(levels) => Feature { unseen_apart, ..Feature::new(name, FeatureKind::Levels(levels)) },
        None => Feature::new(name, FeatureKind::Numeric),
    };
    fields.into_iter().map(feature).collect()
}

fn mismatch() -> Error {
    Error::malformed("its columns do not fit its categorical encoding")
}

/// The sources where each category is replaced by one column, which `code` is given.
fn in_place(
    originals: &[Field],
    fields: &[Field],
    mut code: impl FnMut(&[String], &Field) -> Result<Code>,
) -> Result<Vec<Source>> {
    if originals.len() != fields.len() {
        return Err(mismatch());
    }
    let source = |(feature, (original, field)): (usize, (&Field, &Field))| {
        let content = match &original.domain {
            _ if !field.name.starts_with(&original.name) => return Err(mismatch()),
            Some(levels) => Content::Coded(code(levels, field)?),
            None => Content::Number,
        };
        Ok(Source { feature, content, is_part: false })
    };
    originals.iter().zip(fields).enumerate().map(source).collect()
}

/// The sources where the numbers come first, then each category as several columns.
fn in_parts<Codes: Iterator<Item = Code>>(
    originals: &[Field],
    fields: &[Field],
    codes: fn(u32) -> Codes,
) -> Result<Vec<Source>> {
    let numbers = originals.iter().enumerate().filter(|(_, field)| field.domain.is_none());
    let parts = originals.iter().enumerate().flat_map(|(feature, field)| {
        let codes = field.domain.iter().flat_map(move |levels| codes(levels.len() as u32));
        codes.map(move |code| Source { feature, content: Content::Coded(code), is_part: true })
    });
    let mut listed = 0;
    let mut sources = Vec::new();
    for source in numbers.map(plain_source).chain(parts) {
        let name = &originals[source.feature].name;
        if !fields.get(sources.len()).is_some_and(|field| field.name.starts_with(name)) {
            return Err(mismatch());
        }
        if let Content::Coded(code) = &source.content {
            listed = limits::LEVELS.check(listed + code.listed.len())?;
        }
        sources.push(source);
    }
    if sources.len() == fields.len() { Ok(sources) } else { Err(mismatch()) }
}

/// A column for each level, and a last one that an unseen level sets.
fn one_hot(count: u32) -> impl Iterator<Item = Code> {
    (0..=count).map(|level| Code::indicator(level, 0.0))
}

/// The digits of a level's position plus one, the lowest first. An unseen level is zero.
fn binary_digits(count: u32) -> impl Iterator<Item = Code> {
    let digits = 0..=count.max(1).ilog2();
    digits.map(move |digit| Code::of((1..=count).map(|code| f64::from(code >> digit & 1)), 0.0))
}

/// A level that spells a whole number is that number, and any other is its position.
fn labels(levels: &[String]) -> Code {
    let number = |(position, level): (i32, &String)| level.parse().unwrap_or(position).into();
    Code::of((0..).zip(levels).map(number), f64::NAN)
}

/// The position among the levels that were kept. The rare ones share a last level, `other`, and a
/// frequent level of that name is apart from it.
fn most_frequent(levels: &[String], field: &Field) -> Result<Code> {
    let domain = field.domain.as_ref().ok_or_else(mismatch)?;
    let mut kept = HashMap::new();
    kept.extend(domain.iter().enumerate().rev().map(|(at, level)| (level.as_str(), at as f64)));
    let rest = domain.iter().rposition(|level| level == "other").map_or(f64::NAN, |at| at as f64);
    Ok(Code::of(levels.iter().map(|level| kept.get(level.as_str()).copied().unwrap_or(rest)), rest))
}
