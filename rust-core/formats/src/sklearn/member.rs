//! A model that predicts, as a part of a pipeline: what it gives, and how a forest becomes one.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::estimators;
use super::frame::{Absent, Column, Frame, Input, Reader, is_null};
use super::typing::{Use, snap};
use crate::pickle::{Object, Scalar};
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::{
    Check, Feature, FeatureKind, Gap, Map, Member, Model, Output, Step, Target, Task, Zeros,
};

/// The forests of a pipeline, in the order in which a reading meets them. The first reading makes
/// them, and the final one uses them up.
#[derive(Default)]
pub(super) struct Members {
    all: Rc<RefCell<Vec<Option<Rc<Model>>>>>,
    met: usize,
    is_final: bool,
}

impl Members {
    pub fn for_reading(&self, is_final: bool) -> Self {
        Self { all: Rc::clone(&self.all), met: 0, is_final }
    }
}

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

pub(super) trait Steps {
    fn values(&self) -> Vec<Step>;
    fn with(&self, steps: Vec<Step>) -> Member;
    fn margins(&self) -> Member;
    fn telling_values(&self) -> Member;
}

impl Steps for Target {
    /// The steps from its sums to its value, or its probabilities.
    fn values(&self) -> Vec<Step> {
        [&self.output.margin[..], &self.output.link].concat()
    }

    fn with(&self, steps: Vec<Step>) -> Member {
        Member { sums: self.sums.clone(), steps }
    }

    fn margins(&self) -> Member {
        self.with(self.output.margin.clone())
    }

    /// Its values, without the first of two probabilities.
    fn telling_values(&self) -> Member {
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
        let (Some(class), Some(model)) =
            (estimator.class(), self.member(|| estimators::read(estimator))?)
        else {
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
        let frame = self.frame_for(&model, input)?;
        Ok(Some(Predicted { targets: self.graft(model, &frame, minds_size(estimator))?, methods }))
    }

    /// The next forest, which `read` makes unless an earlier reading has.
    pub fn member(
        &mut self,
        read: impl FnOnce() -> Result<Option<Model>>,
    ) -> Result<Option<Rc<Model>>> {
        let Members { all, met, is_final } = &mut self.members;
        if *met == all.borrow().len() {
            let model = read()?;
            all.borrow_mut().push(model.map(Rc::new));
        }
        let place = &mut all.borrow_mut()[*met];
        *met += 1;
        Ok(if *is_final { place.take() } else { place.clone() })
    }

    fn frame_for(&mut self, model: &Model, input: Input<'_, 'a>) -> Result<Frame<'a>> {
        let schema = model.schema();
        if schema.offset.is_some() {
            return Err(Error::unsupported(
                "preparing the columns of a model with an offset",
                "do it in SQL",
            ));
        }
        if input.is_none() {
            let names: Vec<String> = schema.input_names().map(str::to_owned).collect();
            if schema.has_names { self.take(names, true) } else { self.take_unnamed(names) }?;
        }
        self.given(input, schema.features.len())
    }

    /// Adds a model that was saved apart from its steps. The user's code may have made their
    /// result dense or sparse on the way, so the model's thresholds decide which it was.
    pub fn graft_apart(&mut self, model: Rc<Model>) -> Result<Vec<Target>> {
        let mut frame = self.frame_for(&model, None)?;
        self.weigh_indicators(&model, &frame.columns);
        let columns = || frame.columns.iter().zip(&model.schema().features);
        let encoded = |zeros| columns().any(|it| !it.0.is_open && it.1.zeros == zeros);
        let is_dense =
            columns().any(|it| it.0.absent != Absent::None && it.1.zeros == Zeros::Present);
        let is_sparse = encoded(Zeros::Absent) && model.schema().missing_marker.is_none();
        if is_dense && !is_sparse {
            frame = Frame::dense(frame.columns);
        } else if is_sparse {
            for (column, feature) in frame.columns.iter_mut().zip(&model.schema().features) {
                let is_stored = feature.zeros == Zeros::Present;
                column.absent = if is_stored { Absent::None } else { Absent::Zeros };
            }
        }
        self.graft(model, &frame, false)
    }

    /// Adds a model. One that `minds_size` raises an error for a number that no float32 holds.
    fn graft(
        &mut self,
        model: Rc<Model>,
        frame: &Frame<'a>,
        minds_size: bool,
    ) -> Result<Vec<Target>> {
        let schema = model.schema();
        if frame.is_sparse && !schema.absent_is_missing && model.holds_sparse_member() {
            let what = "a sparse matrix on its way into a pipeline that was saved apart";
            return Err(Error::unsupported(what, "save all steps as one Pipeline"));
        }
        let (mut slots, mut numbers) = (Vec::new(), Vec::new());
        for (position, (column, feature)) in frame.columns.iter().zip(&schema.features).enumerate()
        {
            if let Some(slot) = self.pass_as_it_is(column, feature)? {
                slots.push(slot);
                numbers.push(slot);
                continue;
            }
            let mut slot = self.number(column)?;
            // LightGBM converts an array of integers to float32, and a table of them to float64.
            if frame.is_array && model.origin().format.name.starts_with("lightgbm") {
                self.note_integers(column);
                slot = self
                    .assembly
                    .map(slot, column.number_type.is_whole().then_some(Map::ToSingle))?;
            }
            self.pass_on_evidence(column, feature, schema.missing_marker.is_none());
            if column.is_open && !self.members.is_final {
                let Column { origin, slack, .. } = *column;
                let member = Rc::clone(&model);
                self.survey.uses.push(Use { origin, slot, slack, member, feature: position });
            }
            numbers.push(slot);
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
        if !self.members.is_final {
            return self.assembly.add_member(model.without_trees(), &slots);
        }
        let mut model = Rc::unwrap_or_clone(model);
        snap(&mut model, |feature| {
            let column = &frame.columns[feature];
            (column.slack, self.assembly.function_of(numbers[feature], column.origin))
        });
        self.assembly.add_member(model, &slots)
    }

    /// Gives a raw column what a model's thresholds show of it.
    fn pass_on_evidence(&mut self, column: &Column<'a>, feature: &Feature, may_be_sparse: bool) {
        let Some(raw) = self.assembly.feature_mut(column.origin).filter(|_| column.is_open) else {
            return;
        };
        raw.was_single |= feature.was_single && column.slot == column.origin;
        let is_dense = column.absent == Absent::None && column.is_pristine;
        if may_be_sparse && is_dense && matches!(feature.zeros, Zeros::Absent | Zeros::Doubtful) {
            raw.zeros = Zeros::Doubtful;
        }
    }

    /// Lets a model's own category be a raw column, unless a step has made a number of that.
    fn pass_as_it_is(&mut self, column: &Column<'a>, wanted: &Feature) -> Result<Option<usize>> {
        let Some(raw) = self.assembly.feature_mut(column.slot) else { return Ok(None) };
        let fill = match (&wanted.kind, &column.fills[..]) {
            (FeatureKind::Unused, _) => return Ok(Some(column.slot)),
            (FeatureKind::Numeric, _) => return Ok(None),
            (FeatureKind::Unnamed { .. }, _) if matches!(raw.kind, FeatureKind::Numeric) => {
                let what = format_args!(
                    "the column {} as both a number and a category whose levels are not stored",
                    quote(&raw.name)
                );
                return Err(Error::unsupported(
                    what,
                    "encode it in a step, or use XGBoost 3.1 or later",
                ));
            }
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
