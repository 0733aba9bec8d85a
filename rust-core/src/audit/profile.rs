//! What a model's trees give away about its training data.
//!
//! Thresholds show over what range a number varied. Node weights show more: at each split, the
//! share of the training rows that went left. A few splits of each feature serve as *probes*, at
//! which the audited rows should divide alike.

use serde::{Deserialize, Serialize};

use super::gaps::Gaps;
use super::probes::{Mask, Probe, Site};
use super::views::Viewed;
use crate::input::{Encoder, InputKind};
use crate::model::kernels::Tallies;
use crate::model::{Child, FeatureKind, Forest, Model, Op, Test, Tree};
use crate::predictor::Predictor;

/// The most probes of one feature, and of all together unless each has but one.
const MOST_PROBES: usize = 12;
const _: () = assert!(MOST_PROBES <= Mask::BITS as usize);
const MOST_PROBES_IN_ALL: usize = 4096;
/// Probes come from the top of the first trees, where splits see many rows.
const MOST_TREES: usize = 1000;
const MOST_STEPS: usize = 8;
const LEAST_REACH: f64 = 0.1;
/// A tree that saw less than this share of the first tree's rows was sampled in another way.
const LEAST_SIZE: f64 = 0.9;
/// The fewest training rows at a probe, and the fewest for each level. A split of many rare levels
/// is fitted to the very rows it saw, and divides other rows of the same kind differently.
const LEAST_ROWS: f64 = 30.0;
const LEAST_ROWS_A_LEVEL: f64 = 10.0;
const MOST_LEVELS: f64 = 10_000.0;
/// Thresholds that divide the rows more alike than this make only one probe.
const LEAST_SPACING: f64 = 0.02;
/// A feature that had more levels in training may be an identifier.
const MOST_CLOSED_LEVELS: usize = 1000;
const MOST_CUTS: usize = 41;
/// Trainers split missing from present values with thresholds past this.
const LARGEST_THRESHOLD: f64 = 1e38;

/// What an audit remembers of one feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Profile {
    pub name: String,
    pub kind: InputKind,
    /// Whether the score depends on it.
    pub is_used: bool,
    /// Whether the model tells which levels training saw.
    pub knows_levels: bool,
    /// Whether it takes any text, and new values are to be expected.
    pub is_open: bool,
    pub gaps: Gaps,
    /// Evenly spaced quantiles of the different thresholds, from the lowest to the highest.
    pub cuts: Vec<f64>,
    pub probes: Vec<Probe>,
}

impl Profile {
    pub fn takes_numbers(&self) -> bool {
        self.kind == InputKind::Number
    }
}

/// For each input, the sorted hashes of all levels that training saw, or none if the file does not
/// tell. CatBoost's counters have counted every level, while its one-hot splits name only some.
pub(super) fn counted_levels(model: &Model) -> Vec<Vec<u32>> {
    let mut levels = vec![Vec::new(); model.schema().input_count()];
    for node in model.graph().nodes() {
        let Op::Call(_, params) = &node.op else { continue };
        let Some(tallies) = params.get::<Tallies>() else { continue };
        let parts =
            tallies.key().iter().zip(&node.operands).filter(|(part, _)| part.level().is_some());
        for input in parts.filter_map(|(_, &operand)| model.graph().input(operand)) {
            if let Some(feature) = model.schema().features.get(input)
                && let FeatureKind::Hashed { known, .. } = &feature.kind
                && levels[input].is_empty()
            {
                levels[input].clone_from(known);
            }
        }
    }
    levels
}

/// For each input, its profile and the sites of its probes, which lie in the forest `probed`.
pub(super) fn survey(
    predictor: &Predictor,
    probed: Option<&Viewed>,
    encoder: &Encoder,
    counted: &[Vec<u32>],
) -> Vec<(Profile, Vec<Site>)> {
    let schema = predictor.model().schema();
    let most = (MOST_PROBES_IN_ALL / schema.features.len()).clamp(1, MOST_PROBES);
    let mut sites = vec![Vec::new(); schema.input_count()];
    probed.into_iter().for_each(|probed| add_candidates(probed, &mut sites));
    let inputs = schema.input_names().zip(uses(predictor)).zip(sites).enumerate();
    let surveyed = inputs.map(|(input, ((name, (is_used, thresholds, gaps)), candidates))| {
        let kind = encoder.kind(input);
        let thresholds = if kind == InputKind::Number { thresholds } else { Vec::new() };
        let (probes, sites) =
            probed.map(|it| choose(it, predictor.credits(0), candidates, most)).unwrap_or_default();
        let knows_levels = kind == InputKind::Level || !counted[input].is_empty();
        let is_open = counted[input].len() > MOST_CLOSED_LEVELS;
        let (name, cuts) = (name.into(), quantiles(thresholds));
        (Profile { name, kind, is_used, knows_levels, is_open, gaps, cuts, probes }, sites)
    });
    surveyed.collect()
}

fn threshold(test: Test) -> Option<f64> {
    match test {
        Test::AtMost(threshold) if threshold.abs() < LARGEST_THRESHOLD => Some(threshold),
        _ => None,
    }
}

