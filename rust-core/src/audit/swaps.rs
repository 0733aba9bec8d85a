//! Finds columns that were given for the wrong input.

use super::fit::Fit;
use super::state::Tally;

/// How many times smaller the misfit must be in the other place.
const MUCH_BETTER: f64 = 2.5;
/// The largest misfit, past what chance gives, of a column that is in its right place.
const MOST_MISFIT: f64 = 0.08;

/// A column that fits another input much better than its own.
#[derive(Clone, Copy)]
pub struct Swap {
    pub column: usize,
    pub input: usize,
    /// Whether that input's column fits this column's input too.
    pub is_mutual: bool,
}

/// The likely swaps, in the order of their columns. No column or input is in two.
pub fn find(inputs: &[Tally]) -> Vec<Swap> {
    let mut candidates = Vec::new();
    for (input, tally) in inputs.iter().enumerate() {
        for trial in &tally.rivals {
            let (column, moved) = (trial.column, Fit { tally, trial });
            let [stayed, displaced] = [column, input].map(|at| Fit::own(&inputs[at]));
            let back = stayed.tally.rivals.iter().find(|trial| trial.column == input);
            let back = back.map(|trial| Fit { tally: stayed.tally, trial });
            if let Some(back) = back.filter(|_| column < input)
                && is_exchange([stayed, displaced], [back, moved])
            {
                let misfit = back.misfit() + moved.misfit();
                candidates.push((misfit, Swap { column, input, is_mutual: true }));
            } else if is_move([stayed, displaced], moved) {
                candidates.push((moved.misfit(), Swap { column, input, is_mutual: false }));
            }
        }
    }
    candidates.sort_by(|a, b| b.1.is_mutual.cmp(&a.1.is_mutual).then(a.0.total_cmp(&b.0)));
    let (mut placed, mut filled) = (vec![false; inputs.len()], vec![false; inputs.len()]);
    let mut swaps = Vec::new();
    for (_, swap @ Swap { column, input, is_mutual }) in candidates {
        let moves = &[(column, input), (input, column)][..1 + usize::from(is_mutual)];
        if moves.iter().all(|&(column, input)| !placed[column] && !filled[input]) {
            moves
                .iter()
                .for_each(|&(column, input)| (placed[column], filled[input]) = (true, true));
            swaps.push(swap);
        }
    }
    // A seasonal number may fit another feature by chance. So a move needs a chain, or a broken column.
    let is_broken = |input: usize| {
        let fit = Fit::own(&inputs[input]);
        fit.is_surely_rejected() || fit.is_far_off()
    };
    swaps.retain(|&Swap { column, input, .. }| {
        filled[column] && placed[input] || is_broken(column) || is_broken(input)
    });
    swaps.sort_by_key(|swap| swap.column);
    swaps
}

fn is_good(fit: Fit<'_>) -> bool {
    fit.trial.accepted > 0 && fit.misfit() <= MOST_MISFIT + 2.0 * fit.noise()
}

/// Whether two inputs are better off with each other's columns. Each pair holds the same input
/// first.
fn is_exchange(given: [Fit<'_>; 2], crossed: [Fit<'_>; 2]) -> bool {
    let total = |fits: [Fit<'_>; 2]| fits[0].misfit() + fits[1].misfit();
    // Where the model tells nothing of an input's values, any column would fit it.
    let is_shown = |side: usize| crossed[side].is_telling() || given[side].is_surely_rejected();
    given.iter().any(|fit| fit.is_troubled())
        && (0..2).all(|side| is_good(crossed[side]) && is_shown(side))
        && (0..2).all(|side| !crossed[side].is_troubled() || given[side].is_troubled())
        && total(crossed) * MUCH_BETTER <= total(given)
}

/// Whether a column belongs to another input, as when several columns have shifted.
fn is_move(given: [Fit<'_>; 2], moved: Fit<'_>) -> bool {
    let is_bettered =
        |fit: &Fit<'_>| fit.is_troubled() && moved.misfit() * MUCH_BETTER <= fit.misfit();
    given.iter().all(is_bettered) && moved.is_telling() && is_good(moved)
}
