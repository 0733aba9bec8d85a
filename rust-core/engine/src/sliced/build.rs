//! Compiles a forest for the sliced engine.

use foldhash::HashMap;

use super::leaves::Leaves;
use super::levels::{Category, LeftSide, Questions};
use super::numbers::Ladder;
use super::planes::BITS;
use super::totals::{BYTE_LEAVES, keeps_singles};
use super::tree::{Below, MOST_EXITS, OCTET, SlicedTree, Top};
use super::{Sliced, Stage};
use crate::bins::Binner;
use crate::crown::left_share;
use crate::leaves::Entry;
use crate::simd::{Forks, Question};
use crate::split_bits::SplitBitsBuilder;
use crate::symmetric::Levels;
use crate::walk::{Node, Walk};
use scoredata_model::{Child, Forest, SlotKind, Split, Test, Tree};

/// The cost of a categorical split, as a multiple of the cost of a numeric one.
const CATEGORY_COST: usize = 4;
/// A tree up to this cost is sliced completely, which saves computing the bins that a walk needs.
const WHOLE_TREE_COST: usize = MOST_EXITS - 1;
// This ensures that a tree which is walked has more leaves than a byte can index.
const _: () = assert!(WHOLE_TREE_COST / CATEGORY_COST > BYTE_LEAVES);
/// In a larger tree, a numeric split is sliced if at least this share of the rows reaches it.
const LEAST_SHARE: f64 = 1.0 / 512.0;
/// A stage ends once its categorical splits take this many planes.
const STAGE_PLANES: usize = 2048;
/// The most planes and sums, which bound a thread's working memory to some tens of megabytes.
const MOST_PLANES: usize = 1 << 18;
const MOST_SUMS: usize = 1 << 12;

/// The part of a tree that is sliced.
struct Outline<'a> {
    splits: Vec<&'a Split>,
    /// For each split, the exit that it divides; or nothing, if the splits are a tree's levels.
    sources: Option<Vec<usize>>,
    exits: Vec<Child>,
}

/// A threshold of NaN sends every number right. It is sliced as its mirror image, at infinity.
fn is_mirrored(split: &Split) -> bool {
    matches!(split.test, Test::AtMost(threshold) if threshold.is_nan())
}

/// The threshold above which a row moves, and whether a missing value moves too.
fn moving_side(split: &Split, threshold: f64) -> (f64, bool) {
    if is_mirrored(split) {
        (f64::INFINITY, split.missing_left)
    } else {
        (threshold, !split.missing_left)
    }
}

impl<'a> Outline<'a> {
    fn new(forest: &Forest, tree: &'a Tree) -> Self {
        if let Some(levels) = Levels::of(forest, tree) {
            let splits: Vec<_> = levels.splits().map(|(split, _)| split).collect();
            let mirrored =
                splits.iter().rev().fold(0, |bits, it| bits << 1 | usize::from(is_mirrored(it)));
            let exits = (0..tree.leaf_count()).map(|it| Child::of_leaf(it ^ mirrored)).collect();
            return Self { splits, sources: None, exits };
        }
        let cost = |it: &Split| if matches!(it.test, Test::AtMost(_)) { 1 } else { CATEGORY_COST };
        let is_whole = tree.splits().iter().map(cost).sum::<usize>() <= WHOLE_TREE_COST;
        let (mut splits, mut sources, mut exits) = (Vec::new(), Vec::new(), vec![tree.root()]);
        // Level by level, so that a fork seldom waits for the one before it.
        let mut pending = std::collections::VecDeque::from([(0, 1.0)]);
        while let Some((exit, share)) = pending.pop_front().filter(|_| exits.len() < MOST_EXITS) {
            if exits[exit].is_leaf() {
                continue;
            }
            let split = &tree.splits()[exits[exit].position()];
            if !is_whole && share < LEAST_SHARE * cost(split) as f64 {
                continue;
            }
            let mut children = split.children;
            children.rotate_left(usize::from(is_mirrored(split)));
            let staying = share * left_share(tree, children);
            pending.extend([(exit, staying), (exits.len(), share - staying)]);
            exits[exit] = children[0];
            exits.push(children[1]);
            splits.push(split);
            sources.push(exit);
        }
        Self { splits, sources: Some(sources), exits }
    }
}

/// Compiles all trees in this order, unless they have linear leaves or would take more than `room` bytes. What its
/// walks add to `split_bits` counts, and stays within `room` either way.
pub fn build<'a>(
    forest: &'a Forest,
    order: &[usize],
    binner: &Binner,
    split_bits: &mut SplitBitsBuilder<'a>,
    room: usize,
) -> Option<Sliced> {
    if forest.trees().iter().any(Tree::is_linear) || forest.sums().len() > MOST_SUMS {
        return None;
    }
    let outlines: Vec<_> =
        order.iter().map(|&it| Outline::new(forest, &forest.trees()[it])).collect();
    let limit = room + split_bits.bytes();
    let mut builder = Builder::new(forest, &outlines);
    let (keeps_singles, mut walks, mut most_exits) = (keeps_singles(forest), false, 0);
    for (&position, outline) in order.iter().zip(outlines) {
        let tree = &forest.trees()[position];
        let mut entries: Vec<_> = outline.exits.iter().map(|&node| Entry { tree, node }).collect();
        let is_inner: Box<[bool]> = outline.exits.iter().map(|it| !it.is_leaf()).collect();
        let mut below = None;
        if is_inner.contains(&true) {
            let most =
                2 * tree.leaf_count() * size_of::<Node>() + binner.level_tests(forest, tree) / 8;
            limit.checked_sub(builder.bytes + split_bits.bytes() + most)?;
            below = Some(Below {
                walk: Walk::new(forest, binner, split_bits, &mut entries)?,
                is_inner,
            });
        }
        (walks, most_exits) = (walks || below.is_some(), most_exits.max(outline.exits.len()));
        let leaves = Leaves::new(forest, position, &entries, keeps_singles);
        let tree = SlicedTree { sum: tree.sum(), top: builder.top(tree, outline), below, leaves };
        builder.bytes += tree.bytes();
        builder.trees.push(tree);
        limit.checked_sub(builder.bytes + split_bits.bytes())?;
        if builder.next_plane >= builder.first_answer + STAGE_PLANES
            || Some(&position) == order.last()
        {
            builder.end_stage();
        }
    }
    let Builder { ladders, categories, stages, plane_count, bytes, .. } = builder;
    (plane_count <= MOST_PLANES && bytes + split_bits.bytes() <= limit).then(|| Sliced {
        ladders: ladders.into(),
        categories: categories.into(),
        stages: stages.into(),
        plane_count,
        most_exits: most_exits + OCTET,
        walks,
        bytes,
    })
}

