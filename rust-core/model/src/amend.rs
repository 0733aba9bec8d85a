//! Adds facts to a model that its file cannot store, such as the names of its classes. They come
//! from the pickle around the file, or from the options.

use std::sync::Arc;

use crate::build::Builder;
use crate::error::{Error, Result, quote};
use crate::forest::{Cuts, Forest, Test, Training};
use crate::graph::{Check, Gap, Op};
use crate::kernels::TO_F32;
use crate::lane::{Precision, last_where};
use crate::model::Model;
use crate::output::Output;
use crate::schema::{Feature, FeatureKind, Schema, unnudged};

impl Model {
    /// The model with more nodes, or with other outputs.
    pub fn amended(
        self,
        change: impl FnOnce(&mut Builder, &mut Vec<Output>) -> Result<()>,
    ) -> Result<Self> {
        let Self { origin, fingerprint, schema, graph, mut outputs, offset_rule } = self;
        let mut g = Builder::default();
        (g.origin, g.schema, g.graph, g.offset_rule) = (origin, schema, graph, offset_rule);
        change(&mut g, &mut outputs)?;
        outputs.iter().try_for_each(Output::check)?;
        Ok(Self {
            origin: g.origin,
            fingerprint,
            schema: g.schema,
            graph: g.graph,
            outputs,
            offset_rule,
        })
    }

    /// The schema, for facts that change no input's type.
    pub fn schema_mut(&mut self) -> &mut Schema {
        &mut self.schema
    }

    /// Gives the features their names.
    pub fn rename_features(&mut self, names: Vec<String>) -> Result<()> {
        if names.len() != self.schema.features.len() {
            return Err(Error::malformed("its features and their names differ in number"));
        }
        self.schema.features.iter_mut().zip(names).for_each(|(feature, name)| feature.name = name);
        self.schema.has_names = true;
        Ok(())
    }

    /// The forest, if there is just one.
    pub fn lone_forest_mut(&mut self) -> Option<&mut Forest> {
        (self.graph.forests().len() == 1).then(|| self.graph.forests_mut().pop()).flatten()
    }

    /// Drops the rounds that the trainer's own prediction leaves out, and lets no option choose again.
    pub fn settle_rounds(&mut self) -> Result<()> {
        self.graph.forests_mut().into_iter().try_for_each(Forest::settle_rounds)
    }

    /// Drops the later rounds of a lone forest.
    pub fn keep_rounds(&mut self, count: usize) {
        self.lone_forest_mut().into_iter().for_each(|forest| forest.keep_rounds(count));
    }

    /// Replaces each threshold on a [feature](Self::forests_with_features) by what `moved` makes of
    /// its forest's training, the feature's position and the threshold.
    pub fn move_thresholds(&mut self, mut moved: impl FnMut(&Training, usize, f64) -> f64) {
        let features: Vec<_> = self.forests_with_features().into_iter().map(|it| it.1).collect();
        let forests = self.graph.nodes.iter_mut().filter_map(|node| match &mut node.op {
            Op::Forest(forest) => Some(Arc::make_mut(forest)),
            _ => None,
        });
        for (Forest { trees, columns, training, .. }, features) in forests.zip(features) {
            for split in trees.iter_mut().flat_map(|tree| &mut tree.splits) {
                let feature = features[columns[split.column as usize].slot];
                if let (Test::AtMost(threshold), Some(feature)) = (&mut split.test, feature) {
                    *threshold = moved(training, feature, *threshold);
                }
            }
        }
    }

