//! Restates the choice among a node's children as a chain of two-way splits.
//!
//! Where each child's predicate reads one field, the splits read those fields. Any other choice, such
//! as one with surrogates, is computed before the forest, and the splits read the result.

use foldhash::HashSet;
use scoredata_model::error::Result;
use scoredata_model::{NULL, Rule, Val};

use super::known::{Facts, Known, Path, Values, rule_of};
use crate::pmml::context::Context;
use crate::pmml::predicate::{Condition, Simple, Test};

/// Where a row goes from a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Way {
    Child(usize),
    /// It takes the node's own prediction.
    Stop,
    /// It gets none.
    Nowhere,
}

/// A node's children, and what the tree's strategies make of the rows that fit none.
pub struct Fork<'a> {
    pub conditions: Vec<(Condition<'a>, Way)>,
    /// That of a row for which a predicate is unknown, unless that counts as false.
    pub if_unknown: Option<Way>,
    pub otherwise: Way,
}

pub struct Split {
    pub column: Val,
    pub codes: Option<usize>,
    pub rule: Rule,
    pub missing_left: bool,
    /// Whether a missing value leaves the tree without an answer, whichever way it is sent.
    pub ends_at_gap: bool,
}

/// A split at which some rows leave the chain.
pub struct Link {
    pub split: Split,
    pub leaves_left: bool,
    pub way: (Way, Path),
}

pub struct Chain {
    pub links: Vec<Link>,
    /// That of the rows which pass all links.
    pub last: (Way, Path),
}

/// The rows of one column that go one way.
struct Arm<'s> {
    test: &'s Test,
    is_negated: bool,
    known: Known,
    way: Way,
}

impl<'a> Fork<'a> {
    /// The chain, unless a predicate is compound or a child would be needed twice. If `marks_gaps`,
    /// a missing value that goes nowhere gets a mark on a split, instead of a leaf.
    pub fn chain(&self, facts: &mut Facts, mut path: Path, marks_gaps: bool) -> Option<Chain> {
        let (mut links, mut rest) = (Vec::new(), &self.conditions[..]);
        let last = loop {
            let first = match rest {
                [] => break (self.otherwise, path),
                [(Condition::Constant(true), way), ..] => break (*way, path),
                [(Condition::Constant(false), _), later @ ..] => {
                    rest = later;
                    continue;
                }
                [(Condition::Compound(_), _), ..] => return None,
                [(Condition::Simple(first), _), ..] => first,
            };
            let run = rest.iter().map_while(|(condition, way)| match condition {
                Condition::Simple(it) if it.column == first.column => Some((it, *way)),
                _ => None,
            });
            let run: Vec<_> = run.collect();
            rest = &rest[run.len()..];
            let next = match rest {
                [] => Some(self.otherwise),
                [(Condition::Constant(true), way), ..] => Some(*way),
                _ => None,
            };
            let (mut arms, left, ends) = self.arms(&run, facts.of(path, first), next, marks_gaps);
            let is_over = left.values.is_empty() && !left.may_be_missing;
            let last = if is_over { arms.pop() } else { None };
            for (position, Arm { test, is_negated, known, way }) in arms.into_iter().enumerate() {
                let split = Split {
                    column: first.column,
                    codes: first.codes,
                    rule: rule_of(test, first.codes),
                    missing_left: known.may_be_missing != is_negated,
                    ends_at_gap: ends && position == 0,
                };
                let way = (way, facts.add(path, first.column, known));
                links.push(Link { split, leaves_left: !is_negated, way });
            }
            match last {
                Some(arm) => break (arm.way, facts.add(path, first.column, arm.known)),
                None => path = facts.add(path, first.column, left),
            }
        };
        let ways = links.iter().map(|link| link.way.0).chain([last.0]);
        let mut met = HashSet::default();
        let is_tree = ways.filter(|way| matches!(way, Way::Child(_))).all(|way| met.insert(way));
        is_tree.then_some(Chain { links, last })
    }

    /// The arms of some predicates on one column, the rows that take none of them, and whether the
    /// first split is to be marked. `next` is the way of those rows, if no other column has a say.
    fn arms<'s>(
        &self,
        run: &[(&'s Simple, Way)],
        Known { mut values, may_be_missing }: Known,
        next: Option<Way>,
        marks_gaps: bool,
    ) -> (Vec<Arm<'s>>, Known, bool) {
        let present = |values| Known { values, may_be_missing: false };
        let mut arms = Vec::new();
        for &(simple, way) in run {
            let [own, others] = values.parted(simple);
            values = others;
            if !own.is_empty() {
                arms.push(Arm {
                    test: &simple.test,
                    is_negated: simple.is_negated,
                    known: present(own),
                    way,
                });
            }
        }
        if let Some(way) = next.filter(|_| !values.is_empty()) {
            let known = present(std::mem::replace(&mut values, Values::None));
            arms.push(Arm { test: &Test::Any, is_negated: false, known, way });
        }
        let of_gap = |&(simple, way): &(&Simple, Way)| match simple.if_missing {
            Some(holds) => holds.then_some(way),
            None => self.if_unknown,
        };
        let gap = run.iter().find_map(of_gap).or(next).filter(|_| may_be_missing);
        let splits = arms.len().saturating_sub(usize::from(values.is_empty()));
        let ends = marks_gaps && gap == Some(Way::Nowhere) && splits > 0;
        if let Some(way) = gap.filter(|_| !ends) {
            match arms.iter_mut().find(|arm| arm.way == way) {
                Some(arm) => arm.known.may_be_missing = true,
                None => {
                    let known = Known { values: Values::None, may_be_missing: true };
                    arms.insert(0, Arm { test: &Test::Any, is_negated: true, known, way });
                }
            }
        }
        (arms, Known { values, may_be_missing: may_be_missing && gap.is_none() }, ends)
    }

    /// The same choice, as one on a number that is computed for every row.
    pub fn computed(&self, context: &mut Context<'a>) -> Result<Self> {
        let count = self.conditions.len();
        let number = |way| match way {
            Way::Child(position) => position as f64,
            Way::Stop => count as f64,
            Way::Nowhere => NULL,
        };
        let mut choice = context.g.constant(number(self.otherwise))?;
        for (condition, way) in self.conditions.iter().rev() {
            let truth = context.truth(condition)?;
            if let Some(way) = self.if_unknown {
                let is_unknown = context.is_missing(truth)?;
                choice = context.choose(is_unknown, number(way), choice)?;
            }
            choice = context.choose(truth, number(*way), choice)?;
        }
        let stops = [Some(self.otherwise), self.if_unknown].contains(&Some(Way::Stop));
        let ways: Vec<_> = (0..count).map(Way::Child).chain(stops.then_some(Way::Stop)).collect();
        let condition = |(position, &way): (usize, &Way)| {
            let test =
                if position + 1 < ways.len() { Test::AtMost(number(way)) } else { Test::Any };
            let simple =
                Simple { column: choice, codes: None, test, is_negated: false, if_missing: None };
            (Condition::Simple(simple), way)
        };
        let conditions = ways.iter().enumerate().map(condition).collect();
        Ok(Self { conditions, if_unknown: Some(Way::Nowhere), otherwise: Way::Nowhere })
    }
}
