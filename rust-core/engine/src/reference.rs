//! The reference engine, which walks the original trees and needs no tables. Every other engine
//! must give exactly the same results.

use scoredata_model::Forest;

/// Adds to each row of `sums` the leaves of `trees` that the matching row of `slots` reaches.
pub fn add_leaves(forest: &Forest, trees: &[usize], slots: &[f64], sums: &mut [f64]) {
    for tree in trees.iter().map(|&position| &forest.trees()[position]) {
        let rows = slots.chunks_exact(forest.slot_count());
        for (row, totals) in rows.zip(sums.chunks_exact_mut(forest.sums().len())) {
            forest.add_leaf(tree, forest.find_leaf(tree, row), row, totals);
        }
    }
}

/// Calls `visit` with the position of each of `trees`, and that of the leaf reached.
pub fn find_leaves(
    forest: &Forest,
    trees: &[usize],
    slots: &[f64],
    mut visit: impl FnMut(usize, usize),
) {
    for &position in trees {
        visit(position, forest.find_leaf(&forest.trees()[position], slots));
    }
}
