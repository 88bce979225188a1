//! Copies and fills.

use crate::allocation::Span;
use crate::backend::{Direction, Handle};
use crate::scratch::Loan;
use crate::staging;
use crate::usage::Access;
use crate::{Buffer, DeviceSlice, DeviceSliceMut, Element, Error, PinnedBuffer, Result, Stream};
use host::{Host, HostMut};

/// A copy between two devices passes through this much host memory at a time.
const RELAY_BYTES: usize = 64 << 20;

mod host {
    use crate::PinnedBuffer;

    pub enum Host<'a, T> {
        Borrowed(&'a [T]),
        Pinned(&'a PinnedBuffer<T>),
    }

    pub enum HostMut<'a, T> {
        Borrowed(&'a mut [T]),
        Pinned(&'a mut PinnedBuffer<T>),
    }
}

/// Host memory that a copy can read: a slice, an array, a `Vec` or a [`PinnedBuffer`].
pub trait HostSlice<T> {
    #[doc(hidden)]
    fn host(&self) -> Host<'_, T>;
}

/// Host memory that a copy can write.
pub trait HostSliceMut<T> {
    #[doc(hidden)]
    fn host_mut(&mut self) -> HostMut<'_, T>;
}

macro_rules! host_slices {
    ($([$($generics:tt)*] $owner:ty => $variant:ident),*) => {$(
        impl<T, $($generics)*> HostSlice<T> for $owner {
            fn host(&self) -> Host<'_, T> {
                Host::$variant(self)
            }
        }

        impl<T, $($generics)*> HostSliceMut<T> for $owner {
            fn host_mut(&mut self) -> HostMut<'_, T> {
                HostMut::$variant(self)
            }
        }
    )*};
}
host_slices!(
    [] [T] => Borrowed,
    [const N: usize] [T; N] => Borrowed,
    [] Vec<T> => Borrowed,
    [] Box<[T]> => Borrowed,
    [] PinnedBuffer<T> => Pinned
);

impl<T, S: HostSlice<T> + ?Sized> HostSlice<T> for &S {
    fn host(&self) -> Host<'_, T> {
        S::host(self)
    }
}

impl<T: Element> Host<'_, T> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Borrowed(slice) => slice.len(),
            Self::Pinned(buffer) => buffer.len(),
        }
    }
}

pub(crate) fn check_room(needed: usize, available: usize) -> Result<()> {
    if needed <= available { Ok(()) } else { Err(Error::TooShort { needed, available }) }
}

impl Stream {
    /// A new buffer with the contents of host memory.
    pub fn clone_htod<T: Element>(
        &self,
        source: &(impl HostSlice<T> + ?Sized),
    ) -> Result<Buffer<T>> {
        let source = source.host();
        self.alloc_with(source.len(), |buffer| self.upload(source, buffer.as_view().span))
    }

    /// Copies host memory to the start of `destination`, which must be at least as long.
    ///
    /// From pinned memory the copy is only queued. Any other has been read when this returns.
    pub fn memcpy_htod<T: Element>(
        &self,
        source: &(impl HostSlice<T> + ?Sized),
        destination: &mut impl DeviceSliceMut<T>,
    ) -> Result<()> {
        let (source, destination) = (source.host(), destination.as_view_mut());
        check_room(source.len(), destination.len())?;
        self.upload(source, destination.0.span)
    }

    fn upload<T: Element>(&self, source: Host<T>, destination: Span) -> Result<()> {
        match source {
            Host::Borrowed(slice) => self.write_span(slice, destination),
            Host::Pinned(buffer) => {
                self.refuse_captured_host()?;
                self.queue_copy(Direction::ToDevice, buffer.span(), destination)
            }
        }
    }

    /// Waits for the stream, and returns the elements.
    pub fn clone_dtoh<T: Element>(&self, source: &impl DeviceSlice<T>) -> Result<Vec<T>> {
        let source = source.as_view();
        self.read_span(source.span, Access::Read, source.len())
    }

