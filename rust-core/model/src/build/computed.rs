//! Replaces some of a model's features by texts and times that its graph computes.

use super::{Builder, Renaming};
use crate::error::{Error, Result, quote};
use crate::graph::{Check, Concern, Gap, Op, Val};
use crate::kernels::python::{HASH, TextHash};
use crate::kernels::{IS_MISSING, PARSE_TIME, Unary};
use crate::lane::{NULL, Type};
use crate::model::Model;
use crate::schema::{Feature, FeatureKind, GAP};

impl Model {
    /// The model without its last features, one for each of `sources`. Each source comes before its
    /// feature in the graph, and is encoded as that feature would have been.
    pub fn with_features_computed(self, sources: &[Val]) -> Result<Self> {
        let Self { origin, mut schema, graph, mut outputs, .. } = self;
        let kept = schema.features.len() - sources.len();
        let computed = schema.features.split_off(kept);
        let mut g = Builder::new(origin, schema)?;
        let mut inputs = g.inputs().to_vec();
        inputs.resize(graph.inputs.len(), super::UNSET);
        let mut renaming = Renaming::new(&graph, &inputs)?;
        for node in graph.nodes {
            let (old, operands) = (node.results(), renaming.all(&node.operands));
            let new = match node.op {
                Op::Input(position) if position < kept => continue,
                Op::Input(position) => {
                    let source = renaming[sources[position - kept]];
                    vec![g.encode_computed(source, &computed[position - kept])?]
                }
                op => g.push(op, &operands)?,
            };
            renaming.set(old, new);
        }
        renaming.carry_all(&graph.means, &mut g);
        renaming.rename(&mut outputs);
        g.finish(outputs)
    }
}

impl Builder {
    fn encode_computed(&mut self, source: Val, feature: &Feature) -> Result<Val> {
        match (&feature.kind, self.type_of(source)) {
            (FeatureKind::Text, Type::Text) | (FeatureKind::Time, Type::Timestamp) => Ok(source),
            (FeatureKind::Time, Type::Text) => self.call(&PARSE_TIME, &[source]),
            // Only its gaps can matter.
            (FeatureKind::Unused, _) => {
                let is_gap = self.call(&IS_MISSING, &[source])?;
                self.case(is_gap, NULL, 0.0)
            }
            (FeatureKind::Hashed { hash, .. }, Type::Text) => {
                let code = self.apply(source, HASH.given(TextHash(*hash)))?;
                self.refuse_gaps(code, feature)?;
                self.coalesce(code, f64::from(hash(GAP.as_bytes())))
            }
            (FeatureKind::Levels(levels), Type::Text) => {
                let found = self.lookup(source, levels)?;
                self.refuse_gaps(found, feature)?;
                let concern =
                    if feature.takes_unseen { Concern::UnseenByRule } else { Concern::Unseen };
                let known =
                    Check::new([0.0, levels.len() as f64 - 1.0], Gap::Taken, "the pipeline");
                self.require(found, Check { concern, ..known })?;
                let gap = levels.iter().position(|it| it == GAP).map_or(NULL, |it| it as f64);
                let codes = (0..levels.len()).map(|it| it as f64).collect();
                let code = self.apply(found, Unary::take(codes, feature.unseen_lane(), gap))?;
                self.own_codes(code, feature)
            }
            _ => Err(Error::unsupported(
                format_args!(
                    "the text or time {}, where a step takes numbers,",
                    quote(&feature.name)
                ),
                "encode it first, or convert it with astype(float)",
            )),
        }
    }

    fn refuse_gaps(&mut self, value: Val, feature: &Feature) -> Result<()> {
        if feature.refuses_null.is_none() || feature.knows_gap() {
            return Ok(());
        }
        let check = Check::new(Check::ANY, Gap::Refused, "the model");
        self.require(value, Check { concern: Concern::Null, ..check })
    }
}
