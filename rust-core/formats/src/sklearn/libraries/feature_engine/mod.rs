//! feature-engine. Each step takes a whole `DataFrame`, and changes or adds some of its columns.

mod bins;
mod categories;
mod creation;
mod dates;
mod numbers;
mod settings;

use scoredata_model::error::{Error, Result};

use self::settings::variables;
use super::named::{Named, names, names_in};
use crate::pickle::Object;
use crate::sklearn::frame::{Frame, Input, Reader, Transform};

type Change = for<'a> fn(&mut Reader<'a>, Object<'a>, &mut Named<'a>) -> Result<()>;

const SELECTORS: &str = "DropFeatures DropConstantFeatures DropDuplicateFeatures \
    DropCorrelatedFeatures SmartCorrelatedSelection DropHighPSIFeatures SelectByInformationValue \
    SelectByShuffling SelectBySingleFeaturePerformance SelectByTargetMeanPerformance \
    RecursiveFeatureAddition RecursiveFeatureElimination ProbeFeatureSelection MRMR";
const OF_SELECTORS: &str = "variables_ features_to_drop_ feature_importances_ \
    feature_importances_std_ initial_model_performance_ correlated_feature_dict_ \
    correlated_feature_sets_ duplicated_feature_sets_ cut_off_ psi_values_ information_values_ \
    relevance_ probe_features_ performance_drifts_ performance_drifts_std_ feature_performance_ \
    feature_performance_std_";

/// What a class does to the frame, and its fitted attributes.
fn change(class: &str) -> Option<(Change, &'static str)> {
    Some(match class {
        "MeanMedianImputer" | "ArbitraryNumberImputer" | "EndTailImputer" => {
            (numbers::impute, "variables_ imputer_dict_")
        }
        "CategoricalImputer" => (categories::impute, "variables_ imputer_dict_"),
        "AddMissingIndicator" => (categories::mark_gaps, "variables_"),
        "OrdinalEncoder"
        | "CountFrequencyEncoder"
        | "MeanEncoder"
        | "WoEEncoder"
        | "DecisionTreeEncoder" => (categories::encode, "variables_ encoder_dict_"),
        "OneHotEncoder" => (categories::one_hot, "variables_ variables_binary_ encoder_dict_"),
        "RareLabelEncoder" => (categories::group_rare, "variables_ encoder_dict_"),
        "MatchCategories" => (categories::match_levels, "variables_ category_dict_"),
        "EqualFrequencyDiscretiser"
        | "EqualWidthDiscretiser"
        | "GeometricWidthDiscretiser"
        | "ArbitraryDiscretiser"
        | "DecisionTreeDiscretiser" => (bins::discretise, "variables_ binner_dict_ scores_dict_"),
        "Winsorizer" | "ArbitraryOutlierCapper" => {
            (numbers::cap, "variables_ left_tail_caps_ right_tail_caps_ fold_")
        }
        "LogTransformer"
        | "LogCpTransformer"
        | "PowerTransformer"
        | "ReciprocalTransformer"
        | "ArcsinTransformer"
        | "ArcSinhTransformer"
        | "BoxCoxTransformer"
        | "YeoJohnsonTransformer"
        | "MeanNormalizationScaler" => {
            (numbers::transform, "variables_ C_ lambda_dict_ mean_ range_")
        }
        "MathFeatures" => (creation::across, "variables_"),
        "RelativeFeatures" => (creation::relative, "variables_"),
        "CyclicalFeatures" => (creation::cyclical, "variables_ max_values_"),
        "DatetimeFeatures" => (dates::fields, "variables_ features_to_extract_"),
        "DatetimeSubtraction" => (dates::differences, "variables_ reference_"),
        "DatetimeOrdinal" => (dates::ordinals, "variables_ start_date_ start_date_ordinal_"),
        "SklearnTransformerWrapper" => (wrapped, "variables_ transformer_ features_to_drop_"),
        _ if SELECTORS.split(' ').any(|it| it == class) => (select, OF_SELECTORS),
        _ => return None,
    })
}

pub fn reader(step: Object<'_>) -> Option<(Transform, &'static str)> {
    change(step.class_name()).map(|(_, attributes)| (transform as Transform, attributes))
}

fn transform<'a>(it: &mut Reader<'a>, step: Object<'a>, input: Input<'_, 'a>) -> Result<Frame<'a>> {
    let (change, _) = change(step.class_name()).ok_or_else(|| step.is_not("a known step"))?;
    let mut table = Named::given(it, step, input)?;
    change(it, step, &mut table)?;
    Ok(table.finish())
}

fn select<'a>(_: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    table.drop(&names(step.attribute("features_to_drop_")?)?);
    Ok(())
}

/// One of scikit-learn's steps, on some of the columns.
fn wrapped<'a>(it: &mut Reader<'a>, step: Object<'a>, table: &mut Named<'a>) -> Result<()> {
    if step.has("features_to_drop_") {
        table.drop(&names_in(step, "features_to_drop_")?);
        return Ok(());
    }
    let (inner, names) = (step.attribute("transformer_")?, variables(step)?);
    let columns = names.iter().map(|name| table.get(name)).collect::<Result<_>>()?;
    let made = it.transform(inner, Some(&Frame { columns, ..Frame::default() }))?;
    let made = Frame::dense(made.columns).columns;
    if matches!(inner.class_name(), "OneHotEncoder" | "PolynomialFeatures") {
        table.drop(&names);
        table.append(made);
        return Ok(());
    }
    if made.len() != names.len() {
        return Err(Error::malformed("its transformer changes the number of columns"));
    }
    names.iter().zip(made).try_for_each(|(name, column)| table.set(it, name, column))
}
