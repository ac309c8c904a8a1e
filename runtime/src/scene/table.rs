//! Generational storage for one kind of object, with a journal of what was edited.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

/// Returns a number that is unique in the process, and higher than every earlier one.
pub(crate) fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Names an object in a [`Scene`](super::Scene) and in its clones. Once the object is removed it never names another.
///
/// Handles are ordered by when their objects were added.
pub struct Handle<T> {
    serial: u64,
    slot: u32,
    kind: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    pub(crate) fn slot(self) -> u32 {
        self.slot
    }

    pub(crate) fn serial(self) -> u64 {
        self.serial
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.serial.cmp(&other.serial)
    }
}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({}v{})", self.slot, self.serial)
    }
}

/// A handle is serialized as its slot. If no object of its kind was ever removed, that is its index in order of adding.
impl<T> serde::Serialize for Handle<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(self.slot)
    }
}

#[derive(Debug, Clone)]
struct Entry<T> {
    handle: Handle<T>,
    value: T,
    /// The number of meshes that refer to this object.
    users: u32,
}

/// How far a reader has followed one table's journal.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Cursor {
    journal: u64,
    edits: usize,
}

/// The slots that were edited recently. Its length is bounded, and a reader that falls behind checks every slot
/// instead.
#[derive(Debug)]
struct Journal {
    identity: u64,
    /// The number of edits that have been dropped from the front of `slots`.
    dropped: usize,
    slots: Vec<u32>,
}

impl Default for Journal {
    fn default() -> Self {
        Self { identity: next_serial(), dropped: 0, slots: Vec::new() }
    }
}

/// A cloned scene is edited separately, so its journal gets a new identity that no existing cursor matches.
impl Clone for Journal {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Declared public only because the sealed [`Object`](super::Object) trait mentions it.
#[derive(Debug, Clone)]
pub struct Table<T> {
    entries: Vec<Option<Entry<T>>>,
    free: Vec<u32>,
    journal: Journal,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), free: Vec::new(), journal: Journal::default() }
    }
}

impl<T> Table<T> {
    pub(crate) fn len(&self) -> usize {
        self.entries.len() - self.free.len()
    }

    pub(crate) fn at(&self, slot: u32) -> Option<(Handle<T>, &T)> {
        self.entries.get(slot as usize)?.as_ref().map(|entry| (entry.handle, &entry.value))
    }

    pub(crate) fn get(&self, handle: Handle<T>) -> Option<&T> {
        self.at(handle.slot).and_then(|(found, value)| (found == handle).then_some(value))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        self.entries.iter().flatten().map(|entry| (entry.handle, &entry.value))
    }

    /// Returns the slots that may have changed since the cursor, in ascending order, and advances the cursor. `known`
    /// is the number of slots in the reader's own copy.
    pub(crate) fn edited_since(&self, cursor: &mut Cursor, known: usize) -> Vec<u32> {
        let Journal { identity, dropped, ref slots } = self.journal;
        let seen = std::mem::replace(cursor, Cursor { journal: identity, edits: dropped + slots.len() });
        if seen.journal != identity || seen.edits < dropped {
            return (0..known.max(self.entries.len()) as u32).collect();
        }
        let mut edited = slots[seen.edits - dropped..].to_vec();
        edited.sort_unstable();
        edited.dedup();
        edited
    }

    pub(super) fn insert(&mut self, value: T) -> Handle<T> {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.entries.len() as u32 - 1
        });
        let handle = Handle { serial: next_serial(), slot, kind: PhantomData };
        self.entries[slot as usize] = Some(Entry { handle, value, users: 0 });
        self.journal_edit(slot);
        handle
    }

    /// Records an edit in the journal, and returns the object to be edited.
    pub(super) fn touch(&mut self, handle: Handle<T>) -> Option<&mut T> {
        self.get(handle)?;
        self.journal_edit(handle.slot);
        self.entries[handle.slot as usize].as_mut().map(|entry| &mut entry.value)
    }

    pub(super) fn take(&mut self, handle: Handle<T>) -> Option<T> {
        self.touch(handle)?;
        self.free.push(handle.slot);
        self.entries[handle.slot as usize].take().map(|entry| entry.value)
    }

    pub(super) fn users(&self, handle: Handle<T>) -> u32 {
        let entry = self.entries.get(handle.slot as usize).and_then(Option::as_ref);
        entry.filter(|entry| entry.handle == handle).map_or(0, |entry| entry.users)
    }

    /// The handle must be live.
    pub(super) fn add_users(&mut self, handle: Handle<T>, users: i32) {
        if let Some(entry) = &mut self.entries[handle.slot as usize] {
            entry.users = entry.users.wrapping_add_signed(users);
        }
    }

    fn journal_edit(&mut self, slot: u32) {
        // The journal keeps at least as many edits as there are slots, so a full scan never costs more than the edits
        // did.
        let kept = self.entries.len() + 64;
        let journal = &mut self.journal;
        if journal.slots.len() >= 2 * kept {
            journal.slots.drain(..kept);
            journal.dropped += kept;
        }
        journal.slots.push(slot);
    }
}
