//! What the options make of a row that fails one of a pipeline's checks, and the words for it.

use crate::error::{Error, list, quote};
use crate::input::{Encoder, Row, RowFlags, Status, Tolerated};
use crate::model::{Check, Concern, Failure, Gap, Model, TextTable, Type};
use crate::options::{Options, Policy};

/// The row is an error, unless it is dropped too.
pub const FAILED: u8 = 1;
/// Its result is NULL.
const NULL: u8 = 2;
/// Its result is NULL, whatever else is wrong with it.
const DROPPED: u8 = 4;
/// It counts as one with an invalid value, or with an unseen level.
const INVALID: u8 = 8;
const UNSEEN: u8 = 16;

/// The bits that a row gets for failing a check.
pub fn verdict(check: &Check, options: &Options) -> u8 {
    let (policy, flaw) = match check.concern {
        _ if check.gap == Gap::Dropped => return DROPPED,
        // No value could take the place of an invalid one.
        Concern::Invalid if options.invalid == Policy::Missing => return FAILED,
        Concern::Invalid => (options.invalid, INVALID),
        Concern::Null => (options.null.unwrap_or(Policy::Error), 0),
        Concern::Unseen => (options.unseen.unwrap_or(Policy::Error), UNSEEN),
        Concern::UnseenByRule => (options.unseen.unwrap_or(Policy::Missing), UNSEEN),
    };
    match policy {
        Policy::Error => FAILED,
        Policy::Null => NULL | flaw,
        Policy::Missing => flaw,
    }
}

/// Applies a row's verdicts, unless it has no result anyway.
#[cold]
pub fn apply(verdicts: u8, flags: &mut RowFlags, tolerated: &mut Tolerated) {
    match flags.status() {
        Status::Fine if verdicts & DROPPED != 0 => flags.is_null = true,
        Status::Fine if verdicts & FAILED != 0 => *flags = RowFlags::FAILED,
        Status::Fine => {
            let (invalid, unseen) = (verdicts & INVALID != 0, verdicts & UNSEEN != 0);
            tolerated.invalid += u64::from(invalid);
            tolerated.unseen += u64::from(unseen && !flags.unseen);
            flags.is_null = verdicts & NULL != 0;
            (flags.invalid, flags.unseen) = (flags.invalid | invalid, flags.unseen | unseen);
        }
        Status::Null | Status::Failed => {}
    }
}

/// Why a row has failed. The plain run of its checks finds the first that is to blame.
#[cold]
pub fn describe(model: &Model, encoder: &Encoder, options: &Options, row: &Row) -> Error {
    let (graph, given, mut texts) = (model.graph(), row.inputs(), TextTable::default());
    let lane = |(&lane, &input)| match graph.type_of(input) {
        Type::Text => given.texts.get(lane).map_or(f64::NAN, |text| texts.lane(text)),
        _ => lane,
    };
    let lanes: Vec<f64> = given.lanes.iter().zip(graph.inputs()).map(lane).collect();
    let (_, failure) =
        graph.evaluate(&lanes, &mut texts, &[], &|it| verdict(it, options) == FAILED);
    let Failure { check, lane, inputs } =
        failure.expect("the plain run fails where the program does");
    let (step, spell) = (&check.step, |key, value| options.spelling.of(key, value));
    let either = |key| {
        format!(
            "use {} to score it as missing, or {} for NULL",
            spell(key, "missing"),
            spell(key, "null")
        )
    };
    let (what, remedy) = match check.concern {
        Concern::Invalid => {
            let what = match lane {
                _ if lane.is_nan() => "is missing, or gives no number",
                _ if lane.abs() > f32::MAX.into() => "is infinite or too large",
                _ => "has a value that training did not allow for",
            };
            let remedy = format!("mend the value, or use {} for NULL", spell("invalid", "null"));
            (format!("{what}, for which {step} raises an error"), remedy)
        }
        Concern::Null => (
            format!("is NULL, which {step} does not take"),
            format!("fill it as in training, or {}", either("null")),
        ),
        Concern::Unseen | Concern::UnseenByRule => {
            let level = inputs
                .first()
                .and_then(|&it| encoder.level_of(it, lanes[it]))
                .filter(|_| inputs.len() == 1);
            let level = level.map_or("a level".into(), |name| format!("the level {}", quote(name)));
            (format!("has {level}, which {step} does not know"), either("unseen"))
        }
    };
    let names = list(inputs.iter().map(|&input| quote(encoder.name(input))));
    Error::Value(format!("feature {names} {}; {remedy}", check.message.as_deref().unwrap_or(&what)))
}
