//! The keys of all finished groups, in bounded memory.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::fs::FileExt;

const SLOT_BYTES: u64 = 16;

/// Digests of the first keys of a stream in memory, and of the others in temporary files.
pub struct PastKeys {
    first: HashSet<u128>,
    most_in_memory: usize,
    /// Each is four times as large as the one before, and only the last has room.
    tables: Vec<KeyFile>,
    hashers: [RandomState; 2],
}

/// A hash table in a sparse file, at most half full. A slot of zeros is free.
struct KeyFile {
    file: File,
    slots: u64,
    room: u64,
}

impl PastKeys {
    /// Starts with no key.
    pub fn new(most_in_memory: usize) -> Self {
        Self {
            first: HashSet::new(),
            most_in_memory,
            tables: Vec::new(),
            hashers: Default::default(),
        }
    }

    /// Adds a key, and says whether it is new.
    pub fn insert(&mut self, key: &str) -> io::Result<bool> {
        let [high, low] = self.hashers.each_ref().map(|it| u128::from(it.hash_one(key)));
        let digest = 1 << 127 | high << 64 | low;
        if self.first.len() < self.most_in_memory || self.first.contains(&digest) {
            return Ok(self.first.insert(digest));
        }
        if self.tables.last().is_none_or(|table| table.room == 0) {
            let slots = (4 * self.most_in_memory as u64) << (2 * self.tables.len());
            let file = tempfile::tempfile()?;
            file.set_len(slots * SLOT_BYTES)?;
            self.tables.push(KeyFile { file, slots, room: slots / 2 });
        }
        for table in &mut self.tables {
            let Some(place) = table.free_place(digest)? else { return Ok(false) };
            if table.room > 0 {
                table.file.write_all_at(&digest.to_le_bytes(), place)?;
                table.room -= 1;
            }
        }
        Ok(true)
    }
}

impl KeyFile {
    /// Where in the file a digest belongs, unless it is there.
    fn free_place(&self, digest: u128) -> io::Result<Option<u64>> {
        let (mut slot, mut bytes) = (digest as u64 % self.slots, [0; SLOT_BYTES as usize]);
        loop {
            self.file.read_exact_at(&mut bytes, slot * SLOT_BYTES)?;
            match u128::from_le_bytes(bytes) {
                0 => return Ok(Some(slot * SLOT_BYTES)),
                found if found == digest => return Ok(None),
                _ => slot = (slot + 1) % self.slots,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_forgotten() {
        let mut keys = PastKeys::new(10);
        assert!((0..1001).all(|key| keys.insert(&key.to_string()).unwrap()));
        assert!((0..1001).all(|key| !keys.insert(&key.to_string()).unwrap()));
        assert_eq!(keys.first.len(), 10);
    }
}
