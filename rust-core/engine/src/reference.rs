//! The naive engine: it walks the model's own trees, and needs no tables. Every other engine
//! must give its bits.

use scoredata_model::Model;

/// Adds to each row of `sums` the leaves of `trees` that the matching row of `slots` reaches.
pub fn add_leaves(model: &Model, trees: &[usize], slots: &[f64], sums: &mut [f64]) {
    for tree in trees.iter().map(|&position| &model.trees()[position]) {
        let rows = slots.chunks_exact(model.slot_count());
        for (row, totals) in rows.zip(sums.chunks_exact_mut(model.sums().len())) {
            tree.add_leaf(model, tree.find_leaf(model, row), row, totals);
        }
    }
}

/// Calls `visit` with the position of each of `trees`, and that of the leaf reached.
pub fn find_leaves(
    model: &Model,
    trees: &[usize],
    slots: &[f64],
    mut visit: impl FnMut(usize, usize),
) {
    for &position in trees {
        visit(position, model.trees()[position].find_leaf(model, slots));
    }
}
