//! Says in words what is broken in the rows. An input is named in one fault at most.

use super::baseline::Baseline;
use super::observed::Observed;
use super::rules::Check;
use super::state::Audit;
use super::swaps::{self, Swap};
use super::{exchanges, frozen};
use crate::error::{counted, quote};

/// The faults, and for each input whether one names it. `rows` are the audit's own.
pub fn faults(
    audit: &Audit,
    rows: &Baseline,
    baseline: Option<&Baseline>,
) -> (Vec<String>, Vec<bool>) {
    let mut blamed = vec![false; audit.inputs.len()];
    if audit.rows == 0 {
        return (vec!["there are no rows, so nothing was checked".into()], blamed);
    }
    let mut faults = Vec::from_iter(header(audit));
    let observe = |at: usize| {
        Observed::new(&audit.inputs[at], &rows.features[at], baseline.map(|it| &it.features[at]))
    };
    let inputs: Vec<_> = (0..audit.inputs.len()).map(observe).collect();
    let varying = inputs.iter().filter(|it| it.has(Check::Frozen)).filter_map(|it| it.before);
    // Copies of one row distort every distribution, which then tells nothing more.
    let repeated = frozen::row(audit.copies.most(), rows.rows, varying);
    let is_distorted = repeated.is_some();
    faults.extend(repeated);
    let exchanged = baseline.map(|it| exchanges::find(&audit.inputs, [rows, it]));
    for swap in likely_swaps(audit, &inputs, exchanged).into_iter().filter(|_| !is_distorted) {
        (blamed[swap.column], blamed[swap.input]) = (true, true);
        faults.push(swapped(audit, swap));
    }
    for (it, blamed) in inputs.iter().zip(&mut blamed).filter(|(_, blamed)| !**blamed) {
        let fault = it.flaw(audit).or_else(|| it.distortion().filter(|_| !is_distorted));
        *blamed = fault.is_some() || is_distorted;
        faults.extend(fault);
    }
    faults.extend(audit.refusal.iter().map(|message| {
        format!(
            "the model refuses {} of {}, as in: {message}",
            counted(audit.refused_rows, "row"),
            audit.rows
        )
    }));
    (faults, blamed)
}

/// The swaps that the model shows, and those that a baseline does, if there is one.
fn likely_swaps(
    audit: &Audit,
    inputs: &[Observed<'_>],
    exchanged: Option<Vec<[usize; 2]>>,
) -> Vec<Swap> {
    let is_checked =
        |it: &Swap| inputs[it.column].has(Check::Swap) && inputs[it.input].has(Check::Swap);
    // A season can make numbers fit each other's splits. A baseline knows better.
    let is_numeric = |at: usize| audit.inputs[at].profile.takes_numbers();
    let is_judged = |it: &Swap| {
        let are_numbers = exchanged.is_some() && is_numeric(it.column) && is_numeric(it.input);
        are_numbers && (it.is_mutual || inputs[it.column].is_seasonal())
    };
    let mut swaps = swaps::find(&audit.inputs);
    swaps.retain(|it| is_checked(it) && !is_judged(it));
    for [column, input] in exchanged.into_iter().flatten() {
        let swap = Swap { column, input, is_mutual: true };
        let is_free = |at| swaps.iter().all(|it| it.column != at && it.input != at);
        // One column that is broken by itself may pass another, or come to fit its baseline.
        let is_alone = |[broken, other]: [Observed<'_>; 2]| {
            broken.sure_distortion().is_some()
                && other.distortion().is_none()
                && other.is_seasonal()
        };
        let pairs = [[inputs[column], inputs[input]], [inputs[input], inputs[column]]];
        if is_checked(&swap)
            && is_free(column)
            && is_free(input)
            && !pairs.into_iter().any(is_alone)
        {
            swaps.push(swap);
        }
    }
    swaps
}

fn rows_are(count: u64) -> String {
    if count == 1 { "1 row is".into() } else { format!("{count} rows are") }
}

fn header(audit: &Audit) -> Option<String> {
    if audit.header_rows > 0 {
        return Some(format!(
            "{} made of the features' names, so a header line was read as data; drop it, or set \
             the table's skip.header.line.count",
            rows_are(audit.header_rows)
        ));
    }
    // Among sparse rows, one that is all NULL is ordinary.
    let blank = audit.blank_rows;
    let otherwise_full = audit.inputs.iter().filter(|tally| tally.nulls == blank).count();
    (blank > 0 && blank <= audit.rows / 10 && otherwise_full >= 3).then(|| {
        format!(
            "{} NULL in every column, as an empty line is, or a header line in a table of numbers",
            rows_are(blank)
        )
    })
}

fn swapped(audit: &Audit, swap: Swap) -> String {
    let [column, input] = [swap.column, swap.input].map(|at| quote(&audit.inputs[at].profile.name));
    if swap.is_mutual {
        return format!(
            "the columns given for {column} and {input} are likely swapped: they fit much better \
             the other way round; check their order, or bind by name"
        );
    }
    format!(
        "the column given for {column} fits the feature {input} much better, so columns are likely \
         swapped; check their order, or bind by name"
    )
}
