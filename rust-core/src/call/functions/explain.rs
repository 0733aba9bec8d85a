//! `scoredata_explain`: what each feature adds to a row's margin.

use crate::call::Reply;
use crate::call::function::{Function, Given, Kind, Scalar};
use crate::error::Result;
use crate::explain::{BIAS, Explainer};
use crate::input::Value;

pub const FUNCTION: Function = Function::new(
    "scoredata_explain",
    "array<struct<feature:string,value:string,contribution:double>>",
    Kind::Scalar(|scorer| Ok(Box::new(Explainer::new(scorer.clone())?))),
);

impl Scalar for Explainer {
    fn write(&mut self, mut given: Given<'_, '_>, reply: &mut Reply) -> Result<()> {
        let Some(explanation) = self.explain(given.scored.row(0)) else {
            reply.null();
            return Ok(());
        };
        let features = &given.scorer.model().schema().features;
        reply.items(explanation.ranked.len() + 1);
        for &feature in explanation.ranked {
            let value = Some((given.value)(feature)).filter(|&value| value != Value::Null);
            reply.fields().put(&features[feature].name).put(value.map(Value::to_text).as_deref());
            reply.put(explanation.contributions[feature]);
        }
        reply.fields().put(BIAS).null().put(explanation.bias);
        Ok(())
    }
}
