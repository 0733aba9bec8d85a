//! `scoredata_predict`: the score, the label, the probabilities and the warnings of a row.

use crate::call::Reply;
use crate::call::function::{Function, Given, Kind, Scalar};
use crate::error::Result;
use crate::input::Flaw;

pub const FUNCTION: Function = Function::new(
    "scoredata_predict",
    "struct<score:double,label:string,probabilities:map<string,double>,warnings:array<string>,\
     model:string>",
    Kind::Scalar(|it| it.check_one_target().map(|()| Box::new(Predict) as _)),
);

struct Predict;

impl Scalar for Predict {
    fn write(&mut self, mut given: Given<'_, '_>, reply: &mut Reply) -> Result<()> {
        let (scorer, predicted) = (given.scorer, given.scored.output(0));
        let labels = &scorer.model().output().labels;
        reply.fields().put(predicted.score(0)).put(labels.get(predicted.class(0)));
        if labels.is_empty() {
            reply.null();
        } else {
            reply.items(labels.len());
            for (class, label) in labels.iter().enumerate() {
                reply.put(label).put(predicted.probabilities(class)[0]);
            }
        }
        reply.put(warnings(&given)).put(scorer.model().fingerprint());
        Ok(())
    }
}

fn warnings(Given { scorer, scored, value }: &Given<'_, '_>) -> Vec<String> {
    let (encoder, flags) = (scorer.encoder(), scored.flags()[0]);
    let warning = |input| {
        let flaw = encoder.convert(input, value(input)).err().filter(|&it| it != Flaw::Null)?;
        Some(encoder.warning(input, value(input), flaw))
    };
    let inputs = if flags.unseen || flags.invalid { encoder.input_count() } else { 0 };
    (0..inputs).filter_map(warning).collect()
}
