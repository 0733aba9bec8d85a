//! The slots of a model's forests that depend on one raw column, as the audit sees through them.

use std::sync::Arc;

use crate::model::{Curve, Forest, Graph, NULL, Op, SlotKind, Split, Tree, Type};

/// A slot as a function of one input.
#[derive(Clone, Debug)]
pub struct View {
    pub input: usize,
    pub curve: Curve,
    /// The number of levels that its splits choose from; 0 if it holds a number.
    pub levels: usize,
    /// Whether its splits speak of the input's own values, or of their codes.
    pub is_plain: bool,
    /// What the splits see where the input is NULL, and where it is 0.
    missing: f64,
    zero: f64,
}

/// A forest that every row reaches.
#[derive(Clone, Debug)]
pub struct Viewed {
    pub forest: Arc<Forest>,
    /// One for each slot. CatBoost's counters have none, which suits them: training computes them from
    /// other rows than scoring does.
    pub views: Vec<Option<View>>,
}

impl View {
    /// Whether NULL goes left at a split on the slot, and whether 0 does.
    pub fn sides(&self, tree: &Tree, split: &Split) -> [bool; 2] {
        [self.missing, self.zero].map(|lane| tree.goes_left(split, lane))
    }
}

impl Viewed {
    /// The forests of a graph, apart from those of its segments.
    pub fn all(graph: &Graph) -> Vec<Self> {
        let view = |(&value, kind)| {
            let curve = graph.curve(value)?;
            let (levels, is_plain) = match (kind, graph.type_of(curve.root)) {
                (SlotKind::Level { count }, _) => (count, true),
                (_, Type::Code(count)) => (count, false),
                _ => (0, curve.only_masks()),
            };
            let [missing, zero] = [NULL, 0.0].map(|x| if is_plain { x } else { curve.of(x) });
            Some(View { input: graph.input(curve.root)?, curve, levels, is_plain, missing, zero })
        };
        let viewed = graph.nodes().iter().filter_map(|node| {
            let Op::Forest(forest) = &node.op else { return None };
            let kinds = (0..forest.slot_count()).map(|slot| forest.slot_kind(slot));
            Some(Self {
                forest: Arc::clone(forest),
                views: node.operands.iter().zip(kinds).map(view).collect(),
            })
        });
        viewed.collect()
    }

    /// The view of the slot that a split reads, if it has one.
    pub fn of(&self, split: &Split) -> Option<&View> {
        self.views[self.forest.slot_of(split)].as_ref()
    }
}
