//! Extracts a part of a graph that depends on only one value, such as a scaler followed by a
//! logarithm, so that it can be evaluated for any number.

use super::{Graph, Op, Val};
use crate::kernels::{Body, Shape};
use crate::lane::{Type, last_where};

/// The most nodes in a curve. This bounds the work needed to move one threshold.
const MOST_LINKS: usize = 24;

/// Where an operand comes from.
#[derive(Clone, Copy, Debug)]
enum Source {
    /// The root is 0, and each link follows.
    Lane(usize),
    Constant(f64),
}

#[derive(Clone, Debug)]
struct Link {
    op: Op,
    operands: Vec<Source>,
    shape: Shape,
}

/// A value as a function of an earlier value, called its *root*. The nodes between are its *links*.
#[derive(Clone, Debug)]
pub struct Curve {
    /// The root.
    pub root: Val,
    links: Vec<Link>,
}

impl Curve {
    /// The value where the root is `x`.
    pub fn of(&self, x: f64) -> f64 {
        self.through(x, |_| true)
    }

    /// Like [`Self::of`], but skips each link for which `counts` is false, by passing on its first
    /// operand.
    fn through(&self, x: f64, counts: impl Fn(Shape) -> bool) -> f64 {
        let mut lanes = [x; MOST_LINKS + 1];
        for (position, link) in self.links.iter().enumerate() {
            let lane = |source: &Source| match *source {
                Source::Lane(earlier) => lanes[earlier],
                Source::Constant(lane) => lane,
            };
            let operand = |at: usize| link.operands.get(at).map_or(0.0, lane);
            lanes[position + 1] = match &link.op {
                Op::Linear(linear) => linear.of(link.operands.iter().map(lane)),
                Op::Call(kernel, params) if counts(link.shape) => match kernel.body {
                    Body::Each { one, .. } => one(params, operand(0), operand(1), operand(2)),
                    _ => unreachable!("a curve holds no other kernels"),
                },
                _ => operand(0),
            };
        }
        lanes[self.links.len()]
    }

    /// Whether the value is the root itself.
    pub fn is_identity(&self) -> bool {
        self.links.is_empty()
    }

    /// Whether the value is the root, or else NULL.
    pub fn only_masks(&self) -> bool {
        self.links.iter().all(|link| link.shape == Shape::Masking)
    }

    /// The largest root whose value is at most `threshold`, if the curve increases wherever it
    /// gives a number. Links that only turn some values into NULL are ignored.
    pub fn root_at(&self, threshold: f64) -> Option<f64> {
        let rises = |link: &Link| {
            let varying = link.operands.iter().filter(|it| matches!(it, Source::Lane(_))).count();
            let is_loose = matches!(link.shape, Shape::Increasing | Shape::Masking);
            varying == 1 && (is_loose || link.shape.keeps_order())
        };
        if self.only_masks() {
            return Some(threshold);
        }
        // Such functions as the logarithm give NaN only below some point.
        let of = |x| self.through(x, |shape| shape != Shape::Masking);
        let holds = |x: f64| x < f64::MAX && (of(x).is_nan() || of(x) <= threshold);
        let last = self.links.iter().all(rises).then(|| last_where(f64::MIN, holds))?;
        (of(last) <= threshold && of(last.next_up()) > threshold).then_some(last)
    }
}

impl Graph {
    /// The one operand that is not constant, if the value is an element-wise function of it.
    pub(crate) fn link(&self, value: Val) -> Option<Val> {
        let node = self.node_of(value);
        let mut varying = node.operands.iter().copied().filter(|&it| self.constant(it).is_none());
        let is_plain = matches!(node.op, Op::Call(it, _) if matches!(it.body, Body::Each { .. }));
        let only = varying.next().filter(|_| is_plain && varying.next().is_none())?;
        (self.type_of(only) != Type::Text && self.shape(node) != Shape::Bitwise).then_some(only)
    }

    /// The longest chain of [links](Self::link) to a value whose shapes all pass a test.
    pub(crate) fn chain(&self, value: Val, passes: impl Fn(Shape) -> bool) -> Curve {
        let (mut root, mut values) = (value, Vec::new());
        while let Some(earlier) = self.link(root)
            && values.len() < MOST_LINKS
            && passes(self.shape(self.node_of(root)))
        {
            values.push(std::mem::replace(&mut root, earlier));
        }
        values.reverse();
        self.curve_through(root, &values)
    }

    /// A value as a function of the one input that it depends on, if it is a short and plain one.
    pub fn curve(&self, value: Val) -> Option<Curve> {
        let (mut pending, mut values, mut root) = (vec![value], Vec::new(), None);
        while let Some(value) = pending.pop() {
            let node = self.node_of(value);
            match &node.op {
                _ if values.contains(&value) => continue,
                Op::Const(..) => continue,
                Op::Input(_) if *root.get_or_insert(value) == value => continue,
                Op::Call(kernel, _) if matches!(kernel.body, Body::Each { .. }) => {}
                Op::Linear(_) if node.operands.len() <= MOST_LINKS => {}
                _ => return None,
            }
            values.push(Some(value).filter(|_| values.len() < MOST_LINKS)?);
            pending.extend(&node.operands);
        }
        values.sort_unstable();
        Some(self.curve_through(root.filter(|&it| self.type_of(it) != Type::Text)?, &values))
    }

    /// `values` are sorted, and read only each other, constants and the root.
    fn curve_through(&self, root: Val, values: &[Val]) -> Curve {
        let source = |&operand: &Val| match self.constant(operand) {
            Some(lane) => Source::Constant(lane),
            None => Source::Lane(values.binary_search(&operand).map_or(0, |link| link + 1)),
        };
        let link = |&value: &Val| {
            let node = self.node_of(value);
            let operands = node.operands.iter().map(source).collect();
            Link { op: node.op.clone(), operands, shape: self.shape(node) }
        };
        Curve { root, links: values.iter().map(link).collect() }
    }
}
