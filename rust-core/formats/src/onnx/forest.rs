//! The lists of the three tree operators, brought to one form.

use std::ops::Range;

use scoredata_model::error::{Error, Result};
use scoredata_model::limits;

use super::operator::{Operator, exactly, refuse, wrong_list};

/// A node's comparison, in the order in which `TreeEnsemble` numbers them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    AtMost,
    Below,
    AtLeast,
    Above,
    Equal,
    Unequal,
    Member,
    Leaf,
}

const MODES: [(&str, Mode); 8] = [
    ("BRANCH_LEQ", Mode::AtMost),
    ("BRANCH_LT", Mode::Below),
    ("BRANCH_GTE", Mode::AtLeast),
    ("BRANCH_GT", Mode::Above),
    ("BRANCH_EQ", Mode::Equal),
    ("BRANCH_NEQ", Mode::Unequal),
    ("BRANCH_MEMBER", Mode::Member),
    ("LEAF", Mode::Leaf),
];

/// A node, or with its top bit set one of `TreeEnsemble`'s leaves.
pub(super) type Link = u32;
const LEAF: Link = 1 << 31;

/// What a leaf adds to one target.
#[derive(Clone, Copy)]
pub(super) struct Vote {
    /// The leaf's link.
    leaf: Link,
    pub target: u32,
    pub weight: f64,
}

pub(super) struct Forest {
    pub roots: Vec<Link>,
    pub modes: Vec<Mode>,
    pub columns: Vec<u32>,
    pub thresholds: Vec<f64>,
    missing_is_true: Vec<u8>,
    /// The true branches, then the false ones.
    branches: [Vec<Link>; 2],
    /// The file's own numbers of the nodes, where those are not their positions.
    ids: Vec<u32>,
    /// In the order of their leaves, then of their targets.
    pub votes: Vec<Vote>,
    /// The sets of all membership nodes, each closed by NaN.
    members: Vec<f64>,
    /// For each membership node, in ascending order, where its set lies.
    sets: Vec<(usize, Range<usize>)>,
}

impl Forest {
    pub fn read(operator: Operator<'_>) -> Result<Self> {
        let columns: Vec<u32> = operator.integers("nodes_featureids", usize::MAX)?;
        let (count, tracks) = (columns.len(), "nodes_missing_value_tracks_true");
        let missing_is_true = match operator.integers(tracks, count)? {
            none if none.is_empty() => none,
            flags => exactly(tracks, flags, count)?,
        };
        let branches = |name| operator.column(name, count);
        let mut forest = Self {
            roots: Vec::new(),
            modes: Vec::new(),
            columns,
            thresholds: Vec::new(),
            missing_is_true,
            branches: [branches("nodes_truenodeids")?, branches("nodes_falsenodeids")?],
            ids: Vec::new(),
            votes: Vec::new(),
            members: Vec::new(),
            sets: Vec::new(),
        };
        match operator.name {
            "TreeEnsemble" => forest.read_by_position(operator)?,
            "TreeEnsembleClassifier" => forest.read_by_id(operator, "class")?,
            _ => forest.read_by_id(operator, "target")?,
        }
        Ok(forest)
    }

    /// The comparing nodes.
    pub fn splits(&self) -> impl Iterator<Item = usize> {
        (0..self.modes.len()).filter(|&node| self.modes[node] != Mode::Leaf)
    }

    /// The position of the comparing node that a link leads to, unless it leads to a leaf.
    pub fn split(&self, link: Link) -> Option<usize> {
        Some(link as usize).filter(|&node| link & LEAF == 0 && self.modes[node] != Mode::Leaf)
    }

    /// The true branch, then the false one.
    pub fn branches(&self, node: usize) -> [Link; 2] {
        [self.branches[0][node], self.branches[1][node]]
    }

    pub fn missing_is_true(&self, node: usize) -> bool {
        self.missing_is_true.get(node).is_some_and(|&flag| flag != 0)
    }

    /// The numbers with which a node tests for equality, if it does.
    pub fn constants(&self, node: usize) -> Option<&[f64]> {
        match self.modes[node] {
            Mode::Equal | Mode::Unequal => Some(&self.thresholds[node..=node]),
            Mode::Member => {
                let set = self.sets.binary_search_by_key(&node, |set| set.0).ok()?;
                Some(&self.members[self.sets[set].1.clone()])
            }
            _ => None,
        }
    }

    /// A leaf's number in the file, and its votes.
    pub fn leaf(&self, link: Link) -> (i32, &[Vote]) {
        if link & LEAF != 0 {
            let leaf = (link & !LEAF) as usize;
            return (leaf as i32, &self.votes[leaf..=leaf]);
        }
        let from = &self.votes[self.votes.partition_point(|vote| vote.leaf < link)..];
        let count = from.iter().take_while(|vote| vote.leaf == link).count();
        (self.ids[link as usize] as i32, &from[..count])
    }

