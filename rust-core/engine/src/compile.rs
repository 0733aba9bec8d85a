//! Chooses an engine for each group of trees, and builds its tables within the memory budget.

use super::bins::Binner;
use super::choice::EngineChoice;
use super::crown::{Crown, MOST_EXITS};
use super::exact::exact_sums;
use super::group::{Group, MASK_LINES, Router};
use super::kernel::Tables;
use super::leaves::{Entry, GROUP_TREES, Leaves, Picks};
use super::simd::{Line, WORDS};
use super::sliced::{self, Sliced};
use super::split_bits::SplitBitsBuilder;
use super::symmetric::Levels;
use super::table::{Effect, LookupTable};
use super::walk::{Node, Walk};
use scoredata_model::{Child, Forest, Tree};

/// The cost of looking up one feature in a group's mask table, measured in steps of a walk.
/// `tests/bench/run cost_rule` measures it.
const STEPS_PER_MASKED_FEATURE: f64 = 1.5;

/// How many pairs of a category split and a level may be tabulated per byte of the budget. It
/// bounds the time to load.
const LEVEL_TESTS_PER_BYTE: usize = 8;
/// The most bytes that an entry takes, with a node of the walk.
const ENTRY_BYTES: usize = size_of::<Node>() + Leaves::ENTRY_BYTES;

/// The outcome of compiling.
pub struct Plan {
    pub tables: Tables,
    /// The engine of each compiled tree.
    pub engines: Vec<EngineChoice>,
    /// The trees that did not fit the budget. The reference engine adds them last.
    pub rest: Vec<usize>,
    pub sliced: Option<Sliced>,
}

/// Compiles as many trees as fit into `budget` bytes.
///
/// The walks get memory first, because they need little and gain the most. The lookup tables get
/// what is left, and the sliced engine gets the rest.
pub fn compile(forest: &Forest, choice: EngineChoice, budget: usize) -> Plan {
    let mut order: Vec<usize> = (0..forest.trees().len()).collect();
    if choice == EngineChoice::Reference {
        return Plan { tables: Tables::default(), engines: Vec::new(), rest: order, sliced: None };
    }
    if forest.trees().iter().all(|tree| tree.width() == 1) {
        // The sort is stable, so each sum keeps the order of its own trees.
        order.sort_by_key(|&tree| forest.trees()[tree].sum());
    }
    let binner = Binner::new(forest);
    let mut compiler = Compiler {
        forest,
        binner: &binner,
        split_bits: SplitBitsBuilder::new(&binner),
        exact_sums: exact_sums(forest),
        choice: if choice == EngineChoice::Sliced { EngineChoice::Auto } else { choice },
        level_tests_left: budget * LEVEL_TESTS_PER_BYTE,
    };
    let needs: Vec<usize> = order.chunks(GROUP_TREES).map(|it| compiler.walk_bytes(it)).collect();
    let mut promised: usize = needs.iter().sum();
    let (mut groups, mut engines, mut used) = (Vec::new(), Vec::new(), binner.bytes());
    for (trees, need) in order.chunks(GROUP_TREES).zip(needs) {
        let left = budget.saturating_sub(used + compiler.split_bits.bytes());
        let built = (need <= left).then(|| compiler.group(trees, left.saturating_sub(promised)));
        let Some((group, engine)) = built.flatten() else { break };
        promised -= need;
        used += group.bytes();
        groups.push(group);
        engines.extend(trees.iter().map(|_| engine));
    }
    let room = budget.saturating_sub(used + compiler.split_bits.bytes());
    let slices =
        compiler.choice == EngineChoice::Auto && !groups.is_empty() && engines.len() == order.len();
    let sliced = slices
        .then(|| sliced::build(forest, &order, &binner, &mut compiler.split_bits, room))
        .flatten();
    let split_bits = compiler.split_bits.finish();
    let tables =
        if groups.is_empty() { Tables::default() } else { Tables { binner, split_bits, groups } };
    Plan { tables, rest: order.split_off(engines.len()), engines, sliced }
}

struct Compiler<'a> {
    forest: &'a Forest,
    binner: &'a Binner,
    split_bits: SplitBitsBuilder<'a>,
    exact_sums: Vec<bool>,
    choice: EngineChoice,
    level_tests_left: usize,
}

