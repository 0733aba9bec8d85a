//! ORC's strings and binaries, stored one by one or as positions in a dictionary.

use std::io::{Error, Result};

use arrow_array::BinaryArray;
use arrow_buffer::{NullBuffer, OffsetBuffer};

use super::damaged;
use super::footer::{Kind, Node};
use super::runs::{Runs, spread};
use super::stream::Stream;
use super::stripe::{Role, Stripe};

/// The most bytes of one column in a batch, or in a dictionary.
const MOST_BYTES: usize = 1 << 30;
const MOST_ENTRIES: u64 = 1 << 25;

pub struct Strings {
    /// Each string's length, or its position in the dictionary.
    numbers: Runs,
    source: Source,
    is_padded: bool,
}

enum Source {
    Stream(Stream),
    Dictionary(BinaryArray),
}

/// The offsets of values of these lengths, which must stay within `most` together.
pub fn offsets(lengths: &[i64], most: usize, unit: &str) -> Result<OffsetBuffer<i32>> {
    let lengths = lengths.iter().map(|&length| length as usize);
    if lengths.clone().fold(0, usize::saturating_add) > most {
        let fault = format!("a batch of one column has more than {most} {unit}");
        return Err(Error::other(format!("the ORC file is damaged, or too large: {fault}")));
    }
    Ok(OffsetBuffer::from_lengths(lengths))
}

fn stored(lengths: &[i64], stream: &mut Stream) -> Result<BinaryArray> {
    let (offsets, mut bytes) = (offsets(lengths, MOST_BYTES, "bytes")?, Vec::new());
    stream.append_to(&mut bytes, offsets[lengths.len()] as usize)?;
    Ok(BinaryArray::new(offsets, bytes.into(), None))
}

impl Strings {
    pub fn new(node: &Node, stripe: &Stripe<'_>) -> Result<Self> {
        let mut lengths = stripe.integers(node.id, Role::Lengths)?;
        let (numbers, source) = match stripe.dictionary_size(node.id)? {
            None => (lengths, Source::Stream(stripe.stream(node.id, Role::Data))),
            Some(size) if size > MOST_ENTRIES => return Err(damaged("a dictionary is too large")),
            Some(size) => {
                let bytes = &mut stripe.stream(node.id, Role::Dictionary);
                let entries = stored(&lengths.take(size as usize)?, bytes)?;
                (stripe.integers(node.id, Role::Data)?, Source::Dictionary(entries))
            }
        };
        Ok(Self { numbers, source, is_padded: node.kind == Kind::Char })
    }

    /// The next `count` strings, set among the `nulls`. A CHAR loses its padding.
    pub fn take(&mut self, count: usize, nulls: Option<NullBuffer>) -> Result<BinaryArray> {
        let (numbers, own) = (self.numbers.take(count)?, &mut None);
        let mut texts: Vec<&[u8]> = match &mut self.source {
            Source::Stream(stream) => {
                own.insert(stored(&numbers, stream)?).iter().flatten().collect()
            }
            Source::Dictionary(entries) => {
                let size = entries.offsets().len() - 1;
                if numbers.iter().any(|&position| position as usize >= size) {
                    return Err(damaged("a string is not in its dictionary"));
                }
                numbers.iter().map(|&position| entries.value(position as usize)).collect()
            }
        };
        if self.is_padded {
            for text in &mut texts {
                *text = &text[..text.iter().rposition(|&it| it != b' ').map_or(0, |it| it + 1)];
            }
        }
        let lengths = texts.iter().map(|text| text.len() as i64).collect();
        let offsets = offsets(&spread(lengths, &nulls), MOST_BYTES, "bytes")?;
        Ok(BinaryArray::new(offsets, texts.concat().into(), nulls))
    }
}
