//! Gives pandas' lists of levels to their features.
//!
//! The file lists the levels of each category column, in order, but does not say which features
//! those were. Usually they are just the categorical ones. But an ordered category is trained as a
//! number, and a column of raw codes has no list; the ranges of the values decide.

use std::collections::HashSet;

use scoredata_model::FeatureKind;
use scoredata_model::error::{Error, Result};
use scoredata_model::limits;
use serde::Deserialize;

use super::values::Values;
use crate::json::{self, Document, Name};
use crate::numbers::Numbers;

/// How readily a list of levels is taken to be a feature's. Each is tried in turn.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fit {
    FilledCategories,
    Categories,
    FilledOrdinals,
    Ordinals,
}

struct Levels {
    names: Vec<String>,
    /// Whether no name is a number. Given to the wrong feature, such a list refuses every value.
    are_words: bool,
}

/// The kind of each feature, unless the lists in `line` fit none.
pub(super) fn kinds(values: &[Values], line: &str) -> Result<Option<Vec<FeatureKind>>> {
    #[derive(Deserialize)]
    struct Outline<'a>(#[serde(borrow, deserialize_with = "json::per_feature")] Vec<Numbers<'a>>);

    limits::LINE_BYTES.check(line.len())?;
    let read = || {
        let document = Document::new(line)?;
        limits::LEVEL_NAMES
            .check(document.parse::<Outline>()?.0.iter().map(|it| it.len()).sum())?;
        document.parse::<Option<Vec<Vec<Name>>>>()
    };
    let lists = read().map_err(|error: Error| error.at("pandas_categorical"))?;
    let levels = |names: Vec<Name>| Levels {
        are_words: names.iter().all(|name| name.0.trim().parse::<f64>().is_err()),
        names: names.into_iter().map(|name| name.0).collect(),
    };
    Ok(assign(values, lists.into_iter().flatten().map(levels).collect()))
}

/// Gives each list to its feature. Where several features could own one, all of them are unnamed.
fn assign(values: &[Values], lists: Vec<Levels>) -> Option<Vec<FeatureKind>> {
    let fits = [Fit::FilledCategories, Fit::Categories, Fit::FilledOrdinals, Fit::Ordinals];
    let features = || values.iter().enumerate();
    let is_safe = |(fit, owners): &(Fit, Vec<usize>)| {
        let hides = |(list, &owner): (&Levels, &usize)| list.would_hide_in(values[owner]);
        *fit >= Fit::FilledOrdinals || !lists.iter().zip(owners).any(hides)
    };
    let readings =
        fits.into_iter().filter_map(|fit| Some((fit, owners(features(), lists.iter(), fit)?)));
    let (fit, earliest) = { readings }.find(is_safe)?;
    let latest = owners(features().rev(), lists.iter().rev(), fit)?;
    let longest = lists.iter().map(|list| list.names.len()).max().unwrap_or(0);
    let mut kinds: Vec<FeatureKind> = values.iter().map(|values| values.plain()).collect();
    let mut unsettled_from = 0;
    for ((list, first), last) in lists.into_iter().zip(earliest).zip(latest.into_iter().rev()) {
        if first == last {
            kinds[first] = FeatureKind::Levels(list.names);
            continue;
        }
        for feature in first.max(unsettled_from)..=last {
            if values[feature].could_have(longest, fit) {
                kinds[feature] = values[feature].unnamed();
            }
        }
        unsettled_from = last + 1;
    }
    Some(kinds)
}

/// For each list in turn, the next feature that it fits.
fn owners<'a>(
    mut features: impl Iterator<Item = (usize, &'a Values<'a>)>,
    lists: impl Iterator<Item = &'a Levels>,
    fit: Fit,
) -> Option<Vec<usize>> {
    lists.map(|list| Some(features.find(|(_, values)| values.fit(list, fit))?.0)).collect()
}

impl Levels {
    /// Whether a feature of raw codes would take these levels without an error, and so score wrong.
    fn would_hide_in(&self, values: Values) -> bool {
        let numbers = self.names.iter().map(|name| name.trim().parse::<f64>().ok());
        let are_own_codes = numbers.clone().zip(0_u32..).all(|(it, code)| it == Some(code.into()));
        let numbers: HashSet<u64> = numbers.flatten().map(f64::to_bits).collect();
        !self.are_words
            && !are_own_codes
            && values.seen_codes().all(|code| numbers.contains(&(code as f64).to_bits()))
    }
}

impl Values<'_> {
    fn could_have(self, levels: usize, fit: Fit) -> bool {
        let is_considered = self.is_categorical() || fit >= Fit::FilledOrdinals;
        match self {
            Self::Constant { .. } => is_considered,
            Self::Categories { count, .. } | Self::Ordinals { count, .. } => {
                is_considered && count <= levels
            }
            Self::Numbers => false,
        }
    }

    fn fit(self, list: &Levels, fit: Fit) -> bool {
        let levels = list.names.len();
        let is_close = match (self, fit) {
            _ if !list.are_words => true,
            (Self::Categories { count, .. }, Fit::FilledCategories) => count == levels,
            (Self::Ordinals { count, from_zero }, Fit::FilledOrdinals) => {
                from_zero && count == levels
            }
            (Self::Constant { is_categorical }, Fit::FilledOrdinals) => is_categorical,
            _ => true,
        };
        is_close && self.could_have(levels, fit)
    }
}
