//! The condition of a split, in each form that H2O has written since 2015.

use super::super::columns::Field;
use super::super::forest::{Bits, RawSplit, Test, View};
use super::cursor::Cursor;
use scoredata_model::error::Result;

/// A condition, and how it maps to a split.
#[derive(Clone, Copy)]
pub struct Condition<'a> {
    /// The split. A bit set has no bytes yet, since its class defines it after the tree.
    split: RawSplit<'a>,
    pub view: View,
    /// The name of the bit set.
    pub array: Option<&'a [u8]>,
    /// Whether a missing value goes where the first level does.
    missing_is_first: bool,
    /// Whether the condition holds for the values that go right.
    pub is_reversed: bool,
}

impl<'a> Condition<'a> {
    /// The split, given the content of its bit set.
    pub fn split<'b>(&self, bytes: &'b [u8]) -> RawSplit<'b>
    where
        'a: 'b,
    {
        let mut split = self.split;
        if let (Test::NotIn { bits, .. }, Some(_)) = (&mut split.test, self.array) {
            *bits = Bits { bytes, count: bits.count.min((8 * bytes.len()) as u32), ..*bits };
            if self.missing_is_first {
                split.missing_left = bits.get(0) != Some(true);
            }
        }
        split
    }
}

/// What conditions are read against.
#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    /// The number of levels of each column; `None` for a number.
    pub level_counts: &'a [Option<usize>],
    /// Whether missing values became the lowest number before any tree, as until March 2016.
    pub is_cleaned: bool,
}

/// The number of levels of each of `fields`.
pub fn level_counts(fields: &[Field]) -> Vec<Option<usize>> {
    fields.iter().map(|field| field.domain.as_ref().map(Vec::len)).collect()
}

/// The range that `bitSetIsInRange` tests. The first releases took it from the array's length.
#[derive(Clone, Copy, PartialEq)]
struct Extent {
    first: u32,
    count: u32,
}

/// Reads a condition of a GBM or a DRF. All of its clauses must be about one column.
struct Clauses<'a, 'b> {
    cursor: &'b mut Cursor<'a>,
    dialect: Dialect<'b>,
    column: Option<u32>,
    extent: Option<Extent>,
}

/// Reads the condition of a GBM's or a DRF's split, and the split mark after it.
pub fn native<'a>(cursor: &mut Cursor<'a>, dialect: Dialect) -> Result<Condition<'a>> {
    let mut clauses = Clauses { cursor, dialect, column: None, extent: None };
    let condition = clauses.read()?;
    cursor.expect("?").map(|_| condition)
}

