//! A model that predicts, as a part of a pipeline: what it gives, and how a forest becomes one.

use std::ops::Range;

use super::estimators;
use super::frame::{Absent, Column, Input, Reader, is_null};
use crate::error::{Error, Result};
use crate::formats::pickle::{Object, Scalar};
use crate::model::{
    Check, Feature, FeatureKind, Gap, Map, Member, Model, Output, Step, Target, Task,
};

/// Which of `predict_proba` and `decision_function` a classifier has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Methods {
    Probabilities,
    /// The margins are its decision function.
    Both,
    /// Its "probabilities" are 1 for the predicted class.
    Decision,
    /// It may have a decision function, which the margins are not.
    Unclear,
}

/// What an estimator predicts.
#[derive(Clone, Debug)]
pub(super) struct Predicted {
    pub targets: Vec<Target>,
    pub methods: Methods,
}

impl Predicted {
    /// The prediction of an estimator whose output is made of some members' results.
    pub fn of(members: Vec<Member>, mut output: Output, methods: Methods) -> Self {
        let (sums, each) = side_by_side(members);
        output.margin.insert(0, each);
        Self { targets: vec![Target { name: String::new(), sums, output }], methods }
    }

    /// The one thing that it predicts.
    pub fn only(self) -> Result<Target> {
        let several =
            |_| Error::unsupported("a member with several outputs", "fit a model for each");
        <[Target; 1]>::try_from(self.targets).map(|[only]| only).map_err(several)
    }

    /// What a calibrator or a one-vs-rest classifier reads: the decision function if there is one,
    /// or else the probabilities. Of two classes only the second counts.
    pub fn response(self) -> Result<Member> {
        let (methods, target) = (self.methods, self.only()?);
        match methods {
            Methods::Both | Methods::Decision => Ok(target.margins()),
            Methods::Probabilities => Ok(target.telling_values()),
            Methods::Unclear => {
                let what = "the decision function of an ensemble of classifiers";
                Err(Error::unsupported(what, "use its members, or use it by itself"))
            }
        }
    }
}

impl Target {
    /// The steps from its sums to its value, or its probabilities.
    pub(super) fn values(&self) -> Vec<Step> {
        [&self.output.margin[..], &self.output.link].concat()
    }

    pub(super) fn with(&self, steps: Vec<Step>) -> Member {
        Member { sums: self.sums.clone(), steps }
    }

    pub(super) fn margins(&self) -> Member {
        self.with(self.output.margin.clone())
    }

    /// Its values, without the first of two probabilities.
    pub(super) fn telling_values(&self) -> Member {
        let second = (self.output.task == Task::Binary).then_some(Step::Keep(1..2));
        self.with(self.values().into_iter().chain(second).collect())
    }
}

/// Whether an estimator raises an error for a number that no float32 holds.
pub(super) fn minds_size(estimator: Object<'_>) -> bool {
    estimator.class().is_some_and(|class| {
        matches!(class.package(), "sklearn" | "imblearn" | "xgboost")
            && !class.name.starts_with("Hist")
    })
}

/// The sums of all members, and the step that joins their results.
fn side_by_side(mut members: Vec<Member>) -> (Range<usize>, Step) {
    let start = members.iter().map(|it| it.sums.start).min().unwrap_or(0);
    let end = members.iter().map(|it| it.sums.end).max().unwrap_or(0);
    members.iter_mut().for_each(|it| it.sums = it.sums.start - start..it.sums.end - start);
    (start..end, Step::Each(members))
}

impl<'a> Reader<'a> {
    /// Reads an estimator that is made of trees, if `estimator` is one.
    pub fn forest(
        &mut self,
        estimator: Object<'a>,
        input: Input<'_, 'a>,
    ) -> Result<Option<Predicted>> {
        let (Some(class), Some(model)) = (estimator.class(), estimators::read(estimator)?) else {
            return Ok(None);
        };
        self.step = class.name;
        let is_boosted = class.name.contains("Boost");
        let methods = match class.package() {
            "sklearn" | "imblearn" if is_boosted => Methods::Both,
            // LightGBM's classifier has had a decision function since the release that added this.
            "lightgbm" if estimator.has("_fitted_with_feature_names") => Methods::Both,
            _ => Methods::Probabilities,
        };
        Ok(Some(Predicted { targets: self.graft(model, input, minds_size(estimator))?, methods }))
    }

