//! A model that predicts, as a part of a pipeline: what it gives, and how a forest becomes one.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use scoredata_model::error::{Error, Result, quote};
use scoredata_model::kernels::{TO_F32, Unary};
use scoredata_model::{
    Check, Feature, FeatureKind, Gap, Model, NULL, Output, Precision, Task, Type, Val, Zeros,
};

use super::estimators;
use super::frame::{Absent, Column, Frame, Input, Reader, is_null};
use super::typing::{Use, snap};
use crate::pickle::{Object, Scalar};

/// The forests of a pipeline, in the order in which a reading meets them. The first reading makes
/// them, and the final one uses them up.
#[derive(Default)]
pub(super) struct Members {
    all: Rc<RefCell<Vec<Option<Rc<Model>>>>>,
    met: usize,
    is_final: bool,
}

impl Members {
    /// Whether this reading makes the model. The earlier ones only gather evidence.
    pub fn is_final(&self) -> bool {
        self.is_final
    }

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
    pub outputs: Vec<Output>,
    pub methods: Methods,
}

impl Predicted {
    /// The prediction of an estimator that has one output.
    pub fn of(output: Output, methods: Methods) -> Self {
        Self { outputs: vec![output], methods }
    }

    /// The one thing that it predicts.
    pub fn only(mut self) -> Result<Output> {
        self.outputs.retain(|output| !output.is_optional);
        let several =
            |_| Error::unsupported("a member with several outputs", "fit a model for each");
        <[Output; 1]>::try_from(self.outputs).map(|[only]| only).map_err(several)
    }

    /// What a calibrator or a one-vs-rest classifier reads: the decision function if there is one,
    /// or else the probabilities. Of two classes only the second counts.
    pub fn response(self) -> Result<Vec<Val>> {
        let (methods, output) = (self.methods, self.only()?);
        match methods {
            Methods::Both | Methods::Decision => Ok(output.margins),
            Methods::Probabilities => Ok(telling_values(output)),
            Methods::Unclear => {
                let what = "the decision function of an ensemble of classifiers";
                Err(Error::unsupported(what, "use its members, or use it by itself"))
            }
        }
    }
}

/// An output's values, without the first of two probabilities.
pub(super) fn telling_values(mut output: Output) -> Vec<Val> {
    output.values.split_off(usize::from(output.task == Task::Binary))
}

