//! The features of a LightGBM model: what the file tells of their values, and of their levels.

use scoredata_model::error::Result;
use scoredata_model::{Feature, FeatureKind};

use super::pandas;
use super::section::{Section, line_after};
use super::values::Values;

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
