//! One tree in H2O's compressed form.
//!
//! Nodes lie in preorder. A leaf is a float32. A split is a byte of flags, the column, the side of
//! missing values, a threshold or a bit set, and the size of its left child unless that is a leaf.
//! From version 1.10 a second file holds a record for each split, in the same order.

use super::super::columns::Source;
use super::super::forest::{Bits, Forest, RawSplit, Splitter, Test, View, leaf};
use crate::bytes::Bytes;
use scoredata_model::error::{Error, Result};
use scoredata_model::{Node, TreePlan};

/// The column of a root that is a leaf.
const NO_COLUMN: u32 = 0xffff;

const LEFT_SIZE_WIDTH: u8 = 0b0000_0011;
const KIND: u8 = 0b0000_1100;
const LEFT_IS_LEAF: u8 = 0b0011_0000;
const RIGHT_IS_LEAF: u8 = 0b0100_0000;

const THRESHOLD: u8 = 0;
const SHORT_BIT_SET: u8 = 8;
const LONG_BIT_SET: u8 = 12;

const MISSING_VERSUS_REST: u8 = 1;
const MISSING_LEFT: [u8; 2] = [2, 4];

/// What a split tells of one of its children.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// The number of bytes from the child to the end of the tree.
    remaining: usize,
    is_leaf: bool,
    /// H2O's number for the node, and its weight.
    record: Option<(i32, f32)>,
    /// The nearest bit set on the way from the root.
    bits: Option<Bits<'a>>,
}

/// A tree's two files.
pub struct TreeBytes<'a> {
    nodes: Bytes<'a>,
    records: Option<Bytes<'a>>,
    version: u32,
    leaves_read: i32,
}

impl<'a> TreeBytes<'a> {
    pub fn new(nodes: &'a [u8], records: Option<&'a [u8]>, version: u32) -> Self {
        Self { nodes: Bytes::new(nodes), records: records.map(Bytes::new), version, leaves_read: 0 }
    }

    pub fn add_to(
        mut self,
        forest: &mut Forest,
        sources: &[Source],
        (sum, round): (usize, usize),
    ) -> Result<()> {
        let remaining = self.nodes.remaining();
        let record = self.records.map(|_| (0, 1.0));
        let root = Place { remaining, is_leaf: false, record, bits: None };
        let plan = TreePlan { sum, round, most_nodes: remaining };
        forest.add_tree(plan, root, |splitter, place| self.node(splitter, sources, place))
    }

    fn node(
        &mut self,
        splitter: &mut Splitter,
        sources: &[Source],
        place: Place<'a>,
    ) -> Result<Node<Place<'a>>> {
        if place.remaining != self.nodes.remaining() {
            return Err(Error::malformed("a branch is not of its stated size"));
        }
        if place.is_leaf {
            return self.leaf(place);
        }
        let [flags] = self.nodes.array()?;
        let column = match self.nodes.unsigned(2)? {
            NO_COLUMN => return self.leaf(place),
            column => column as usize,
        };
        let [side] = self.nodes.array()?;
        let missing_left = MISSING_LEFT.contains(&side);
        let (test, bits) = self.test(flags & KIND, side, place.bits)?;

        let left_is_leaf = flags & LEFT_IS_LEAF != 0;
        let left_size = match usize::from(flags & LEFT_SIZE_WIDTH) {
            _ if left_is_leaf => size_of::<f32>(),
            width => self.nodes.unsigned(width + 1)? as usize,
        };
        let remaining = self.nodes.remaining();
        let records = self.child_records(place)?;
        let left =
            Place { remaining, is_leaf: left_is_leaf, record: records.map(|it| it[0]), bits };
        let right = Place {
            remaining: remaining.wrapping_sub(left_size),
            is_leaf: flags & RIGHT_IS_LEAF != 0,
            record: records.map(|it| it[1]),
            bits,
        };
        let weight = match (place.record, records) {
            // No record holds the weight of the root.
            (Some((0, _)), Some([left, right])) => Some(left.1 + right.1),
            (record, _) => record.map(|it| it.1),
        };
        let fork = splitter.fork(sources, View::Plain, &RawSplit { column, test, missing_left })?;
        Ok(fork.node([left, right], weight.map(f64::from)))
    }

    fn leaf(&mut self, place: Place) -> Result<Node<Place<'a>>> {
        let number = place.record.map_or(self.leaves_read, |it| it.0);
        self.leaves_read += 1;
        Ok(leaf(number, self.nodes.f32()?.into(), place.record.map(|it| it.1.into())))
    }

    /// The test of a split, and the nearest bit set for its children.
    fn test(
        &mut self,
        kind: u8,
        side: u8,
        nearest: Option<Bits<'a>>,
    ) -> Result<(Test<'a>, Option<Bits<'a>>)> {
        // From version 1.10, a level that a bit set does not cover goes with the missing values.
        let outside_left = self.version < 110 || MISSING_LEFT.contains(&side);
        let (first, count) = match (kind, side, nearest) {
            // Old releases wrote this split without a bit set. h2o-genmodel then takes the range
            // of the last one that it met.
            (SHORT_BIT_SET | LONG_BIT_SET, MISSING_VERSUS_REST, Some(bits)) => {
                let bits = Bits { bytes: &[], ..bits };
                return Ok((Test::NotIn { bits, outside_left }, nearest));
            }
            (_, MISSING_VERSUS_REST, _) => return Ok((Test::Any, nearest)),
            (THRESHOLD, ..) => {
                // H2O asks whether the value is at least the threshold, which NaN never grants.
                let threshold = self.nodes.f32()?;
                let test =
                    if threshold.is_nan() { Test::Any } else { Test::Below(threshold.into()) };
                return Ok((test, nearest));
            }
            (SHORT_BIT_SET, ..) => (0, 32),
            (LONG_BIT_SET, ..) if self.version < 120 => {
                (self.nodes.unsigned(2)?, 8 * self.nodes.unsigned(2)?)
            }
            (LONG_BIT_SET, ..) => (self.nodes.unsigned(2)?, self.nodes.u32()?),
            _ => return Err(Error::malformed("a split is of an unknown kind")),
        };
        let bits = Bits { first, count, bytes: self.nodes.take(count.div_ceil(8) as usize)? };
        Ok((Test::NotIn { bits, outside_left }, Some(bits)))
    }

    /// The numbers and weights of the children of the split at `place`.
    fn child_records(&mut self, place: Place) -> Result<Option<[(i32, f32); 2]>> {
        let (Some(records), Some((number, _))) = (&mut self.records, place.record) else {
            return Ok(None);
        };
        if records.i32()? != number {
            return Err(Error::malformed("its two files do not agree"));
        }
        records.take(4)?; // The parent, or the size of the left branch.
        let weights = [records.f32()?, records.f32()?];
        records.take(16)?; // The children's predictions and errors.
        Ok(Some([(records.i32()?, weights[0]), (records.i32()?, weights[1])]))
    }
}
