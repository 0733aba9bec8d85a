//! The features of a LightGBM model: what the file tells of their values, and of their levels.

use super::pandas;
use super::section::{Section, line_after};
use scoredata_model::error::Result;
use scoredata_model::{Feature, FeatureKind, Inferred};

/// What the file tells of the values that a feature had in training.
#[derive(Clone, Copy)]
pub(super) enum Values<'a> {
    /// One value only, so that no tree reads it.
    Constant {
        is_categorical: bool,
    },
    /// Codes, all below `count`. `seen` lists them between colons, apart from the rarest.
    Categories {
        count: usize,
        seen: &'a str,
    },
    /// Numbers that could be codes, all below `count`.
    Ordinals {
        count: usize,
        from_zero: bool,
    },
    Numbers,
}

/// `proven` holds, for each feature with a category split, one more than the highest code named.
pub(super) fn read(
    header: &Section<'_>,
    tail: &str,
    proven: &[Option<usize>],
) -> Result<Vec<Feature>> {
    let declared = declared_categorical(tail, proven.len());
    let infos = header.words("feature_infos", proven.len())?;
    let values: Vec<Values> = (infos.iter().zip(&declared).zip(proven))
        .map(|((info, &is_declared), &proven)| Values::of(info, is_declared, proven))
        .collect();
    let unsettled = |may_have_names: &dyn Fn(usize) -> bool| {
        let kind = |(feature, it): (usize, &Values)| match it.is_categorical()
            && may_have_names(feature)
        {
            true => it.unnamed(),
            false => it.plain(),
        };
        values.iter().enumerate().map(kind).collect()
    };
    let is_whole =
        ["\nend of parameters", "\nend of parser"].iter().any(|it| tail.trim_end().ends_with(it));
    let is_from_text_file = line_after(tail, "\n[data:").is_some_and(|file| file.trim() != "]");
    let kinds: Vec<FeatureKind> = match line_after(tail, "\npandas_categorical:").map(str::trim) {
        // A Dataset's binary file keeps which features are categories, but not pandas' lists.
        Some("null") => unsettled(&|it| !declared[it] && tail.contains("\n[categorical_feature:")),
        Some(lists) => pandas::kinds(&values, lists)?.unwrap_or_else(|| unsettled(&|_| true)),
        // R and Spark number a factor's levels themselves, and store no names.
        None if is_whole => unsettled(&|it| !is_from_text_file && values[it].look_numbered()),
        None => unsettled(&|_| true),
    };
    let names = header.words("feature_names", proven.len())?;
    let feature = |((name, kind), values): ((&str, FeatureKind), &Values)| Feature {
        inferred: values.inferred(),
        ..Feature::new(name, kind)
    };
    Ok(names.into_iter().zip(kinds).zip(&values).map(feature).collect())
}

fn declared_categorical(tail: &str, features: usize) -> Vec<bool> {
    let mut declared = vec![false; features];
    let line = line_after(tail, "\n[categorical_feature:").unwrap_or("");
    let items = line.split([',', ']']).take(features);
    for feature in items.filter_map(|item| item.trim().parse::<usize>().ok()) {
        if let Some(flag) = declared.get_mut(feature) {
            *flag = true;
        }
    }
    declared
}

impl<'a> Values<'a> {
    /// `info` is `none`, a range such as `[0:2.5]`, or codes such as `-1:3:0`.
    fn of(info: &'a str, is_declared: bool, proven: Option<usize>) -> Self {
        let range = info.strip_prefix('[').and_then(|it| it.strip_suffix(']')?.split_once(':'));
        match (range.map(|(low, high)| (code(low), code(high))), proven) {
            (None, None) if info == "none" => Self::Constant { is_categorical: is_declared },
            (Some((Some(low), Some(high))), None) => {
                Self::Ordinals { count: high + 1, from_zero: low == 0 }
            }
            (Some(_), None) => Self::Numbers,
            _ => {
                let seen = info.split(':').filter_map(code).max().map(|highest| highest + 1);
                Self::Categories { count: seen.max(proven).unwrap_or(0), seen: info }
            }
        }
    }

    pub fn is_categorical(self) -> bool {
        matches!(self, Self::Categories { .. } | Self::Constant { is_categorical: true })
    }

    /// The codes that a category is known to have had.
    pub fn seen_codes(self) -> impl Iterator<Item = usize> {
        let seen = if let Self::Categories { seen, .. } = self { seen } else { "" };
        seen.split(':').filter_map(code)
    }

