//! The first choice of types: what the options, the table, or else the steps' statistics suggest.

use foldhash::HashSet;
use scoredata_model::error::Result;
use scoredata_model::{Minds, NumberType, Val};

use super::{Declared, Held, SMALL, Typing};
use crate::sklearn::frame::Reader;

/// The types to read a pipeline under, and what remains open.
#[derive(Default)]
pub struct Settled {
    pub typing: Typing,
    /// The columns whose type in a table would change the reading.
    pub minds: Vec<(Val, Minds)>,
    /// The columns of which nothing is known, in a table whose other fractions were all float32.
    pub likely_single: Vec<Val>,
    /// The values of columns that another likely reading would score otherwise.
    pub doubts: Vec<(Val, Vec<f64>)>,
}

/// A choice that the thresholds may still change.
pub struct Guess {
    pub settled: Settled,
    /// The columns whose type matters, and is not fixed.
    pub open: HashSet<Val>,
    /// Those of them for which the table has no type.
    pub untyped: HashSet<Val>,
}

/// `first` is a reading in which every column is float64, and `read` makes another.
pub fn guess<'a>(
    first: &Reader<'a>,
    declared: &Declared,
    read: impl Fn(&Typing) -> Result<Reader<'a>>,
) -> Result<Guess> {
    let (raw, survey) = (first.raw_columns(), &first.survey);
    let mut settled = Settled::default();
    settled.typing.overrules_file = declared.precision.is_some();
    let (mut open, mut untyped) = (HashSet::default(), HashSet::default());
    for (position, (val, name)) in raw.iter().enumerate() {
        let (fixed, given) =
            (declared.fixed(position, name.as_deref()), declared.given(position, name.as_deref()));
        let hint = match survey.hints.get(val) {
            Some(&NumberType::HALF) => SMALL,
            hint => hint.copied().unwrap_or(NumberType::DOUBLE),
        };
        let minds_integers = survey.minds_integers.contains(val);
        let stored = match given.unwrap_or(hint) {
            // No decimal is a widened float32, so the user's code has converted this column.
            NumberType::Object if hint == NumberType::SINGLE => hint,
            wide if survey.is_narrow(*val) && wide.least_float() == NumberType::DOUBLE => {
                NumberType::SINGLE
            }
            stored => stored,
        };
        settled.typing.columns.insert(*val, fixed.unwrap_or(stored).into());
        let matters = survey.group_of.contains_key(val) || survey.elementwise.contains(val);
        if fixed.is_none() && (matters || minds_integers) {
            open.insert(*val);
            untyped.extend(given.is_none().then_some(*val));
            let minds_all = minds_integers || hint != NumberType::DOUBLE;
            settled.minds.push((*val, if minds_all { Minds::All } else { Minds::Narrow }));
        }
    }
    // Columns without names were one array, and so had one type.
    let is_typed = |position| declared.precision.or(declared.given(position, None)).is_some();
    if raw.iter().all(|it| it.1.is_none()) && (0..raw.len()).all(is_typed) {
        let all = settled.typing.columns.values().map(|it| it.stored).reduce(NumberType::with);
        settled.typing.columns.values_mut().for_each(|it| it.company = all);
    }
    if open.iter().any(|&it| settled.typing.of(it).stored.least_float() != NumberType::DOUBLE) {
        for val in read(&settled.typing)?.survey.widened.intersection(&open) {
            let held = Held { company: Some(NumberType::DOUBLE), ..settled.typing.of(*val) };
            settled.typing.columns.insert(*val, held);
        }
    }
    let is_wide = |val: &Val| {
        survey.hints.get(val) == Some(&NumberType::DOUBLE)
            || settled.typing.of(*val).stored == NumberType::Object
    };
    let is_single = |val: &Val| settled.typing.of(*val).stored == NumberType::SINGLE;
    if raw.iter().any(|it| is_single(&it.0)) && !raw.iter().any(|it| is_wide(&it.0)) {
        let unknown = untyped.difference(&survey.round_sums).filter(|it| !survey.wide.contains(it));
        settled.likely_single = unknown.copied().collect();
    }
    let is_in_doubt = |val: &Val| untyped.contains(val) && !survey.hints.contains_key(val);
    let on_edges = survey.on_edges.iter().filter(|it| is_in_doubt(&it.0));
    settled.doubts = on_edges.map(|&(val, value)| (val, vec![value])).collect();
    Ok(Guess { settled, open, untyped })
}
