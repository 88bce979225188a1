//! Where a gather leaves word of a bad index.

use crate::backend::{Direction, Memory};
use crate::context::Context;
use crate::timeline::Timeline;
use crate::{Error, Result, Stream, lock};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

/// `Report` in `device/kernels/gather.cu`. All zero while no index has been bad.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Record {
    ticket: u64,
    first_position: u64,
    len: u64,
    /// Each has the inverted position in the launch above a half of the index, the low one first.
    halves: [u64; 2],
}

/// The address of a record. The first launch that fails keeps it, under its ticket.
#[derive(Clone, Copy)]
pub struct Report(pub u64);

impl Report {
    pub fn new_ticket() -> u64 {
        static TICKETS: AtomicU64 = AtomicU64::new(1);
        TICKETS.fetch_add(1, Ordering::Relaxed)
    }
}

/// A record in device memory. It is dropped only after a wait for the work that was given it.
pub struct Slot {
    context: &'static Context,
    address: u64,
}

impl Drop for Slot {
    fn drop(&mut self) {
        // SAFETY: as said above, nothing uses the record.
        unsafe { self.context.backend.free(Memory::Device, self.address) }.ok();
    }
}

impl Slot {
    /// The slot in `place`, which is made on first use.
    fn within(place: &mut Option<Arc<Self>>, timeline: &Timeline) -> Result<Arc<Self>> {
        if let Some(slot) = place {
            return Ok(slot.clone());
        }
        let (context, size) = (timeline.context, size_of::<Record>());
        let address = context.retrying(|| context.backend.allocate(Memory::Device, size))?;
        let slot = Self {
            context,
            address: address.ok_or(Error::OutOfMemory { len: 1, element_size: size })?,
        };
        // SAFETY: the record is new, and has this size. A graph may take it to any stream.
        unsafe {
            let cleared = context.backend.set_bytes(timeline.handle, slot.address, 0, size);
            cleared.and(context.backend.synchronize(timeline.handle))?;
        }
        Ok(place.insert(Arc::new(slot)).clone())
    }

    /// Waits for the stream, and empties the record.
    fn take(&self, timeline: &Timeline) -> Result<Option<Error>> {
        let address = self.address;
        let (backend, stream, size) =
            (&timeline.context.backend, timeline.handle, size_of::<Record>());
        let mut record = Record::default();
        // SAFETY: both records have this size, and the wait ends the copy before the local is used.
        unsafe {
            backend
                .copy(stream, Direction::ToHost, &raw mut record as u64, address, size)
                .and(backend.synchronize(stream))?;
            if record.ticket == 0 {
                return Ok(None);
            }
            backend.set_bytes(stream, address, 0, size).and(backend.synchronize(stream))?;
        }
        let [low, high] = record.halves;
        let (position, index) =
            (record.first_position + (!low >> 32), high << 32 | low & u64::from(u32::MAX));
        Ok(Some(Error::IndexOutOfRange {
            position: position as usize,
            index,
            len: record.len as usize,
        }))
    }
}

/// A gather that waits has a record apart, so that no other thread's wait takes its error.
#[derive(Default)]
pub struct IndexReports {
    awaited: Mutex<Option<Arc<Slot>>>,
    own: Mutex<Option<Arc<Slot>>>,
    /// The records of queued gathers: the stream's own, and those of graphs.
    unread: Mutex<Vec<Arc<Slot>>>,
    is_unread: AtomicBool,
}

impl IndexReports {
    pub fn is_unread(&self) -> bool {
        self.is_unread.load(Ordering::Acquire)
    }

    pub fn own_slot(&self, timeline: &Timeline) -> Result<Arc<Slot>> {
        Slot::within(&mut lock(&self.own), timeline)
    }

    /// Queues work that may write to `slot`, which the next wait then reads.
    pub fn expect(&self, slot: &Arc<Slot>, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut unread = lock(&self.unread);
        if !unread.iter().any(|known| Arc::ptr_eq(known, slot)) {
            unread.push(slot.clone());
        }
        self.is_unread.store(true, Ordering::Release);
        work()
    }

    /// Hands the error of any queued gather to the timeline.
    pub fn read_queued(&self, timeline: &Timeline) -> Result<()> {
        if self.is_unread() {
            let mut unread = lock(&self.unread);
            for slot in unread.iter() {
                slot.take(timeline)?.into_iter().for_each(|error| timeline.defer(error));
            }
            unread.clear();
            self.is_unread.store(false, Ordering::Release);
        }
        Ok(())
    }

    /// Gives up the record that captured gathers write to, if there were any.
    pub fn take_captured(&self) -> Option<Arc<Slot>> {
        let slot = lock(&self.unread).pop()?;
        self.is_unread.store(false, Ordering::Release);
        *lock(&self.own) = None;
        Some(slot)
    }
}

impl Stream {
    pub(crate) fn with_queued_report(
        &self,
        gather: impl FnOnce(Report) -> Result<()>,
    ) -> Result<()> {
        let reports = &self.timeline().index_reports;
        let slot = reports.own_slot(self.timeline())?;
        reports.expect(&slot, || gather(Report(slot.address)))
    }

    pub(crate) fn with_awaited_report(
        &self,
        gather: impl FnOnce(Report) -> Result<()>,
    ) -> Result<()> {
        let mut place = lock(&self.timeline().index_reports.awaited);
        let slot = Slot::within(&mut place, self.timeline())?;
        let queued = gather(Report(slot.address));
        let own_error = slot.take(self.timeline());
        drop(place);
        // An earlier failure comes first, since it may be why an index is bad.
        queued.and_then(|()| self.synchronize())?;
        own_error?.map_or(Ok(()), Err)
    }
}