    /// Whether the codes are dense enough to be positions in a list, the rarest left out.
    fn look_numbered(self) -> bool {
        let listed = self.seen_codes().count();
        matches!(self, Self::Categories { count, .. } if count <= 2 * listed || listed >= MANY_CODES)
    }

    fn inferred(self) -> Option<Inferred> {
        let count = match self {
            Self::Categories { count, .. } | Self::Ordinals { count, .. } => count,
            Self::Constant { .. } => 0,
            Self::Numbers => return None,
        };
        Some(Inferred { count, is_ordered: !self.is_categorical() })
    }

    /// The kind of a feature that has no list.
    pub fn plain(self) -> FeatureKind {
        match self.inferred() {
            Some(Inferred { count, is_ordered: false }) => FeatureKind::Codes { count },
            _ => FeatureKind::Numeric,
        }
    }

    /// The kind of a feature that may have had a list.
    pub fn unnamed(self) -> FeatureKind {
        match self {
            Self::Categories { count, .. } | Self::Ordinals { count, .. } => {
                FeatureKind::Unnamed { count, count_is_exact: false, alike_from: count }
            }
            _ => self.plain(),
        }
    }
}

/// From about so many levels on, LightGBM leaves the rarer ones out of its list.
const MANY_CODES: usize = 200;

fn code(text: &str) -> Option<usize> {
    text.parse::<u32>().ok().map(|code| code as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The kind of each feature, or its first level if it has names.
    fn kinds(infos: &str, tail: &str) -> Vec<String> {
        let text = format!("feature_names={infos}\nfeature_infos={infos}");
        let proven = vec![None; infos.split(' ').count()];
        let features = read(&Section::new(&text).unwrap(), tail, &proven).unwrap();
        let describe = |feature: Feature| match feature.kind {
            FeatureKind::Levels(names) => names[0].clone(),
            FeatureKind::Codes { .. } => "codes".to_owned(),
            FeatureKind::Unnamed { .. } => "unnamed".to_owned(),
            _ => "number".to_owned(),
        };
        features.into_iter().map(describe).collect()
    }

    #[test]
    fn a_constant_category_keeps_its_place_among_the_lists() {
        let tail = "\n[categorical_feature: 1,2]\npandas_categorical:[[\"a\"], [\"x\", \"y\"]]";
        assert_eq!(kinds("none none -1:0:1", tail), ["number", "a", "x"]);
    }

    #[test]
    fn an_ordered_category_is_told_from_a_flag_by_its_range() {
        let tail = "\npandas_categorical:[[\"low\", \"mid\", \"high\"]]";
        assert_eq!(kinds("[0:1] [0:2] [0.5:2]", tail), ["number", "low", "number"]);
    }

    #[test]
    fn a_list_that_fits_two_features_names_neither() {
        let tail = "\npandas_categorical:[[5, 6, 7]]";
        assert_eq!(kinds("-1:0:1 [0:9] -1:2:0", tail), ["unnamed", "number", "unnamed"]);
        assert_eq!(kinds("[0:1] [0:9] [0:2]", tail), ["unnamed", "number", "unnamed"]);
    }

    #[test]
    fn numbers_go_to_a_category_only_if_its_rows_would_show_a_wrong_guess() {
        let tail = "\npandas_categorical:[[1, 2, 3]]";
        assert_eq!(kinds("[0:2] -1:0:1:2", tail), ["number", "1"]);
        assert_eq!(kinds("[0:2] -1:1:2", tail), ["unnamed", "unnamed"]);
        assert_eq!(kinds("[0:5] -1:1:2", tail), ["number", "1"]);
    }

    #[test]
    fn codes_that_r_or_a_binary_dataset_may_have_made_need_their_names() {
        assert_eq!(
            kinds("-1:1:3:2 -1:70:900", "\n[data: ]\nend of parameters"),
            ["unnamed", "codes"]
        );
        let tail = "\n[categorical_feature: 1]\nend of parameters\npandas_categorical:null";
        assert_eq!(kinds("-1:0:1 -1:0:1", tail), ["unnamed", "codes"]);
    }

    #[test]
    fn codes_are_trusted_only_if_the_end_of_the_file_is_there() {
        assert_eq!(kinds("-1:0:1", "\n[data: train.csv]\nend of parameters\n"), ["codes"]);
        assert_eq!(kinds("-1:0:1", "\nparameters:\n[boost"), ["unnamed"]);
        assert_eq!(kinds("-1:0:1", "\nend of parameters\n\npandas_cat"), ["unnamed"]);
    }
}