    /// The model in which a whole number past 2^24 takes the branch of the float32 that LightGBM made
    /// of it, in each feature that was float32.
    pub fn rounding_whole_numbers(mut self) -> Self {
        let singles: Vec<bool> = self.schema.features.iter().map(|it| it.was_single).collect();
        let moves = |training: &Training, feature: usize, threshold: f64| {
            singles[feature]
                && (training.precision, training.cuts) == (Precision::Double, Cuts::Midpoints)
                && threshold.abs() < f32::MAX.into()
                && training.cuts.odds_of_single(unnudged(threshold)).is_some_and(|it| it > 0)
        };
        let has_any = |(forest, features): (&Arc<Forest>, Vec<Option<usize>>)| {
            let mut known = features.into_iter().zip(forest.thresholds());
            known.any(|(feature, all)| {
                feature.is_some_and(|it| all.iter().any(|&at| moves(&forest.training, it, at)))
            })
        };
        if singles.contains(&true) && self.forests_with_features().into_iter().any(has_any) {
            self.move_thresholds(|training, feature, at| match moves(training, feature, at) {
                true => last_where(f64::MIN, |x| f64::from(x as f32) <= at),
                false => at,
            });
        }
        self
    }

    /// Names the classes of a model whose file only numbers them.
    pub fn set_labels(&mut self, labels: &[String]) -> Result<()> {
        self.outputs.iter_mut().try_for_each(|output| output.set_labels(labels))
    }

    /// The model with only the output of this name or position, and what that needs.
    pub fn with_only_output(mut self, name: &str) -> Result<Self> {
        let by_name = self.outputs.iter().position(|output| output.name == name);
        let position = by_name.or(name.parse().ok()).filter(|&it| it < self.outputs.len());
        let Some(position) = position else {
            let (name, names) = (quote(name), self.output_names());
            return Err(Error::Option(format!("the model has no output {name}; it has {names}")));
        };
        let prepared = std::mem::take(&mut self.outputs[0].prepared);
        self.outputs = vec![Output { prepared, ..self.outputs.swap_remove(position) }];
        let only = self.amended(|g, all| match std::mem::take(&mut all[0].is_optional) {
            true => g.require(all[0].values[0], Check::new(Check::ANY, Gap::Dropped, "")),
            false => Ok(()),
        });
        only?.pruned()
    }

    /// Drops the outputs that are computed only on request, and returns their names.
    pub fn drop_optional_outputs(&mut self) -> Vec<String> {
        self.outputs.extract_if(1.., |output| output.is_optional).map(|it| it.name).collect()
    }

    /// The model with the input `name`, which is added to the margin. An offset of the file's own is
    /// renamed.
    pub fn with_offset(mut self, name: &str) -> Result<Self> {
        let refuse = |why| Error::Option(format!("the option offset does not apply: {why}"));
        if self.schema.offset.replace(Feature::new(name, FeatureKind::Numeric)).is_some() {
            return Ok(self);
        }
        let rule = self.offset_rule.ok_or_else(|| refuse("this kind of model takes none"))?;
        let margins = self.output().margins.clone();
        let sums = self.lone_forest_mut().map(|forest| &mut forest.sums[..]);
        let (Some([sum]), &[margin]) = (sums, &margins[..]) else {
            return Err(refuse("a model with several margins needs as many offsets"));
        };
        if rule.replaces_start {
            sum.start = 0.0;
        }
        let rounding = |precision| (precision == Precision::Single).then(|| TO_F32.alone());
        let (last, fingerprint) = (rounding(sum.precision), self.fingerprint.clone());
        let mut g = Builder::new(self.origin.clone(), self.schema.clone())?;
        let mut inputs = g.inputs().to_vec();
        let offset = g.map(inputs.remove(inputs.len() - 1), rounding(rule.precision))?;
        let outputs = g.import_model(self, &inputs, &mut |g, node, operands| {
            let place = node.results().position(|result| result == margin);
            let mut results = g.push(node.op, operands)?;
            if let Some(place) = place {
                let total = g.add(results[place], offset)?;
                results[place] = g.map(total, last.clone())?;
            }
            Ok(results)
        })?;
        let names: Vec<_> = outputs.iter().map(|output| output.name.clone()).collect();
        let mut model = Self { fingerprint, ..g.finish(outputs)? };
        model.outputs.iter_mut().zip(names).for_each(|(output, name)| output.name = name);
        Ok(model)
    }
}