/// Questions to one category that will be answered together.
struct Pending<'a> {
    category: usize,
    first_plane: usize,
    sides: Vec<LeftSide<'a>>,
}

struct Builder<'a> {
    forest: &'a Forest,
    ladders: Vec<Ladder>,
    categories: Vec<Category>,
    /// Each slot's position among the ladders, or among the categories.
    places: Vec<usize>,
    stages: Vec<Stage>,
    /// The first plane after those of the ladders.
    first_answer: usize,
    plane_count: usize,
    bytes: usize,
    // The rest is of the stage being filled.
    trees: Vec<SlicedTree>,
    pending: Vec<Pending<'a>>,
    /// For a category, the position in `pending` that has room.
    open: HashMap<usize, usize>,
    planes: HashMap<(usize, LeftSide<'a>), usize>,
    next_plane: usize,
}

impl<'a> Builder<'a> {
    fn new(forest: &'a Forest, outlines: &[Outline<'a>]) -> Self {
        let mut used: Vec<Option<(Vec<f64>, bool)>> = vec![None; forest.slot_count()];
        for split in outlines.iter().flat_map(|outline| &outline.splits) {
            let (thresholds, lifts_missing) = used[forest.slot_of(split)].get_or_insert_default();
            if let Test::AtMost(threshold) = split.test {
                let (threshold, with_missing) = moving_side(split, threshold);
                thresholds.push(threshold);
                *lifts_missing |= with_missing;
            }
        }
        let (mut ladders, mut categories) = (Vec::new(), Vec::new());
        let (mut places, mut first_answer) = (vec![0; used.len()], 1);
        for (slot, used) in used.into_iter().enumerate() {
            match (used, forest.slot_kind(slot)) {
                (None, _) | (_, SlotKind::Unread) => {}
                (Some((thresholds, lifts_missing)), SlotKind::Number) => {
                    let ladder = Ladder::new(slot, thresholds, lifts_missing, first_answer);
                    first_answer += ladder.plane_count();
                    places[slot] = ladders.len();
                    ladders.push(ladder);
                }
                (Some(_), SlotKind::Level { count }) => {
                    places[slot] = categories.len();
                    categories.push(Category { slot, levels: count });
                }
            }
        }
        Self {
            forest,
            bytes: ladders.iter().map(Ladder::bytes).sum::<usize>() + size_of_val(&*categories),
            ladders,
            categories,
            places,
            stages: Vec::new(),
            first_answer,
            plane_count: first_answer,
            trees: Vec::new(),
            pending: Vec::new(),
            open: HashMap::default(),
            planes: HashMap::default(),
            next_plane: first_answer,
        }
    }

    fn top(&mut self, tree: &'a Tree, outline: Outline<'a>) -> Top {
        let questions = outline.splits.iter().map(|split| self.question(tree, split));
        match outline.sources {
            None => Top::Bits(questions.collect()),
            Some(sources) => Top::Forks(Forks::new(sources.into_iter().zip(questions))),
        }
    }

    fn question(&mut self, tree: &'a Tree, split: &Split) -> Question {
        let place = self.places[self.forest.slot_of(split)];
        match split.test {
            Test::AtMost(threshold) => {
                let (threshold, with_missing) = moving_side(split, threshold);
                self.ladders[place].above(threshold, with_missing)
            }
            Test::Levels(set) => {
                let side = (&tree.level_sets()[set as usize], split.missing_left);
                // The first plane has every row.
                Question { high: self.plane_of(place, side), low: 0 }
            }
        }
    }

    fn plane_of(&mut self, category: usize, side: LeftSide<'a>) -> usize {
        *self.planes.entry((category, side)).or_insert_with(|| {
            let open = *self.open.entry(category).or_insert_with(|| {
                self.pending.push(Pending {
                    category,
                    first_plane: self.next_plane,
                    sides: Vec::new(),
                });
                self.next_plane += BITS;
                self.bytes += self.categories[category].question_bytes();
                self.pending.len() - 1
            });
            let Pending { first_plane, sides, .. } = &mut self.pending[open];
            sides.push(side);
            if sides.len() == BITS {
                self.open.remove(&category);
            }
            *first_plane + sides.len() - 1
        })
    }

    fn end_stage(&mut self) {
        let questions = self.pending.drain(..).map(|Pending { category, first_plane, sides }| {
            Questions::new(category, self.categories[category].levels, &sides, first_plane)
        });
        self.stages
            .push(Stage { questions: questions.collect(), trees: self.trees.drain(..).collect() });
        self.bytes += size_of::<Stage>();
        // A question reads one plane past its own.
        self.plane_count = self.plane_count.max(self.next_plane + 1);
        self.next_plane = self.first_answer;
        self.open.clear();
        self.planes.clear();
    }
}
