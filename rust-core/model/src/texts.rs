//! Stores the strings of text values. A text value's lane is an index into one of these tables.

use std::sync::Arc;

use foldhash::HashMap;

/// The texts of some encoded rows, as they came. An input's lane is a position in this list.
#[derive(Clone, Debug, Default)]
pub struct TextList {
    letters: String,
    ends: Vec<usize>,
}

impl TextList {
    /// Appends a text, and returns its lane.
    pub fn push(&mut self, text: &str) -> f64 {
        self.letters.push_str(text);
        self.ends.push(self.letters.len());
        (self.ends.len() - 1) as f64
    }

    /// The text of a lane, unless that is NULL.
    pub fn get(&self, lane: f64) -> Option<&str> {
        let position = (!lane.is_nan()).then_some(lane as usize)?;
        let start = position.checked_sub(1).map_or(Some(&0), |before| self.ends.get(before))?;
        Some(&self.letters[*start..*self.ends.get(position)?])
    }

    /// Empties the list, and keeps its memory.
    #[inline]
    pub fn clear(&mut self) {
        self.letters.clear();
        self.ends.clear();
    }
}

/// Interns the strings that one thread sees, so that equal strings have equal lanes.
#[derive(Clone, Debug, Default)]
pub struct TextTable {
    texts: Vec<Arc<str>>,
    numbers: HashMap<Arc<str>, usize>,
    bytes: usize,
}

impl TextTable {
    /// What an entry takes besides its letters.
    const ENTRY_BYTES: usize = 64;

    /// The lane of a text, which is added if it is new.
    pub fn lane(&mut self, text: &str) -> f64 {
        if let Some(&number) = self.numbers.get(text) {
            return number as f64;
        }
        self.bytes += text.len() + Self::ENTRY_BYTES;
        let text = Arc::<str>::from(text);
        self.numbers.insert(Arc::clone(&text), self.texts.len());
        self.texts.push(text);
        (self.texts.len() - 1) as f64
    }

    /// The text of a lane, unless that is NULL.
    pub fn get(&self, lane: f64) -> Option<&str> {
        self.texts.get((!lane.is_nan()).then_some(lane as usize)?).map(|text| &**text)
    }

    /// About the memory that the table takes.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