    /// Copies `source` to the start of host memory, which must be at least as long.
    ///
    /// Into pinned memory the copy is only queued. Into any other, this waits for the stream.
    pub fn memcpy_dtoh<T: Element>(
        &self,
        source: &impl DeviceSlice<T>,
        destination: &mut (impl HostSliceMut<T> + ?Sized),
    ) -> Result<()> {
        let source = source.as_view();
        match destination.host_mut() {
            HostMut::Borrowed(slice) => {
                check_room(source.len(), slice.len())?;
                // SAFETY: the slice has room, is borrowed for the whole call, and takes any bytes.
                unsafe { self.read_bytes(source.span, Access::Read, slice.as_mut_ptr().cast()) }
            }
            HostMut::Pinned(buffer) => {
                check_room(source.len(), buffer.len())?;
                self.refuse_captured_host()?;
                self.queue_copy(Direction::ToHost, source.span, buffer.span())
            }
        }
    }

    /// A new buffer with the same elements. The source may be on another device.
    pub fn clone_dtod<T: Element>(&self, source: &impl DeviceSlice<T>) -> Result<Buffer<T>> {
        let source = source.as_view();
        self.alloc_with(source.len(), |buffer| self.memcpy_dtod(&source, buffer))
    }

    /// Queues a copy of `source` to the start of `destination`, which must be at least as long.
    ///
    /// One of the two may be on another device. The call then waits for the source.
    pub fn memcpy_dtod<T: Element>(
        &self,
        source: &impl DeviceSlice<T>,
        destination: &mut impl DeviceSliceMut<T>,
    ) -> Result<()> {
        let (source, destination) = (source.as_view(), destination.as_view_mut());
        check_room(source.len(), destination.len())?;
        self.copy_span(source.span, destination.0.span)
    }

    /// `to` is at least as long as `from`, and apart from it.
    pub(crate) fn copy_span(&self, from: Span, to: Span) -> Result<()> {
        let is_here = |span: Span| std::ptr::eq(span.context, self.context());
        let (reader, writer) = match (is_here(from), is_here(to)) {
            (true, false) => (self.clone(), Self::new(to.context)?),
            (false, true) => (Self::new(from.context)?, self.clone()),
            _ => return self.queue_copy(Direction::WithinDevice, from, to),
        };
        let mut relay = Vec::<u8>::with_capacity(from.bytes.min(RELAY_BYTES));
        for offset in (0..from.bytes).step_by(RELAY_BYTES) {
            let bytes = RELAY_BYTES.min(from.bytes - offset);
            // SAFETY: the relay has room for these bytes.
            unsafe {
                reader.read_bytes(from.part(offset, bytes), Access::Read, relay.as_mut_ptr())?;
                writer.write_bytes(relay.as_ptr(), to.part(offset, bytes))?;
            }
        }
        Ok(())
    }

    /// Queues a fill with zero bytes.
    pub fn memset_zeros<T: Element>(&self, destination: &mut impl DeviceSliceMut<T>) -> Result<()> {
        self.zero_span(destination.as_view_mut().0.span)
    }

    pub(crate) fn zero_span(&self, span: Span) -> Result<()> {
        // SAFETY: the span is live memory of this device.
        self.queue(span.bytes, &[(span, Access::Write)], |stream| unsafe {
            span.context.backend.set_bytes(stream, span.address, 0, span.bytes)
        })
    }

    /// Queues a fill of every element with `value`.
    pub fn fill<T: Element>(
        &self,
        destination: &mut impl DeviceSliceMut<T>,
        value: T,
    ) -> Result<()> {
        let mut destination = destination.as_view_mut();
        let middle = destination.len().min(1);
        let (mut first, mut rest) = destination.split_at_mut(middle);
        self.put(&value, &mut first)?;
        self.ldg_strided_into(&first, 0, 0, &mut rest)
    }

    pub(crate) fn queue(
        &self,
        bytes: usize,
        spans: &[(Span, Access)],
        work: impl FnOnce(Handle) -> Result<()>,
    ) -> Result<()> {
        spans.iter().try_for_each(|(span, _)| self.context().check_owner(span.context))?;
        if bytes == 0 {
            Ok(())
        } else {
            self.timeline().submit(spans.iter().map(|(span, access)| (span.usage, *access)), work)
        }
    }

