//! A range of an ORC file, read and unpacked a block at a time.

use std::io::{Error, Read, Result};
use std::ops::Range;

use flate2::bufread::DeflateDecoder;

use super::damaged;
use crate::SharedFile;

/// So much is read at a time from a file without compression.
const PLAIN_BLOCK_BYTES: u64 = 64 << 10;
/// Writers keep their blocks under 8 MB.
const MOST_BLOCK_BYTES: usize = 32 << 20;
const MOST_FOOTER_BYTES: usize = 128 << 20;

#[derive(Clone, Copy)]
pub enum Codec {
    Zlib,
    Snappy,
    Lzo,
    /// With the size of an unpacked block, which a block does not tell.
    Lz4(usize),
    Zstd,
}

impl Codec {
    pub fn new(kind: u64, block_bytes: Option<u64>) -> Result<Option<Self>> {
        let block_bytes = block_bytes.unwrap_or(256 << 10).min(MOST_BLOCK_BYTES as u64) as usize;
        Ok(Some(match kind {
            0 => return Ok(None),
            1 => Self::Zlib,
            2 => Self::Snappy,
            3 => Self::Lzo,
            4 => Self::Lz4(block_bytes),
            5 => Self::Zstd,
            _ => {
                let codecs = "zlib, Snappy, LZO, LZ4 or zstd";
                return Err(Error::other(format!("the ORC file's compression is not {codecs}")));
            }
        }))
    }

    fn unpack(self, packed: &[u8]) -> Option<Vec<u8>> {
        fn drain(decoder: impl Read) -> Option<Vec<u8>> {
            let mut block = Vec::new();
            decoder.take(MOST_BLOCK_BYTES as u64 + 1).read_to_end(&mut block).ok().map(|_| block)
        }
        let mut block = match self {
            Self::Zlib => drain(DeflateDecoder::new(packed))?,
            Self::Zstd => drain(zstd::Decoder::with_buffer(packed).ok()?)?,
            Self::Snappy if snap::raw::decompress_len(packed).ok()? > MOST_BLOCK_BYTES => {
                return None;
            }
            Self::Snappy => snap::raw::Decoder::new().decompress_vec(packed).ok()?,
            Self::Lzo => lzokay_native::decompress_all(packed, None).ok()?,
            Self::Lz4(size) => lz4_flex::block::decompress(packed, size).ok()?,
        };
        // Each of a wide file's streams holds a block.
        block.shrink_to_fit();
        (block.len() <= MOST_BLOCK_BYTES).then_some(block)
    }
}

pub struct Stream {
    file: SharedFile,
    /// What has not been read from the file yet.
    rest: Range<u64>,
    codec: Option<Codec>,
    block: Vec<u8>,
    used: usize,
}

impl Stream {
    pub fn new(file: &SharedFile, range: Range<u64>, codec: Option<Codec>) -> Self {
        Self { file: file.clone(), rest: range, codec, block: Vec::new(), used: 0 }
    }

    fn stored(&mut self, length: u64) -> Result<Vec<u8>> {
        if length > self.rest.end - self.rest.start {
            return Err(damaged("a block is longer than its stream"));
        }
        self.rest.start += length;
        self.file.range(self.rest.start - length, length as usize)
    }

    fn next_block(&mut self) -> Result<Vec<u8>> {
        let Some(codec) = self.codec else {
            return self.stored(PLAIN_BLOCK_BYTES.min(self.rest.end - self.rest.start));
        };
        let header = self.stored(3)?.iter().rev().fold(0, |it, &byte| it << 8 | u64::from(byte));
        let (block, is_plain) = (self.stored(header >> 1)?, header & 1 == 1);
        if is_plain {
            return Ok(block);
        }
        codec.unpack(&block).ok_or_else(|| damaged("a block cannot be unpacked"))
    }

    /// Whether any bytes are left. If so, the block holds some of them.
    #[inline]
    pub fn has_more(&mut self) -> Result<bool> {
        while self.used == self.block.len() && !self.rest.is_empty() {
            (self.block, self.used) = (self.next_block()?, 0);
        }
        Ok(self.used < self.block.len())
    }

    /// At least one byte, and at most `most`.
    #[inline]
    fn some(&mut self, most: usize) -> Result<&[u8]> {
        if !self.has_more()? {
            return Err(damaged("a column ends before its last row"));
        }
        let start = self.used;
        self.used += most.min(self.block.len() - start);
        Ok(&self.block[start..self.used])
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        self.some(1).map(|bytes| bytes[0])
    }

    /// Appends the next `count` bytes.
    pub fn append_to(&mut self, bytes: &mut Vec<u8>, mut count: usize) -> Result<()> {
        while count > 0 {
            let more = self.some(count)?;
            bytes.extend_from_slice(more);
            count -= more.len();
        }
        Ok(())
    }

    /// A number of seven bits to a byte, the lowest first.
    #[inline]
    pub fn varint(&mut self) -> Result<u128> {
        let mut number = 0;
        for shift in (0..u128::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= u128::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                return Ok(number);
            }
        }
        Err(damaged("a number does not end"))
    }

    /// All bytes of a footer.
    pub fn whole(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while self.has_more()? {
            bytes.extend_from_slice(self.some(usize::MAX)?);
            if bytes.len() > MOST_FOOTER_BYTES {
                let most = MOST_FOOTER_BYTES >> 20;
                return Err(Error::other(format!("an ORC footer is larger than {most} MB")));
            }
        }
        Ok(bytes)
    }
}
