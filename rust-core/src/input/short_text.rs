//! Short names as numbers, and a table that finds them with one probe.

/// With so many slots for each name, some multiplier nearly always keeps all names apart. Only the
/// slots of the names themselves come into the cache.
const SLOTS_A_NAME: usize = 32;
const MULTIPLIERS: u32 = 32;
/// With more names, a table would keep too few of them apart to repay its memory.
pub(super) const MOST_NAMES: usize = 2048;

/// Up to 15 bytes, padded with zeros, and then their number. As one number, that compares with no
/// call and no pointer to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ShortText(u128);

impl ShortText {
    /// Reads both ends, which overlap, so that they cover every byte without a loop.
    #[inline(always)]
    pub fn of(text: &[u8]) -> Option<Self> {
        let length = text.len();
        let byte = |at: usize| u64::from(text[at]) << (8 * at);
        let [low, high] = match length {
            0 => [0; 2],
            1..4 => [byte(0) | byte(length / 2) | byte(length - 1), 0],
            4..=8 => {
                let ends = [text.first_chunk()?, text.last_chunk()?];
                let [first, last] = ends.map(|&end| u64::from(u32::from_le_bytes(end)));
                [first | last << (8 * (length - 4)), 0]
            }
            9..16 => {
                let ends = [text.first_chunk()?, text.last_chunk()?];
                let [first, last] = ends.map(|&end| u64::from_le_bytes(end));
                [first, last >> (8 * (16 - length))]
            }
            _ => return None,
        };
        Some(Self(u128::from(low) | u128::from(high) << 64 | (length as u128) << 120))
    }

    /// The first bytes of a buffer that has 16, with no branch on their number.
    #[inline(always)]
    fn of_prefix(buffer: &[u8], length: usize) -> Option<Self> {
        const KEPT: [u8; 31] = *b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\
                                  \0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
        let kept = u128::from_le_bytes(*KEPT[15_usize.checked_sub(length)?..].first_chunk()?);
        Some(Self(u128::from_le_bytes(*buffer.first_chunk()?) & kept | (length as u128) << 120))
    }
}

/// The codes of short names. A search has no loop, and so no branch to mispredict, but it misses the
/// rare name whose slot another has taken.
#[derive(Debug)]
pub(super) struct OneProbe {
    multiplier: u64,
    shift: u32,
    /// Positions among the `entries`.
    slots: Box<[u16]>,
    entries: Box<[(ShortText, f64)]>,
}

impl OneProbe {
    /// Takes at most [`MOST_NAMES`] entries.
    pub fn new(entries: Box<[(ShortText, f64)]>) -> Self {
        let size = (entries.len() * SLOTS_A_NAME).next_power_of_two().max(2);
        let (shift, slots) = (u64::BITS - size.ilog2(), vec![u16::MAX; size].into());
        let mut table = Self { multiplier: 0, shift, slots, entries };
        // Powers of an odd number whose bits are well mixed.
        let multipliers = (0..MULTIPLIERS).map(|it| 0x9e37_79b9_7f4a_7c15_u64.wrapping_pow(it + 1));
        let best = multipliers.max_by_key(|&multiplier| table.fill(multiplier));
        table.fill(best.expect("there are multipliers"));
        table
    }

    /// Returns the number of names that get a slot.
    fn fill(&mut self, multiplier: u64) -> usize {
        self.multiplier = multiplier;
        self.slots.fill(u16::MAX);
        let mut count = 0;
        for (position, &(name, _)) in (0..).zip(&self.entries) {
            let slot = self.slot(name);
            count += usize::from(std::mem::replace(&mut self.slots[slot], position) == u16::MAX);
        }
        count
    }

    #[inline(always)]
    fn slot(&self, ShortText(name): ShortText) -> usize {
        let high = ((name >> 64) as u64).rotate_left(8).wrapping_mul(self.multiplier);
        ((name as u64 ^ high).wrapping_mul(self.multiplier) >> self.shift) as usize
    }

    /// The code of the name that is the first `length` bytes of a buffer of 16 or more.
    #[inline(always)]
    pub fn code_of_prefix(&self, buffer: &[u8], length: usize) -> Option<f64> {
        let name = ShortText::of_prefix(buffer, length)?;
        let &(known, code) = self.entries.get(usize::from(*self.slots.get(self.slot(name))?))?;
        (known == name).then_some(code)
    }
}

#[cfg(test)]
mod tests {
    use super::{MOST_NAMES, OneProbe, ShortText};

    #[test]
    fn nearly_every_name_is_found_and_none_is_mistaken() {
        for (count, least) in [(0, 0), (1, 1), (50, 50), (MOST_NAMES, MOST_NAMES * 95 / 100)] {
            let name = |number: usize| format!("{}{number}", &"postcode-"[..number % 10]);
            let entry = |it: usize| (ShortText::of(name(it).as_bytes()).unwrap(), it as f64);
            let (table, mut found) = (OneProbe::new((0..count).map(entry).collect()), 0);
            for number in 0..2 * count + 1 {
                let buffer = format!("{}{}", name(number), "7".repeat(16));
                if let Some(code) = table.code_of_prefix(buffer.as_bytes(), name(number).len()) {
                    assert!(code == number as f64 && number < count, "{number} gives {code}");
                    found += 1;
                }
            }
            assert!(found >= least, "{found} of {count}");
        }
    }
}
