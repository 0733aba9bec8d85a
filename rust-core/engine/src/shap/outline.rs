//! The facts about a tree that TreeSHAP needs, and that are the same for every row.

use foldhash::HashMap;

use scoredata_model::{Child, Forest, Tree};

/// A split. Nodes are numbered splits first, in the tree's order, and then leaves.
#[derive(Clone, Copy, Debug)]
pub struct Fork {
    /// The shares of the split's weight that went left and right in training.
    pub shares: [f64; 2],
    /// The product of the shares at earlier splits of this player, on the way here.
    pub earlier_share: f64,
    /// The child of the last such split that leads here, or the root if there is none.
    pub earlier_node: u32,
    /// The position in [`Outline::players`].
    pub player: u32,
    pub children: [u32; 2],
}

/// A tree as the kernel reads it.
#[derive(Debug, Default)]
pub struct Outline {
    pub forks: Vec<Fork>,
    /// The players that the tree's splits belong to.
    pub players: Vec<usize>,
    /// The most players on the way to one leaf.
    pub most_players: usize,
}

/// The shares of a split's weight that its children have. A split that no training row reached
/// divides evenly, as in H2O.
pub fn shares(tree: &Tree, split: Child) -> [f64; 2] {
    let weight = |node| tree.weight(node).unwrap_or(0.0);
    let whole = weight(split);
    let children = tree.splits()[split.position()].children;
    if whole > 0.0 { children.map(|child| weight(child) / whole) } else { [0.5; 2] }
}

/// For each split, the mean of one output over the training rows that reached it.
pub fn split_means(tree: &Tree, output: usize) -> Vec<f64> {
    let mut means = vec![0.0; tree.splits().len()];
    for (position, split) in tree.splits().iter().enumerate().rev() {
        let [left, right] = split.children.map(|child| mean(tree, output, &means, child));
        let shares = shares(tree, Child::of_split(position));
        means[position] = shares[0] * left + shares[1] * right;
    }
    means
}

/// The mean at any node, given the tree's [`split_means`].
pub fn mean(tree: &Tree, output: usize, means: &[f64], node: Child) -> f64 {
    if node.is_leaf() { tree.leaf_values(node.position())[output] } else { means[node.position()] }
}

/// Where a walk stands for one player: the last node that its splits led to, and their share.
#[derive(Clone, Copy)]
struct Trail {
    node: u32,
    share: f64,
}

enum Move {
    Enter { node: Child, player: usize, trail: Trail, players: usize },
    Leave { player: usize, trail: Trail },
}

impl Outline {
    /// The most memory that a tree's outline takes.
    pub fn most_bytes(tree: &Tree) -> usize {
        size_of::<Self>() + tree.splits().len() * (size_of::<Fork>() + size_of::<usize>())
    }

    /// Outlines a tree that has splits.
    pub fn new(forest: &Forest, tree: &Tree) -> Self {
        const UNTRODDEN: Trail = Trail { node: 0, share: 1.0 };
        let splits = tree.splits();
        let number =
            |node: Child| (node.position() + usize::from(node.is_leaf()) * splits.len()) as u32;
        let mut outline = Self { forks: Vec::with_capacity(splits.len()), ..Self::default() };
        let mut positions = HashMap::default();
        let mut trails = vec![UNTRODDEN; splits.len()];
        let mut moves =
            vec![Move::Enter { node: tree.root(), player: 0, trail: UNTRODDEN, players: 0 }];
        while let Some(next) = moves.pop() {
            let (Move::Enter { player, trail, .. } | Move::Leave { player, trail }) = next;
            trails[player] = trail;
            let Move::Enter { node, players, .. } = next else { continue };
            let split = &splits[node.position()];
            let global = forest.player_of(split);
            let player = *positions.entry(global).or_insert_with(|| {
                outline.players.push(global);
                outline.players.len() - 1
            });
            let (earlier, shares) = (trails[player], shares(tree, node));
            let players = players + usize::from(earlier.node == 0);
            outline.most_players = outline.most_players.max(players);
            outline.forks.push(Fork {
                shares,
                earlier_share: earlier.share,
                earlier_node: earlier.node,
                player: player as u32,
                children: split.children.map(number),
            });
            moves.push(Move::Leave { player, trail: earlier });
            for (node, share) in split.children.into_iter().zip(shares).rev() {
                if !node.is_leaf() {
                    let trail = Trail { node: number(node), share: earlier.share * share };
                    moves.push(Move::Enter { node, player, trail, players });
                }
            }
        }
        outline.players.shrink_to_fit();
        outline
    }
}