    /// Adds a model. One that `minds_size` raises an error for a number that no float32 holds.
    pub fn graft(
        &mut self,
        model: Model,
        input: Input<'_, 'a>,
        minds_size: bool,
    ) -> Result<Vec<Target>> {
        let schema = model.schema();
        if schema.offset.is_some() {
            return Err(Error::unsupported(
                "preparing the columns of a model with an offset",
                "do it in SQL",
            ));
        }
        if input.is_none() {
            let names: Vec<String> = schema.input_names().map(str::to_owned).collect();
            let is_numbered = names.iter().zip(0..).all(|(name, position): (_, usize)| {
                ["f", "x", "Column_", ""].iter().any(|it| *name == format!("{it}{position}"))
            });
            if is_numbered { self.take_all(names) } else { self.take(names, true) }?;
        }
        let frame = self.given(input, schema.features.len())?;
        if frame.is_sparse && !schema.absent_is_missing && model.holds_sparse_member() {
            let what = "a sparse matrix on its way into a pipeline that was saved apart";
            return Err(Error::unsupported(what, "save all steps as one Pipeline"));
        }
        let mut slots = Vec::new();
        for (column, feature) in frame.columns.iter().zip(&schema.features) {
            if let Some(slot) = self.pass_as_it_is(column, feature)? {
                slots.push(slot);
                continue;
            }
            let slot = self.number(column)?;
            if minds_size {
                self.require(slot, Check::SINGLE, Gap::Taken)?;
            }
            slots.push(match column.absent {
                Absent::Zeros if schema.absent_is_missing => {
                    self.assembly.map(slot, [Map::Replace(0.0, f64::NAN)])?
                }
                Absent::Unknown if schema.absent_is_missing => {
                    let what =
                        "a sparse matrix that stores some of a column's zeros, given to XGBoost,";
                    return Err(Error::unsupported(what, "make it dense, with sparse_threshold=0"));
                }
                _ => slot,
            });
        }
        if !self.is_quiet {
            self.name_origin(model.origin().clone());
        }
        self.assembly.add_member(model, &slots)
    }

    /// Lets a model's own category be a raw column, unless a step has made a number of that.
    fn pass_as_it_is(&mut self, column: &Column<'a>, wanted: &Feature) -> Result<Option<usize>> {
        let Some(raw) = self.assembly.feature_mut(column.slot) else { return Ok(None) };
        let fill = match (&wanted.kind, &column.fills[..]) {
            (FeatureKind::Unused, _) => return Ok(Some(column.slot)),
            (FeatureKind::Numeric, _) => return Ok(None),
            _ if matches!(raw.kind, FeatureKind::Numeric) => return Ok(None),
            (_, []) => None,
            (FeatureKind::Hashed { hash, .. }, &[(marker, Scalar::Text(fill))])
                if is_null(marker) =>
            {
                Some(Map::Replace(hash(b"nan").into(), hash(fill.as_bytes()).into()))
            }
            (FeatureKind::Levels(levels), &[(marker, Scalar::Text(fill))]) if is_null(marker) => {
                let position = levels.iter().position(|level| level == fill);
                Some(Map::Fill(
                    position.or(wanted.unseen_position()).map_or(f64::NAN, |it| it as f64),
                ))
            }
            _ => return Ok(None),
        };
        match (&raw.kind, &wanted.kind) {
            (FeatureKind::Unused, _) => {
                let refuses_null = wanted.refuses_null.filter(|_| fill.is_none());
                *raw = Feature { name: raw.name.clone(), refuses_null, ..wanted.clone() };
            }
            (FeatureKind::Levels(known), FeatureKind::Levels(levels)) if known == levels => {}
            (FeatureKind::Hashed { .. }, FeatureKind::Hashed { .. }) => {}
            (FeatureKind::Codes { count }, FeatureKind::Codes { count: other })
                if count == other => {}
            _ => return Err(super::category::encoded_twice(&raw.name)),
        }
        self.adopted.push(column.slot);
        self.assembly.map(column.slot, fill).map(Some)
    }
}