    /// `to` is at least as long as `from`, and apart from it.
    pub(crate) fn queue_copy(&self, direction: Direction, from: Span, to: Span) -> Result<()> {
        let to = to.part(0, from.bytes);
        self.queue(from.bytes, &[(from, Access::Read), (to, Access::Write)], |stream| {
            // SAFETY: both spans are live memory of this device, and stay so until the copy is done.
            unsafe {
                self.context().backend.copy(stream, direction, to.address, from.address, from.bytes)
            }
        })
    }

    pub(crate) fn write_span<T: Element>(&self, values: &[T], to: Span) -> Result<()> {
        // SAFETY: the slice has these bytes, and is borrowed for the whole call.
        unsafe { self.write_bytes(values.as_ptr().cast(), to.part(0, size_of_val(values))) }
    }

    pub(crate) fn read_span<T: Element>(
        &self,
        from: Span,
        access: Access,
        len: usize,
    ) -> Result<Vec<T>> {
        let mut values = staging::vector_with_room::<T>(len)?;
        // SAFETY: the vector has room, the copy writes all of it, and `T` takes any bytes.
        unsafe {
            self.read_bytes(
                from.part(0, len * size_of::<T>()),
                access,
                values.as_mut_ptr().cast(),
            )?;
            values.set_len(len);
        }
        Ok(values)
    }

    /// A graph could use host memory after its borrow has ended.
    pub(crate) fn refuse_captured_host(&self) -> Result<()> {
        self.timeline().refuse_if_capturing("copy to or from host memory")
    }

    /// Queues a copy of all of `device`, from or to a loan of its length.
    fn queue_staged(
        &self,
        direction: Direction,
        pinned: Span,
        device: Span,
        access: Access,
    ) -> Result<()> {
        let (to, from) = if matches!(direction, Direction::ToHost) {
            (pinned, device)
        } else {
            (device, pinned)
        };
        self.queue(device.bytes, &[(device, access)], |stream| {
            // SAFETY: both spans are live memory of this device, and stay so until the copy is done.
            let queued = unsafe {
                self.context().backend.copy(
                    stream,
                    direction,
                    to.address,
                    from.address,
                    device.bytes,
                )
            };
            // The pinned memory's earlier users have nothing to do with this work, nor have their failures.
            self.timeline().note_queued([(pinned.usage, Access::Write)]);
            queued
        })
    }

    /// Queues a copy into the span, and is done with `from` when it returns.
    ///
    /// # Safety
    ///
    /// `from` must have the span's bytes.
    pub(crate) unsafe fn write_bytes(&self, from: *const u8, to: Span) -> Result<()> {
        self.refuse_captured_host()?;
        if let Some(Loan(pinned)) = self.borrow_scratch(to.bytes).as_ref() {
            // SAFETY: nothing else uses the pinned bytes, and the caller vouches for the others.
            unsafe { (pinned.address as *mut u8).copy_from_nonoverlapping(from, to.bytes) };
            return self.queue_staged(Direction::ToDevice, *pinned, to, Access::Write);
        }
        // SAFETY: the span is live memory of this device, and the caller vouches for the rest.
        self.queue(to.bytes, &[(to, Access::Write)], |stream| unsafe {
            staging::upload(to.context, stream, to.address, from, to.bytes)
        })
    }

    /// Copies the span to the host, and waits for the stream.
    ///
    /// # Safety
    ///
    /// `to` must have room for the span's bytes.
    pub(crate) unsafe fn read_bytes(&self, from: Span, access: Access, to: *mut u8) -> Result<()> {
        self.refuse_captured_host()?;
        let timeline = self.timeline();
        if let Some(Loan(pinned)) = self.borrow_scratch(from.bytes).as_ref() {
            self.queue_staged(Direction::ToHost, *pinned, from, access)?;
            timeline.settle()?;
            // SAFETY: the copy into the pinned bytes is done, and the caller vouches for the others.
            unsafe { to.copy_from_nonoverlapping(pinned.address as _, from.bytes) };
            return timeline.conclude();
        }
        // SAFETY: the span is live memory of this device, and the caller vouches for the rest.
        self.queue(from.bytes, &[(from, access)], |stream| unsafe {
            staging::download(from.context, stream, to, from.address, from.bytes)
        })?;
        timeline.wait()
    }
}
