//! ORC's run-length encodings of bytes, booleans and integers.

use std::io::Result;

use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::damaged;
use super::stream::Stream;

/// Puts each value in its row, and a default in the rows that are NULL.
pub fn spread<T: Copy + Default>(values: Vec<T>, nulls: &Option<NullBuffer>) -> Vec<T> {
    let Some(nulls) = nulls else { return values };
    let mut all = vec![T::default(); nulls.len()];
    nulls.valid_indices().zip(values).for_each(|(row, value)| all[row] = value);
    all
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Bytes,
    /// Eight to a byte, which are then encoded as bytes.
    Booleans,
    /// The integers of Hive 0.11.
    First,
    Second,
}

/// A stream of values, decoded a run at a time.
pub struct Runs {
    stream: Stream,
    encoding: Encoding,
    is_signed: bool,
    run: Vec<i64>,
    used: usize,
    packed: Vec<u8>,
}

fn zigzag(number: i64) -> i64 {
    (number as u64 >> 1) as i64 ^ -(number & 1)
}

/// The numbers of bits in which values are packed, by their five-bit code.
const WIDTHS: [u8; 32] = [
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28,
    30, 32, 40, 48, 56, 64,
];

fn width(code: u8) -> u8 {
    WIDTHS[usize::from(code & 31)]
}

impl Runs {
    pub fn new(stream: Stream, encoding: Encoding) -> Self {
        Self { stream, encoding, is_signed: false, run: Vec::new(), used: 0, packed: Vec::new() }
    }

    pub fn signed(self) -> Self {
        Self { is_signed: true, ..self }
    }

    /// The next `count` values.
    pub fn take(&mut self, count: usize) -> Result<Vec<i64>> {
        let mut values = Vec::with_capacity(count.min(1 << 12));
        while values.len() < count {
            if self.used == self.run.len() {
                self.decode_run()?;
            }
            let more = (count - values.len()).min(self.run.len() - self.used);
            values.extend_from_slice(&self.run[self.used..][..more]);
            self.used += more;
        }
        Ok(values)
    }

    pub fn booleans(&mut self, count: usize) -> Result<BooleanBuffer> {
        self.take(count).map(|bits| BooleanBuffer::collect_bool(count, |at| bits[at] == 1))
    }

    /// The values of the next run, unless the stream has ended.
    pub fn next_run(&mut self) -> Result<Option<&[i64]>> {
        if !self.stream.has_more()? {
            return Ok(None);
        }
        self.decode_run()?;
        self.used = self.run.len();
        Ok(Some(&self.run))
    }

    fn decode_run(&mut self) -> Result<()> {
        self.run.clear();
        self.used = 0;
        let header = self.stream.byte()?;
        match self.encoding {
            Encoding::Bytes | Encoding::Booleans => self.bytes(header),
            Encoding::First => self.first_version(header),
            Encoding::Second => self.second_version(header),
        }
    }

    fn bytes(&mut self, header: u8) -> Result<()> {
        self.packed.clear();
        match usize::from(header) {
            repeats @ ..128 => self.packed.resize(repeats + 3, self.stream.byte()?),
            literals => self.stream.append_to(&mut self.packed, 256 - literals)?,
        }
        let bytes = self.packed.iter().map(|&byte| i64::from(byte as i8));
        match self.encoding {
            Encoding::Bytes => self.run.extend(bytes),
            _ => self.run.extend(bytes.flat_map(|it| (0..8).rev().map(move |bit| it >> bit & 1))),
        }
        Ok(())
    }

    fn varint(&mut self) -> Result<i64> {
        let number = self.stream.varint()? as i64;
        Ok(if self.is_signed { zigzag(number) } else { number })
    }

    fn evenly_spaced(&mut self, first: i64, step: i64, count: usize) {
        self.run.extend((0..count as i64).map(|at| first.wrapping_add(at.wrapping_mul(step))));
    }

    fn first_version(&mut self, header: u8) -> Result<()> {
        if header < 128 {
            let (step, first) = (self.stream.byte()? as i8, self.varint()?);
            self.evenly_spaced(first, step.into(), usize::from(header) + 3);
            return Ok(());
        }
        (header..=255).try_for_each(|_| self.varint().map(|value| self.run.push(value)))
    }

    fn second_version(&mut self, header: u8) -> Result<()> {
        let (kind, code) = (header >> 6, header >> 1 & 31);
        if kind == 0 {
            self.unpack(1, 8 * ((header >> 3) + 1))?;
            self.run.resize(usize::from(header & 7) + 3, self.run[0]);
        } else {
            let count = (usize::from(header & 1) << 8 | usize::from(self.stream.byte()?)) + 1;
            match kind {
                1 => self.unpack(count, width(code))?,
                2 => return self.patched(count, width(code)),
                _ => return self.deltas(count, code),
            }
        }
        if self.is_signed {
            self.run.iter_mut().for_each(|value| *value = zigzag(*value));
        }
        Ok(())
    }

    /// Adds `count` values of `bits` bits to the run. The highest bit comes first.
    fn unpack(&mut self, count: usize, bits: u8) -> Result<()> {
        let bits = usize::from(bits);
        self.packed.clear();
        self.stream.append_to(&mut self.packed, (count * bits).div_ceil(8))?;
        // Every width over 32 is whole bytes, so eight bytes hold a value wherever it starts.
        self.packed.extend([0; 8]);
        self.run.extend((0..count).map(|at| {
            let word = self.packed[at * bits / 8..].first_chunk().expect("the bytes are padded");
            (u64::from_be_bytes(*word) << (at * bits % 8) >> (64 - bits)) as i64
        }));
        Ok(())
    }

    /// Offsets from a base, of which the few large ones have their high bits in a list of patches.
    fn patched(&mut self, count: usize, bits: u8) -> Result<()> {
        let misfit = || damaged("a run of numbers is malformed");
        let [third, fourth] = [self.stream.byte()?, self.stream.byte()?];
        let (base_bits, patch_bits) = (8 * ((third >> 5) + 1), width(third));
        let entry_bits = WIDTHS.into_iter().find(|&it| it > patch_bits + (fourth >> 5));
        self.unpack(1, base_bits)?;
        let (base, sign) = (self.run.remove(0), 1 << (base_bits - 1));
        let base = if base & sign == 0 { base } else { -(base & !sign) };
        self.unpack(count, bits)?;
        self.unpack(usize::from(fourth & 31), entry_bits.ok_or_else(misfit)?)?;
        let mut at = 0;
        for entry in self.run.split_off(count) {
            at += (entry as u64 >> patch_bits) as usize;
            let patch = (entry & ((1 << patch_bits) - 1)).checked_shl(bits.into());
            *self.run.get_mut(at).ok_or_else(misfit)? |= patch.ok_or_else(misfit)?;
        }
        self.run.iter_mut().for_each(|value| *value = value.wrapping_add(base));
        Ok(())
    }

    /// A first value and a first step, and then the sizes of the other steps, unless all are equal.
    fn deltas(&mut self, count: usize, code: u8) -> Result<()> {
        let (first, step) = (self.varint()?, zigzag(self.stream.varint()? as i64));
        let even = if code == 0 { count } else { count.min(2) };
        self.evenly_spaced(first, step, even);
        self.unpack(count - even, width(code))?;
        for at in even..count {
            let (last, size) = (self.run[at - 1], self.run[at]);
            self.run[at] = if step < 0 { last.wrapping_sub(size) } else { last.wrapping_add(size) };
        }
        Ok(())
    }
}
