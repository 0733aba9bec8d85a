//! CatBoost's counters (CTRs): statistics of the training rows that share a row's categories.

use std::sync::Arc;

use foldhash::HashMap;

const MULTIPLIER: u64 = 0x4906_ba49_4954_cb65;

/// One part of the key under which rows are counted together.
#[derive(Clone, Copy, Debug)]
pub enum KeyPart {
    /// The hash of a category.
    Level {
        /// The feature's position.
        feature: usize,
    },
    /// Whether a number is above a threshold.
    Above {
        /// The feature's position.
        feature: usize,
        /// The last number that is not above.
        threshold: f64,
        /// The answer for a missing number.
        if_missing: bool,
    },
    /// Whether a category has this hash.
    Is {
        /// The feature's position.
        feature: usize,
        /// The level's hash.
        hash: u32,
    },
}

/// Tallies of the training rows by key, which several counters share.
#[derive(Debug)]
pub struct Tallies {
    key: Vec<KeyPart>,
    /// Where each key's row starts in `cells`. The first row is that of all other keys.
    rows: HashMap<u64, u32>,
    /// Running totals over the target's classes. A row starts with 0 and ends with its count.
    cells: Vec<f64>,
    width: usize,
}

/// A smoothed share of a row of tallies, computed in float32.
#[derive(Clone, Debug)]
pub struct Counter {
    pub tallies: Arc<Tallies>,
    /// The slot of each part of the key.
    pub slots: Vec<usize>,
    /// The two cells whose difference is the numerator. Both lie within a row.
    pub between: [usize; 2],
    /// What is added to the numerator, and to the denominator.
    pub prior: [f32; 2],
    pub shift: f32,
    pub scale: f32,
}

impl KeyPart {
    /// The feature whose hash this part is, unless it is a yes or no.
    pub fn level(&self) -> Option<usize> {
        if let Self::Level { feature } = self { Some(*feature) } else { None }
    }

    /// A hash as the value of a part.
    #[inline]
    pub fn widen(hash: u32) -> u64 {
        i64::from(hash as i32) as u64
    }

    fn feature(self) -> usize {
        let (Self::Level { feature } | Self::Above { feature, .. } | Self::Is { feature, .. }) =
            self;
        feature
    }

    #[inline]
    fn value(self, input: f64) -> u64 {
        match self {
            Self::Level { .. } => Self::widen(input as u32),
            Self::Above { threshold, if_missing, .. } => {
                u64::from((input > threshold) | (input.is_nan() & if_missing))
            }
            Self::Is { hash, .. } => u64::from(input == f64::from(hash)),
        }
    }
}

impl Tallies {
    /// Starts a table with room for `keys` rows. `unseen` is the row of every key that it lacks.
    pub fn new(key: Vec<KeyPart>, unseen: &[f64], keys: usize) -> Self {
        let mut cells = Vec::with_capacity((keys + 1) * unseen.len());
        cells.extend_from_slice(unseen);
        let rows = HashMap::with_capacity_and_hasher(keys, Default::default());
        Self { key, rows, cells, width: unseen.len() }
    }

    /// Adds a row, which is as long as the first.
    pub fn insert(&mut self, key: u64, row: &[f64]) {
        self.rows.insert(key, self.cells.len() as u32);
        self.cells.extend_from_slice(row);
    }

    /// The number of cells in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The features whose levels are part of the key.
    pub fn categories(&self) -> Vec<usize> {
        self.key.iter().filter_map(KeyPart::level).collect()
    }

    /// The feature of each part of the key.
    pub fn features(&self) -> Vec<usize> {
        self.key.iter().map(|part| part.feature()).collect()
    }

    /// The parts of the key.
    pub fn key(&self) -> &[KeyPart] {
        &self.key
    }

    /// The keys that were counted.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = u64> {
        self.rows.keys().copied()
    }

    /// What the value of a part is multiplied by in a key, which is the sum of such products.
    pub fn coefficient(&self, part: usize) -> u64 {
        MULTIPLIER.wrapping_pow((self.key.len() - part + 1) as u32)
    }

    /// Replaces `found` by where the tallies of each row start.
    #[inline]
    pub(super) fn find(&self, reads: &[usize], slots: &[f64], rows: usize, found: &mut Vec<u32>) {
        found.clear();
        found.extend((0..rows).map(|row| {
            let key = self.key.iter().zip(reads).fold(0_u64, |key, (part, slot)| {
                let value = part.value(slots[slot * rows + row]);
                MULTIPLIER.wrapping_mul(key.wrapping_add(MULTIPLIER.wrapping_mul(value)))
            });
            self.rows.get(&key).copied().unwrap_or(0)
        }));
    }
}

impl Counter {
    pub fn features(&self) -> Vec<usize> {
        self.slots.clone()
    }

    /// The value of a row whose tallies start at `start`.
    #[inline]
    pub(super) fn compute(&self, start: u32) -> f64 {
        let row = &self.tallies.cells[start as usize..][..self.tallies.width];
        let numerator = (row[self.between[1]] - row[self.between[0]]) as f32 + self.prior[0];
        let denominator = row[row.len() - 1] as f32 + self.prior[1];
        ((numerator / denominator + self.shift) * self.scale).into()
    }
}