/// Whether an estimator raises an error for a number that no float32 holds.
pub(super) fn minds_size(estimator: Object<'_>) -> bool {
    estimator.class().is_some_and(|class| {
        matches!(class.package(), "sklearn" | "imblearn" | "xgboost")
            && !class.name.starts_with("Hist")
    })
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
        let mut frame = self.frame_for(&model, input)?;
        // scikit-learn's trees take NaN only in a dense array.
        let is_own = matches!(class.package(), "sklearn" | "imblearn");
        if frame.is_sparse && is_own && class.name != "IsolationForest" {
            frame = self.numbers(frame, Gap::Optional)?;
        }
        Ok(Some(Predicted { outputs: self.graft(model, &frame, minds_size(estimator))?, methods }))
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
        let model = if *is_final { place.take() } else { place.clone() };
        // The trees are charged once they join the graph.
        model.iter().try_for_each(|it| self.graph.spend_size(it.graph().size().without_trees()))?;
        Ok(model)
    }

    fn frame_for(&mut self, model: &Model, input: Input<'_, 'a>) -> Result<Frame<'a>> {
        let schema = model.schema();
        if schema.input_count() > schema.features.len() {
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
    pub fn graft_apart(&mut self, model: Rc<Model>) -> Result<Vec<Output>> {
        let mut frame = self.frame_for(&model, None)?;
        self.weigh_indicators(&model, &frame.columns);
        let height = |it: usize| self.graph.height_of_indicator(frame.columns[it].val);
        let zeros = zeros(&model, height);
        let columns = || frame.columns.iter().zip(zeros.iter().copied());
        let is_dense = columns().any(|it| it.0.absent != Absent::None && it.1 == Zeros::Present);
        let is_sparse = columns().any(|it| !it.0.is_open && it.1 == Zeros::Absent)
            && model.schema().missing_marker.is_none();
        if is_dense && !is_sparse {
            frame = Frame::dense(frame.columns);
        } else if is_sparse {
            // Only an indicator's splits are proof. Another column may show zeros by chance.
            for (column, zeros) in frame.columns.iter_mut().zip(zeros) {
                column.absent = match zeros {
                    Zeros::Present if !column.is_open => Absent::None,
                    _ if frame.is_sparse => column.absent,
                    _ => Absent::Zeros,
                };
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
    ) -> Result<Vec<Output>> {
        let (schema, forests) = (model.schema(), model.forests_with_features());
        let minds_gaps = forests.iter().any(|(forest, _)| forest.training.absent_is_missing);
        let (mut vals, mut numbers, mut fed) = (Vec::new(), Vec::new(), Vec::new());
        for (position, (column, feature)) in frame.columns.iter().zip(&schema.features).enumerate()
        {
            let own = match self.pass_as_it_is(column, feature)? {
                None => self.as_own_category(column, feature, schema.absent_is_missing)?,
                raw => raw,
            };
            if let Some(val) = own {
                let is_code = matches!(feature.lane_type(), Type::Code(_));
                fed.extend(is_code.then(|| (column.full_name(), val)));
                vals.push(self.graph.encode_code(val, &model)?);
                numbers.push(None);
                continue;
            }
            let mut val = self.number(column)?;
            // LightGBM converts an array of integers to float32, and a table of them to float64.
            if frame.is_array && model.origin().format.name.starts_with("lightgbm") {
                self.note_integers(column);
                val = self.graph.map(val, column.number_type.is_whole().then(|| TO_F32.alone()))?;
            }
            self.pass_on_evidence(column, feature, schema.missing_marker.is_none());
            numbers.push(Some(val));
            fed.push((column.full_name(), val));
            if minds_size {
                self.require(val, Check::SINGLE, Gap::Taken)?;
            }
            match column.absent {
                Absent::Zeros if schema.absent_is_missing => {
                    val = self.graph.apply(val, Unary::replace(0.0, NULL))?
                }
                Absent::Unknown if minds_gaps => {
                    let what =
                        "a sparse matrix that stores some of a column's zeros, given to XGBoost,";
                    return Err(Error::unsupported(what, "make it dense, with sparse_threshold=0"));
                }
                _ => {}
            }
            vals.push(self.graph.encode_number(val, &model, position)?);
        }
        if !self.is_quiet {
            self.name_origin(model.origin().clone());
        }
        for (forest, features) in forests.into_iter().filter(|_| !self.members.is_final) {
            self.survey.compares_doubles |= forest.training.precision == Precision::Double;
            for (place, feature) in features.into_iter().enumerate() {
                let column = feature.and_then(|it| Some((&frame.columns[it], numbers[it]?)));
                if let Some((&Column { origin, slack, is_open: true, .. }, val)) = column {
                    self.survey.uses.push(Use {
                        origin,
                        val,
                        slack,
                        forest: Arc::clone(forest),
                        place,
                    });
                }
            }
        }
        let lacks_zeros: Vec<_> =
            frame.columns.iter().map(|it| it.absent == Absent::Zeros).collect();
        let holds_sparse = minds_gaps && !schema.absent_is_missing && lacks_zeros.contains(&true);
        let mut model = Rc::unwrap_or_clone(model);
        if self.members.is_final {
            self.settle(&mut model, frame, &numbers)?;
        }
        let mut outputs = match holds_sparse {
            true => self.graph.import_sparse(model, &vals, &lacks_zeros),
            false => self.graph.import(model, &vals),
        }?;
        let own = std::mem::take(&mut outputs[0].prepared);
        self.note_feed(if own.is_empty() { fed } else { own }).map(|()| outputs)
    }

    /// Makes the changes to a model's trees, which only the final reading needs.
    fn settle(
        &mut self,
        model: &mut Model,
        frame: &Frame<'a>,
        numbers: &[Option<Val>],
    ) -> Result<()> {
        self.refuse_ties(model, |feature| Some((numbers[feature]?, frame.columns[feature].slack)))?;
        snap(model, |feature| {
            let column = &frame.columns[feature];
            (
                column.slack,
                numbers[feature].and_then(|it| self.graph.function_of(it, column.origin)),
            )
        });
        let is_bare = model.schema().absent_is_missing;
        if let Some(forest) = model.lone_forest_mut().filter(|_| is_bare) {
            forest.training.follows_steps = self.has_steps;
        }
        if self.is_quiet { model.settle_rounds() } else { Ok(()) }
    }

    /// Gives a raw column what a model's thresholds show of it.
    fn pass_on_evidence(&mut self, column: &Column<'a>, feature: &Feature, may_be_sparse: bool) {
        // A sparse matrix has no names, and passes only through steps that keep its zeros.
        let keeps_zeros = || {
            let function = self.graph.function_of(column.val, column.origin);
            function.is_some_and(|it| it.of(0.0) == 0.0 && it.of(NULL).is_nan())
        };
        let is_doubtful = may_be_sparse
            && matches!(feature.zeros, Zeros::Absent | Zeros::Doubtful)
            && column.absent == Absent::None
            && (column.is_pristine || !self.graph.schema().has_names && keeps_zeros());
        let Some(raw) = self.graph.feature_mut(column.origin).filter(|_| column.is_open) else {
            return;
        };
        raw.was_single |= feature.was_single && column.val == column.origin;
        if is_doubtful {
            raw.zeros = Zeros::Doubtful;
        }
    }

    /// Lets a model's own category be a raw column, unless a step has made a number of that.
    fn pass_as_it_is(&mut self, column: &Column<'a>, wanted: &Feature) -> Result<Option<Val>> {
        let Some(raw) = self.graph.feature_mut(column.val) else { return Ok(None) };
        let fill = match (&wanted.kind, &column.fills[..]) {
            (FeatureKind::Unused, _) => return Ok(Some(column.val)),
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
                Some(Unary::replace(hash(b"nan").into(), hash(fill.as_bytes()).into()))
            }
            (FeatureKind::Levels(levels), &[(marker, Scalar::Text(fill))]) if is_null(marker) => {
                let position = levels.iter().position(|level| level == fill);
                Some(Unary::fill(
                    position.or(wanted.unseen_position()).map_or(f64::NAN, |it| it as f64),
                ))
            }
            _ => return Ok(None),
        };
        let refuses_null = wanted.refuses_null.filter(|_| fill.is_none());
        let twin = Feature { name: raw.name.clone(), refuses_null, ..wanted.clone() };
        let twin = self.graph.add_feature(twin)?;
        self.twins.insert(twin, column.val);
        self.graph.map(twin, fill).map(Some)
    }
}

/// What the splits of a model's forests show of the zeros of each of its features. `height` gives
/// the other value of one that is an indicator.
fn zeros(model: &Model, height: impl Fn(usize) -> Option<f64>) -> Vec<Zeros> {
    let mut all = vec![Zeros::Unknown; model.schema().features.len()];
    for (forest, features) in model.forests_with_features() {
        let training = &forest.training;
        let own = features.into_iter().zip(&training.zeros).zip(forest.thresholds());
        for ((feature, &zeros), thresholds) in own.filter(|_| !training.follows_steps) {
            let is_open = |&it: &usize| matches!(all[it], Zeros::Unknown | Zeros::Doubtful);
            let Some(feature) = feature.filter(is_open) else { continue };
            // Only where its zeros are present can a split part an indicator's two values.
            let parts = |top: f64| thresholds.iter().any(|it| (0.0..top * 1.000_001).contains(it));
            all[feature] = match height(feature).filter(|&it| it > 0.0 && !thresholds.is_empty()) {
                Some(height) if parts(height) => Zeros::Present,
                Some(_) => Zeros::Absent,
                None => zeros,
            };
        }
    }
    all
}
