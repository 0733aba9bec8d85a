//! Numbers that stand for native objects in Java. A stale or forged one is an error, never a
//! pointer.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use crate::boundary::{Failure, Result};

const SLOTS: usize = 1 << 16;

/// A cache line of its own, so that threads that score do not slow each other.
#[repr(align(64))]
struct Slot<T>(Mutex<Option<Box<(i64, T)>>>);

/// The slots that are taken are those below `reached`, but for the `vacant` ones.
struct Ledger {
    reached: usize,
    vacant: Vec<usize>,
}

/// A table of objects. A handle is a slot's number under random bits, so that finding an object
/// takes no lock that other threads want. Slots that were never used take no memory.
pub struct Handles<T> {
    slots: [Slot<T>; SLOTS],
    ledger: Mutex<Ledger>,
}

/// Locks even after a panic: each use of what these locks guard starts afresh or is one step.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self {
            slots: [const { Slot(Mutex::new(None)) }; SLOTS],
            ledger: Mutex::new(Ledger { reached: 0, vacant: Vec::new() }),
        }
    }

    pub fn insert(&self, object: T) -> Result<i64> {
        let mut ledger = lock(&self.ledger);
        let index = ledger.vacant.pop().unwrap_or(ledger.reached);
        let slot = self.slots.get(index).ok_or(Failure::TooManyHandles(SLOTS))?;
        ledger.reached = ledger.reached.max(index + 1);
        let random = RandomState::new().hash_one(index) as i64 | i64::MIN;
        let handle = random & !(SLOTS as i64 - 1) | index as i64;
        *lock(&slot.0) = Some(Box::new((handle, object)));
        Ok(handle)
    }

    /// Lends the object to `action`, and to nobody else meanwhile.
    #[inline]
    pub fn with<R>(&self, handle: i64, action: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let mut slot = match self.slots[index_of(handle)].0.try_lock() {
            Ok(slot) => slot,
            Err(TryLockError::Poisoned(slot)) => slot.into_inner(),
            Err(TryLockError::WouldBlock) => return Err(Failure::BusyHandle),
        };
        match slot.as_deref_mut() {
            Some((issued, object)) if *issued == handle => action(object),
            _ => Err(Failure::StaleHandle),
        }
    }

    /// Takes the object out, once a thread that is using it is done.
    pub fn remove(&self, handle: i64) -> Result<T> {
        let index = index_of(handle);
        let entry = lock(&self.slots[index].0).take_if(|entry| entry.0 == handle);
        let (_, object) = *entry.ok_or(Failure::StaleHandle)?;
        lock(&self.ledger).vacant.push(index);
        Ok(object)
    }

    pub fn count(&self) -> usize {
        let ledger = lock(&self.ledger);
        ledger.reached - ledger.vacant.len()
    }
}

#[inline]
fn index_of(handle: i64) -> usize {
    handle as usize % SLOTS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_works_until_it_is_removed_even_if_its_slot_is_reused() {
        static TABLE: Handles<&str> = Handles::new();
        let first = TABLE.insert("first").unwrap();
        assert_eq!(TABLE.remove(first).unwrap(), "first");
        let second = TABLE.insert("second").unwrap();
        assert_eq!(index_of(first), index_of(second));
        assert!(matches!(TABLE.with(first, |_| Ok(())), Err(Failure::StaleHandle)));
        assert!(matches!(TABLE.remove(first), Err(Failure::StaleHandle)));
        let nested = TABLE.with(second, |_| TABLE.with(second, |_| Ok(())));
        assert!(matches!(nested, Err(Failure::BusyHandle)));
        assert_eq!(TABLE.with(second, |text| Ok(*text)).unwrap(), "second");
    }

    #[test]
    fn a_full_table_refuses_until_a_handle_is_removed() {
        static TABLE: Handles<()> = Handles::new();
        let first = TABLE.insert(()).unwrap();
        while TABLE.insert(()).is_ok() {}
        assert_eq!(TABLE.count(), SLOTS);
        TABLE.remove(first).unwrap();
        assert!(TABLE.insert(()).is_ok());
    }
}