    /// The older operators number the nodes of each tree, leaves included, as they like.
    fn read_by_id(&mut self, operator: Operator<'_>, prefix: &str) -> Result<()> {
        let count = self.columns.len();
        let mode = |text| Some(MODES.iter().find(|(name, _)| name.as_bytes() == text)?.1);
        self.modes = exactly("nodes_modes", operator.texts("nodes_modes", count, mode)?, count)?;
        self.thresholds = exactly("nodes_values", operator.numbers("nodes_values", count)?, count)?;
        self.ids = operator.column("nodes_nodeids", count)?;
        let index = Index::new(&operator.column("nodes_treeids", count)?, &self.ids)?;
        for (_, nodes) in &index.trees {
            for node in nodes.clone().filter(|&node| self.modes[node] != Mode::Leaf) {
                for branch in &mut self.branches {
                    branch[node] = index.find(nodes, branch[node])?;
                }
            }
        }
        self.roots = index.trees.iter().map(|(_, nodes)| nodes.start as Link).collect();
        self.roots.sort_unstable();

        let name = |rest| format!("{prefix}_{rest}");
        let trees: Vec<u32> = operator.integers(&name("treeids"), usize::MAX)?;
        let count = trees.len();
        let nodes = operator.column(&name("nodeids"), count)?;
        let targets = operator.column(&name("ids"), count)?;
        let weights = exactly(&name("weights"), operator.numbers(&name("weights"), count)?, count)?;
        self.votes.reserve_exact(count);
        for (((tree, node), target), weight) in
            trees.into_iter().zip(nodes).zip(targets).zip(weights)
        {
            self.votes.push(Vote { leaf: index.find(index.tree(tree)?, node)?, target, weight });
        }
        let key = |vote: &Vote| (vote.leaf, vote.target);
        self.votes.sort_unstable_by_key(key);
        if !self.votes.is_sorted_by(|first, second| key(first) < key(second)) {
            return Err(refuse(format_args!("two values for one target in a leaf")));
        }
        if self.modes.contains(&Mode::Member) { Err(wrong_list("nodes_modes")) } else { Ok(()) }
    }

    /// `TreeEnsemble` refers to positions, and keeps its leaves in lists of their own.
    fn read_by_position(&mut self, operator: Operator<'_>) -> Result<()> {
        let count = self.columns.len();
        let numbers = |name, count| exactly(name, operator.numbers(name, count)?, count);
        let mode = |code: f64| Some(MODES[..7].get(code as usize)?.1);
        let modes: Option<_> = numbers("nodes_modes", count)?.into_iter().map(mode).collect();
        self.modes = modes.ok_or_else(|| wrong_list("nodes_modes"))?;
        self.thresholds = numbers("nodes_splits", count)?;
        let targets: Vec<u32> = operator.integers("leaf_targetids", usize::MAX)?;
        let weights = numbers("leaf_weights", targets.len())?;
        let vote = |((target, weight), leaf)| Vote { leaf: LEAF | leaf, target, weight };
        self.votes = targets.into_iter().zip(weights).zip(0..).map(vote).collect();
        for (branch, name) in self.branches.iter_mut().zip(["nodes_trueleafs", "nodes_falseleafs"])
        {
            for (link, is_leaf) in branch.iter_mut().zip(operator.column::<u8>(name, count)?) {
                let (end, mark) = if is_leaf != 0 { (self.votes.len(), LEAF) } else { (count, 0) };
                *link = Some(*link).filter(|&it| (it as usize) < end).ok_or_else(absent)? | mark;
            }
        }
        self.roots = operator.integers("tree_roots", usize::MAX)?;
        limits::TREES.check(self.roots.len())?;
        if self.roots.iter().any(|&root| root as usize >= count) {
            return Err(absent());
        }
        self.members = operator.numbers("membership_values", usize::MAX)?;
        let mut start = 0;
        for node in (0..count).filter(|&node| self.modes[node] == Mode::Member) {
            let rest = self.members.get(start..).ok_or_else(|| wrong_list("membership_values"))?;
            let end = start + rest.iter().take_while(|member| !member.is_nan()).count();
            self.sets.push((node, start..end));
            start = end + 1;
        }
        Ok(())
    }
}

fn absent() -> Error {
    Error::malformed("it refers to a node that does not exist")
}

/// Finds a node by the numbers of its tree and of itself.
struct Index<'a> {
    /// Each tree's number and the positions of its nodes, in the order of the numbers.
    trees: Vec<(u32, Range<usize>)>,
    ids: &'a [u32],
    /// Each tree's positions, in the order of their nodes' numbers.
    sorted: Vec<Link>,
}

impl<'a> Index<'a> {
    fn new(tree_ids: &[u32], ids: &'a [u32]) -> Result<Self> {
        let (mut trees, mut start) = (Vec::new(), 0);
        let mut sorted: Vec<Link> = (0..ids.len() as Link).collect();
        for run in tree_ids.chunk_by(u32::eq) {
            let nodes = start..start + run.len();
            sorted[nodes.clone()].sort_unstable_by_key(|&node| ids[node as usize]);
            start = nodes.end;
            trees.push((run[0], nodes));
            limits::TREES.check(trees.len())?;
        }
        trees.sort_unstable_by_key(|tree| tree.0);
        if !trees.is_sorted_by(|first, second| first.0 < second.0) {
            return Err(refuse(format_args!("a tree whose nodes do not lie together")));
        }
        Ok(Self { trees, ids, sorted })
    }

    fn tree(&self, id: u32) -> Result<&Range<usize>> {
        let found = self.trees.binary_search_by_key(&id, |tree| tree.0);
        found.map(|position| &self.trees[position].1).map_err(|_| absent())
    }

    fn find(&self, tree: &Range<usize>, id: u32) -> Result<Link> {
        let nodes = &self.sorted[tree.clone()];
        let id_of = |node: &Link| self.ids[*node as usize];
        let direct = nodes.get(id as usize).filter(|node| id_of(node) == id);
        let searched = || nodes.get(nodes.binary_search_by_key(&id, id_of).ok()?);
        direct.or_else(searched).copied().ok_or_else(absent)
    }
}