impl<'a> Clauses<'a, '_> {
    fn read(&mut self) -> Result<Condition<'a>> {
        let missing_left = self.clause("Double.isNaN(data[#]) ||")?.is_some();
        let missing_right = !missing_left && self.clause("!Double.isNaN(data[#])")?.is_some();
        self.cursor.require(!(self.dialect.is_cleaned && (missing_left || missing_right)))?;
        let mut outside_left = false;
        if missing_left {
            outside_left = self.range("!GenModel.bitSetIsInRange(")?;
            if outside_left {
                self.cursor.expect("||")?;
            }
            self.level_limit("(data[#] >= #) ||")?;
        } else if missing_right {
            self.level_limit("&& (data[#] < #)")?;
            if self.range("&& GenModel.bitSetIsInRange(")? {
                return self.bit_set(None, false, false);
            }
            if !self.cursor.eats("&&") {
                return Ok(self.condition(Test::Any, false));
            }
        }

        if self.range("(GenModel.bitSetIsInRange(")? {
            self.level_limit("&& (data[#] < #)")?;
            self.cursor.expect("&&")?;
            let (array, _) = self.lookup()?;
            self.cursor.expect(")")?;
            return self.bit_set(Some(array), missing_left, outside_left);
        }
        if let Some(threshold) = self.clause("data[#] < #")? {
            let lowest_left = self.dialect.is_cleaned && f64::MIN < threshold;
            return Ok(self.condition(Test::Below(threshold), missing_left || lowest_left));
        }
        if let Some(value) = self.clause("data[#] != #")? {
            return Ok(self.condition(Test::Unequal(value), !missing_right));
        }
        // Without a test of the range, a level outside of it counts as not in the set.
        let (array, is_cast) = self.lookup()?;
        let missing_is_first = is_cast && !missing_left && !missing_right;
        Ok(Condition { missing_is_first, ..self.bit_set(Some(array), missing_left, true)? })
    }

    /// Reads a clause whose first number is the column, and returns its second.
    fn clause(&mut self, pattern: &str) -> Result<Option<f64>> {
        let Some(found) = self.cursor.eat(pattern) else { return Ok(None) };
        let column = self.cursor.whole(found.numbers[0])?;
        self.cursor.require(*self.column.get_or_insert(column) == column)?;
        Ok(Some(found.numbers[1]))
    }

    /// Reads the clause that treats positions past the last level as missing, if it is there.
    fn level_limit(&mut self, pattern: &str) -> Result<()> {
        let Some(limit) = self.clause(pattern)? else { return Ok(()) };
        let count =
            self.column.and_then(|column| *self.dialect.level_counts.get(column as usize)?);
        self.cursor.require(count.is_some_and(|count| count as f64 == limit))
    }

    /// Reads a call of `bitSetIsInRange` that starts with `opening`, if it is there.
    fn range(&mut self, opening: &str) -> Result<bool> {
        if !self.cursor.eats(opening) {
            return Ok(false);
        }
        self.cursor.eat("GRPSPLIT#,");
        self.extent_and_column().map(|_| true)
    }

    /// Reads a call of `bitSetContains`. Returns the array, and whether the value is cast to int.
    fn lookup(&mut self) -> Result<(&'a [u8], bool)> {
        let calls = ["!GenModel.bitSetContains($,", "!hex.genmodel.GenModel.bitSetContains($,"];
        let [array, _] = self.cursor.expect_any(&calls)?.names;
        Ok((array, self.extent_and_column()?))
    }

    /// Reads the last arguments of either call. Returns whether the value is cast to int.
    fn extent_and_column(&mut self) -> Result<bool> {
        let [one, ..] = self.cursor.expect("#,")?.numbers;
        let (first, count) = match self.cursor.eat("#,") {
            Some(found) => (self.cursor.whole(found.numbers[0])?, self.cursor.whole(one)?),
            None => (self.cursor.whole(one)?, u32::MAX),
        };
        let extent = Extent { first, count };
        self.cursor.require(*self.extent.get_or_insert(extent) == extent)?;
        let is_cast = self.cursor.eats("(int)");
        self.clause("data[#])")?.ok_or_else(|| self.cursor.unknown()).map(|_| is_cast)
    }

    fn bit_set(
        &self,
        array: Option<&'a [u8]>,
        missing_left: bool,
        outside_left: bool,
    ) -> Result<Condition<'a>> {
        let Extent { first, count } = self.extent.ok_or_else(|| self.cursor.unknown())?;
        if array.is_none() && count == u32::MAX {
            return Err(self.cursor.unknown());
        }
        let test = Test::NotIn { bits: Bits { first, count, bytes: &[] }, outside_left };
        Ok(Condition { array, ..self.condition(test, missing_left) })
    }

    fn condition(&self, test: Test<'a>, missing_left: bool) -> Condition<'a> {
        let column = self.column.map_or(usize::MAX, |column| column as usize);
        let split = RawSplit { column, test, missing_left };
        Condition {
            split,
            view: View::Plain,
            array: None,
            missing_is_first: false,
            is_reversed: false,
        }
    }
}

/// Reads the condition of an XGBoost split, and the split mark after it. It always holds for a
/// missing value.
pub fn xgboost<'a>(cursor: &mut Cursor<'a>) -> Result<Condition<'a>> {
    cursor.expect("(Double.isNaN(")?;
    let ((column, view), spelled) = cursor.spelling(accessor)?;
    cursor.expect(") || ((float)")?;
    let (_, again) = cursor.spelling(accessor)?;
    cursor.require(again.eq(spelled))?;
    let (found, is_reversed) = match cursor.eat(") < #) ?") {
        Some(found) => (found, false),
        None => (cursor.expect(") >= #) ?")?, true),
    };
    let threshold = found.numbers[0] as f32;
    cursor.require(f64::from(threshold) == found.numbers[0])?;
    let split = RawSplit { column, test: Test::BelowSingle(threshold), missing_left: !is_reversed };
    Ok(Condition { split, view, array: None, missing_is_first: false, is_reversed })
}

/// The expression for one of the booster's columns.
fn accessor(cursor: &mut Cursor) -> Result<(usize, View)> {
    let (column, view) = if let Some(found) = cursor.eat("data[#]") {
        (found.numbers[0], View::Plain)
    } else if let Some(found) = cursor.eat("(data[#] == 0 ? Double.NaN : data[#])") {
        cursor.require(found.numbers[0] == found.numbers[1])?;
        (found.numbers[0], View::Sparse(0.0))
    } else {
        // Unlike the MOJO, the POJO sets no indicator for a missing level.
        let [column, level, rest, _] = cursor.expect("(data[#] == # ? 1 : #)")?.numbers;
        (column, View::Indicator { level: cursor.whole(level)?, rest, missing: rest })
    };
    Ok((cursor.whole(column)? as usize, view))
}
