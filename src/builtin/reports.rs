//! Where a gather leaves word of a bad index.

use crate::backend::{Direction, Memory};
use crate::context::Context;
use crate::timeline::Timeline;
use crate::{Error, Result, Stream, lock};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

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

/// A record in device memory, made on first use, that only its own stream touches.
#[derive(Default)]
struct Slot(Option<u64>);

impl Slot {
    fn report(&mut self, timeline: &Timeline) -> Result<Report> {
        let address = match self.0 {
            Some(address) => address,
            None => {
                let (context, size) = (timeline.context, size_of::<Record>());
                let address = context
                    .backend
                    .allocate(Memory::Device, size)?
                    .ok_or(Error::OutOfMemory { len: 1, element_size: size })?;
                // SAFETY: the record is new, and has this size. If it cannot be cleared, nothing uses it.
                unsafe {
                    context
                        .backend
                        .set_zero(timeline.handle, address, size)
                        .inspect_err(|_| drop(context.backend.free(Memory::Device, address)))
                }?;
                *self.0.insert(address)
            }
        };
        Ok(Report(address))
    }

    /// Waits for the stream, and empties the record.
    fn take(&mut self, timeline: &Timeline) -> Result<Option<Error>> {
        let Some(address) = self.0 else { return Ok(None) };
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
            backend.set_zero(stream, address, size).and(backend.synchronize(stream))?;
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
    awaited: Mutex<Slot>,
    queued: Mutex<Slot>,
    is_unread: AtomicBool,
}

impl IndexReports {
    pub fn is_unread(&self) -> bool {
        self.is_unread.load(Ordering::Acquire)
    }

    /// Hands the error of any queued gather to the timeline.
    pub fn read_queued(&self, timeline: &Timeline) -> Result<()> {
        if self.is_unread() {
            let mut slot = lock(&self.queued);
            slot.take(timeline)?.into_iter().for_each(|error| timeline.defer(error));
            self.is_unread.store(false, Ordering::Release);
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The stream must be idle, and stay so.
    pub unsafe fn free(&self, context: &Context) {
        for address in
            [&self.awaited, &self.queued].into_iter().filter_map(|slot| lock(slot).0.take())
        {
            // SAFETY: by the caller's promise, nothing uses the record.
            unsafe { context.backend.free(Memory::Device, address) }.ok();
        }
    }
}

impl Stream {
    pub(crate) fn with_queued_report(
        &self,
        gather: impl FnOnce(Report) -> Result<()>,
    ) -> Result<()> {
        let reports = &self.timeline().index_reports;
        let mut slot = lock(&reports.queued);
        let report = slot.report(self.timeline())?;
        reports.is_unread.store(true, Ordering::Release);
        gather(report)
    }

    pub(crate) fn with_awaited_report(
        &self,
        gather: impl FnOnce(Report) -> Result<()>,
    ) -> Result<()> {
        let mut slot = lock(&self.timeline().index_reports.awaited);
        let queued = gather(slot.report(self.timeline())?);
        let own_error = slot.take(self.timeline());
        drop(slot);
        // An earlier failure comes first, since it may be why an index is bad.
        queued.and_then(|()| self.synchronize())?;
        own_error?.map_or(Ok(()), Err)
    }
}