impl<'a> Compiler<'a> {
    fn trees(&self, positions: &[usize]) -> Vec<&'a Tree> {
        positions.iter().map(|&position| &self.forest.trees()[position]).collect()
    }

    /// The most bytes that a group takes if all its trees are only walked.
    fn walk_bytes(&self, positions: &[usize]) -> usize {
        let of_tree = |tree: &Tree| {
            tree.leaf_count() * ENTRY_BYTES + self.binner.level_tests(self.forest, tree).div_ceil(8)
        };
        let fixed = size_of::<Group>() + size_of::<Picks>() + Leaves::FIXED_BYTES + exit_bytes(1);
        fixed + self.trees(positions).into_iter().map(of_tree).sum::<usize>()
    }

    fn level_tests(&self, places: impl Iterator<Item = usize>) -> usize {
        let categories = places.filter(|&place| self.binner.is_category(place));
        categories.map(|place| self.binner.bin_count(place)).sum()
    }

    /// Builds a group that takes at most `room` bytes more than a walk.
    fn group(&mut self, positions: &[usize], room: usize) -> Option<(Group, EngineChoice)> {
        use EngineChoice::{Auto, Mask, Symmetric, Walk};
        let (choice, trees) = (self.choice, self.trees(positions));
        if matches!(choice, Auto | Symmetric)
            && let Some(group) = self.symmetric_group(positions, room)
        {
            return Some((group, Symmetric));
        }
        let crowns = |exits| trees.iter().map(|tree| Crown::new(tree, exits)).collect::<Vec<_>>();
        if matches!(choice, Auto | Mask) && room > 0 {
            let crowns = crowns(MOST_EXITS);
            if let Some(table) = self.mask_table(&trees, &crowns, room) {
                return Some((self.masked_group(positions, &crowns, table)?, Mask));
            }
        }
        // A tree whose only exit is its root is walked from the top.
        Some((self.masked_group(positions, &crowns(1), LookupTable::default())?, Walk))
    }

    fn symmetric_group(&mut self, positions: &[usize], room: usize) -> Option<Group> {
        let trees = self.trees(positions);
        let (mut effects, mut used, mut leaves) = (Vec::new(), Line::default(), Vec::new());
        for (position, tree) in trees.iter().enumerate() {
            let levels = Levels::of(self.forest, tree)?;
            let (word, shift) = (position % WORDS, 8 * (position / WORDS));
            for (split, clears) in levels.splits() {
                let condition = self.binner.condition(self.forest, tree, split);
                effects.push(Effect { condition, word, clears: clears.map(|bit| bit << shift) });
                used.0[word] |= (clears[0] | clears[1]) << shift;
            }
            leaves.push(levels.leaves());
        }
        let entries = list_entries(&trees, &leaves);
        let table = self.table(effects, room.checked_sub(entries.len() * Leaves::ENTRY_BYTES)?)?;
        let leaves = Leaves::new(self.forest, positions, &entries, &self.exact_sums);
        Some(Group { router: Router::Symmetric { table, used }, leaves })
    }

    fn mask_table(
        &mut self,
        trees: &[&'a Tree],
        crowns: &[Crown],
        room: usize,
    ) -> Option<LookupTable<MASK_LINES>> {
        let most_exits = trees.iter().map(|tree| tree.leaf_count()).max()?.min(MOST_EXITS);
        let (room, mut effects) = (room.checked_sub(exit_bytes(most_exits))?, Vec::new());
        for (word, (tree, crown)) in trees.iter().zip(crowns).enumerate() {
            effects.extend(crown.splits().map(|(split, clears)| {
                let condition = self.binner.condition(self.forest, tree, &tree.splits()[split]);
                Effect { condition, word, clears }
            }));
        }
        let mut features: Vec<usize> = effects.iter().map(|it| it.condition.place).collect();
        features.sort_unstable();
        features.dedup();
        let steps_saved: f64 = crowns.iter().map(|crown| crown.steps).sum();
        let pays = features.len() as f64 * STEPS_PER_MASKED_FEATURE <= steps_saved;
        (pays || self.choice == EngineChoice::Mask).then(|| self.table(effects, room))?
    }

    fn table<const N: usize>(
        &mut self,
        effects: Vec<Effect<'_>>,
        room: usize,
    ) -> Option<LookupTable<N>> {
        let level_tests = self.level_tests(effects.iter().map(|effect| effect.condition.place));
        self.level_tests_left = self.level_tests_left.checked_sub(level_tests)?;
        LookupTable::new(effects, self.binner, room)
    }

    fn masked_group(
        &mut self,
        positions: &[usize],
        crowns: &[Crown],
        table: LookupTable<MASK_LINES>,
    ) -> Option<Group> {
        let exits: Vec<_> = crowns.iter().map(Crown::exits).collect();
        let mut entries = list_entries(&self.trees(positions), &exits);
        let mut inner_exits = Box::<[Line; MASK_LINES]>::default();
        for (position, crown) in crowns.iter().enumerate() {
            inner_exits[position / WORDS].0[position % WORDS] = crown.inner_exits();
        }
        let walk = Walk::new(self.forest, self.binner, &mut self.split_bits, &mut entries)?;
        let leaves = Leaves::new(self.forest, positions, &entries, &self.exact_sums);
        Some(Group { router: Router::Masks { table, inner_exits, walk }, leaves })
    }
}

/// The most bytes that the entries of a group's exits take, if no tree has more than `exits`.
fn exit_bytes(exits: usize) -> usize {
    exits * GROUP_TREES * ENTRY_BYTES
}

/// Lists every tree's first exit, then every tree's second, and so on. Gaps hold an idle leaf.
fn list_entries<'a>(trees: &[&'a Tree], exits: &[Vec<Child>]) -> Vec<Entry<'a>> {
    let count = exits.iter().map(Vec::len).max().unwrap_or(0) * GROUP_TREES;
    let mut entries = vec![Entry { tree: trees[0], node: Child::of_leaf(0) }; count];
    for (position, (&tree, exits)) in trees.iter().zip(exits).enumerate() {
        for (number, &node) in exits.iter().enumerate() {
            entries[number * GROUP_TREES + position] = Entry { tree, node };
        }
    }
    entries
}