/// For each input, whether it is used, the thresholds of its splits, and their branches for NULL.
fn uses(predictor: &Predictor) -> Vec<(bool, Vec<f64>, Gaps)> {
    let (model, forests) = (predictor.model(), predictor.model().graph().forests());
    let is_linear = !model.is_only_trees() || forests.iter().any(|it| it.has_linear_leaves());
    let mut uses = vec![(is_linear, Vec::new(), Gaps::default()); model.schema().features.len()];
    uses.resize(model.schema().input_count(), (true, Vec::new(), Gaps::default()));
    let credited = (0..forests.len()).flat_map(|forest| predictor.credits(forest)).flatten();
    credited.for_each(|&feature| uses[feature].0 = true);
    for viewed in Viewed::all(model.graph()) {
        let mut by_slot = vec![Vec::new(); viewed.views.len()];
        for tree in viewed.forest.trees() {
            for (split, view) in tree.splits().iter().filter_map(|it| Some((it, viewed.of(it)?))) {
                by_slot[viewed.forest.slot_of(split)].extend(threshold(split.test));
                uses[view.input].2.add(tree, split, view.sides(tree, split));
            }
        }
        for (view, own) in
            viewed.views.iter().zip(by_slot).filter_map(|it| Some((it.0.as_ref()?, it.1)))
        {
            // It takes a bisection to find a threshold's raw value, so only a few get one.
            let own = if view.is_plain { own } else { quantiles(own) };
            uses[view.input].1.extend(own.into_iter().filter_map(|it| view.curve.root_at(it)));
        }
    }
    uses
}

fn quantiles(mut thresholds: Vec<f64>) -> Vec<f64> {
    thresholds.sort_unstable_by(f64::total_cmp);
    thresholds.dedup();
    let (count, kept) = (thresholds.len(), thresholds.len().min(MOST_CUTS));
    (0..kept).map(|cut| thresholds[cut * (count - 1) / (kept - 1).max(1)]).collect()
}

/// The first trees whose node weights describe the training rows as they came, with their positions.
fn counting_trees(forest: &Forest) -> impl Iterator<Item = (usize, &Tree)> {
    let size = |tree: &Tree| tree.weight(tree.root()).filter(|_| !tree.splits().is_empty());
    let first_size = forest.trees().iter().find_map(size).unwrap_or(0.0);
    let holds_counts = forest.rounds.counting >= forest.rounds.count;
    forest.trees().iter().enumerate().take(MOST_TREES).filter(move |(_, tree)| {
        let mut leaves = (0..tree.leaf_count()).filter_map(|it| tree.weight(Child::of_leaf(it)));
        // A fraction among counts comes from a weights column.
        let is_weighted = holds_counts && leaves.any(|weight| weight.fract() != 0.0);
        // LightGBM's GOSS starts with all rows, and goes on with those that it fits worst.
        let is_selective = size(tree).is_some_and(|size| size < LEAST_SIZE * first_size);
        tree.round() < forest.rounds.counting && !is_weighted && !is_selective
    })
}

/// The training rows that a split divided, and the share of each side. The split's own weight may
/// be more: H2O counts all rows at the root, and below it only those that the tree sampled.
fn division(tree: &Tree, split: usize) -> (f64, [f64; 2]) {
    let sides = tree.splits()[split].children.map(|child| tree.weight(child).unwrap_or(0.0));
    let rows = sides[0] + sides[1];
    (rows, sides.map(|side| side / rows))
}

/// Adds to each input the splits that could serve as its probes.
fn add_candidates(viewed: &Viewed, candidates: &mut [Vec<Site>]) {
    for (position, tree) in counting_trees(&viewed.forest) {
        let mut pending = vec![(tree.root(), Vec::new(), 1.0)];
        while let Some((node, way, reach)) = pending.pop() {
            if node.is_leaf() || way.len() > MOST_STEPS || reach < LEAST_REACH {
                continue;
            }
            let (rows, shares) = division(tree, node.position());
            if rows < LEAST_ROWS {
                continue;
            }
            let split = &tree.splits()[node.position()];
            let sides = split.children.into_iter().zip(shares).zip([true, false]);
            pending.extend(sides.map(|((child, share), is_left)| {
                (child, [&way[..], &[(node.position(), is_left)]].concat(), reach * share)
            }));
            if let Some(view) = viewed.of(split)
                && view.levels as f64 <= MOST_LEVELS.min(rows / LEAST_ROWS_A_LEVEL)
            {
                candidates[view.input].push(Site {
                    tree: position,
                    split: node.position(),
                    way,
                    reach,
                });
            }
        }
    }
}

/// The candidates that most rows reach, less those that repeat another.
fn choose(
    viewed: &Viewed,
    credits: &[Vec<usize>],
    mut candidates: Vec<Site>,
    most: usize,
) -> (Vec<Probe>, Vec<Site>) {
    candidates.sort_by(|a, b| b.reach.total_cmp(&a.reach));
    let (mut probes, mut sites) = (Vec::<Probe>::new(), Vec::new());
    for site in candidates {
        let probe = describe(viewed, credits, &site);
        let spacing = if probe.threshold.is_some() { LEAST_SPACING } else { LEAST_SPACING / 10.0 };
        let repeats = |other: &Probe| (other.left_share - probe.left_share).abs() < spacing;
        if probe.left_share > 0.0 && probe.left_share < 1.0 && !probes.iter().any(repeats) {
            probes.push(probe);
            sites.push(site);
            if probes.len() == most {
                break;
            }
        }
    }
    (probes, sites)
}

fn describe(viewed: &Viewed, credits: &[Vec<usize>], site: &Site) -> Probe {
    let tree = &viewed.forest.trees()[site.tree];
    let (split, (rows, [left_share, _])) = (&tree.splits()[site.split], division(tree, site.split));
    let players = site.way.iter().map(|&(split, _)| viewed.forest.player_of(&tree.splits()[split]));
    let view = viewed.of(split);
    Probe {
        rows,
        left_share,
        threshold: threshold(split.test).zip(view).and_then(|(it, view)| view.curve.root_at(it)),
        missing_left: view.is_some_and(|view| view.sides(tree, split)[0]),
        given: players.flat_map(|player| &credits[player]).copied().collect(),
    }
}
