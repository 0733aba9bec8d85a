//! Unpacks a compressed file, within one budget for all that a model's file holds.

use std::io::{self, Read};

use bzip2::read::MultiBzDecoder;
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use lzma_rust2::{LzmaReader, XzReader};
use ruzstd::decoding::StreamingDecoder;
use scoredata_model::error::{Error, Result, quote};
use scoredata_model::limits;

/// The memory that an LZMA stream may ask for. Its highest preset takes half of this.
const LZMA_KILOBYTES: u32 = 128 << 10;

/// What has been unpacked from one file so far.
#[derive(Debug)]
pub(super) struct Budget {
    /// The most bytes.
    most: usize,
    bytes: usize,
    files: usize,
}

impl Budget {
    /// The budget of a file of this size.
    pub fn of(size: usize) -> Self {
        let most = size
            .saturating_mul(limits::MOST_PACKING)
            .clamp(limits::PACKED_BYTES.most, limits::FILE_BYTES.most);
        Self { most, bytes: 0, files: 0 }
    }

    pub fn spend(&mut self, bytes: usize, files: usize) -> Result<()> {
        self.bytes = limits::FILE_BYTES.check(self.bytes.saturating_add(bytes))?;
        if self.bytes > self.most {
            limits::PACKED_BYTES.check(self.bytes)?;
        }
        self.files = limits::ARCHIVE_FILES.check(self.files + files)?;
        Ok(())
    }
}

/// The content of a compressed file, or `None` for any other. These are the kinds that joblib
/// and R write.
pub(super) fn unpack(file: &[u8], budget: &mut Budget) -> Result<Option<Vec<u8>>> {
    let unreadable = |cause: io::Error| {
        Error::malformed(format!("it cannot be unpacked ({})", quote(cause.to_string())))
    };
    let reader: Box<dyn Read> = match file {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
        [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => Box::new(ZlibDecoder::new(file)),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(MultiBzDecoder::new(file)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            Box::new(XzReader::new_mem_limit(file, true, LZMA_KILOBYTES))
        }
        [0x5d, 0, 0, ..] => {
            Box::new(LzmaReader::new_mem_limit(file, LZMA_KILOBYTES, None).map_err(unreadable)?)
        }
        [0x04, 0x22, 0x4d, 0x18, ..] => Box::new(lz4_flex::frame::FrameDecoder::new(file)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            Box::new(StreamingDecoder::new(file).map_err(|it| unreadable(io::Error::other(it)))?)
        }
        _ => return Ok(None),
    };
    let (mut content, left) = (Vec::new(), budget.most.saturating_sub(budget.bytes));
    reader.take(left as u64 + 1).read_to_end(&mut content).map_err(unreadable)?;
    budget.spend(content.len(), 1)?;
    content.shrink_to_fit();
    Ok(Some(content))
}
