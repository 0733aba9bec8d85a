//! Compiled models by content, since hosts initialize a function many times for one query.
//!
//! A model stays while a call uses it. Of the others the most recently used stay, within a budget.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::Result;
use crate::options::CompileOptions;
use crate::predictor::Predictor;

const MOST_IDLE_MODELS: usize = 32;
/// The last idle model stays whatever its size: planning lets go of it between its steps.
const MOST_IDLE_BYTES: usize = 128 << 20;

/// What identifies a compiled model: the SHA-256 of each of its files, and its options.
pub(super) type Key = (Vec<String>, CompileOptions);

struct Entry {
    key: Key,
    /// Locked while the model loads, so that threads that want it wait, and others do not.
    loaded: Mutex<Option<Loaded>>,
}

pub(super) struct Loaded {
    pub predictor: Arc<Predictor>,
    /// Stands for the size of the parsed trees.
    pub file_bytes: usize,
}

/// Compiled models, which any number of threads can share.
#[derive(Default)]
pub struct Cache {
    /// The most recently used first.
    entries: Mutex<Vec<Arc<Entry>>>,
    loads: AtomicUsize,
}

/// Locks even after a panic: each use of what these locks guard is one step.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cache {
    /// An empty cache.
    pub const fn new() -> Self {
        Self { entries: Mutex::new(Vec::new()), loads: AtomicUsize::new(0) }
    }

    pub(super) fn get(
        &self,
        key: Key,
        load: impl FnOnce() -> Result<Loaded>,
    ) -> Result<Arc<Predictor>> {
        let entry = self.touch(key);
        let mut loaded = lock(&entry.loaded);
        if let Some(loaded) = &*loaded {
            return Ok(loaded.predictor.clone());
        }
        self.loads.fetch_add(1, Ordering::Relaxed);
        Ok(loaded.insert(load()?).predictor.clone())
    }

    /// Finds or makes an entry, and moves it to the front.
    fn touch(&self, key: Key) -> Arc<Entry> {
        self.trim();
        let mut entries = lock(&self.entries);
        let entry = match entries.iter().position(|entry| entry.key == key) {
            Some(position) => entries.remove(position),
            None => Arc::new(Entry { key, loaded: Mutex::new(None) }),
        };
        entries.insert(0, entry.clone());
        entry
    }

    /// Drops the entries that failed to load, and the idle models that are past the budget.
    pub fn trim(&self) {
        let (mut models, mut bytes) = (0, 0);
        lock(&self.entries).retain_mut(|entry| {
            let Some(unshared) = Arc::get_mut(entry) else { return true };
            match &*lock(&unshared.loaded) {
                None => false,
                Some(loaded) if Arc::strong_count(&loaded.predictor) > 1 => true,
                Some(loaded) => {
                    // The tables for explanations come after loading, so they are counted anew.
                    models += 1;
                    bytes += loaded.file_bytes + loaded.predictor.table_bytes();
                    models == 1 || (models <= MOST_IDLE_MODELS && bytes <= MOST_IDLE_BYTES)
                }
            }
        });
    }

    /// The number of models that it holds.
    pub fn models(&self) -> usize {
        lock(&self.entries).len()
    }

    /// The number of times that it had to load one.
    pub fn loads(&self) -> usize {
        self.loads.load(Ordering::Relaxed)
    }
}
