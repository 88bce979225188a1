//! Copies and fills.

use crate::allocation::Span;
use crate::backend::{Direction, Handle};
use crate::usage::Access;
use crate::{Buffer, DeviceSlice, DeviceSliceMut, Element, Error, PinnedBuffer, Result, Stream};
use host::{Host, HostMut};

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
    fn len(&self) -> usize {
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
    /// From pinned memory the copy is only queued. From any other it is done when this returns.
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
                unsafe {
                    self.copy_now(
                        Direction::ToHost,
                        source.span,
                        Access::Read,
                        slice.as_mut_ptr() as u64,
                    )
                }
            }
            HostMut::Pinned(buffer) => {
                check_room(source.len(), buffer.len())?;
                self.queue_copy(Direction::ToHost, source.span, buffer.span())
            }
        }
    }

    /// A new buffer with the same elements.
    pub fn clone_dtod<T: Element>(&self, source: &impl DeviceSlice<T>) -> Result<Buffer<T>> {
        let source = source.as_view();
        self.alloc_with(source.len(), |buffer| self.memcpy_dtod(&source, buffer))
    }

    /// Queues a copy of `source` to the start of `destination`, which must be at least as long.
    pub fn memcpy_dtod<T: Element>(
        &self,
        source: &impl DeviceSlice<T>,
        destination: &mut impl DeviceSliceMut<T>,
    ) -> Result<()> {
        let (source, destination) = (source.as_view(), destination.as_view_mut());
        check_room(source.len(), destination.len())?;
        self.queue_copy(Direction::WithinDevice, source.span, destination.0.span)
    }

    /// Queues a fill with zero bytes.
    pub fn memset_zeros<T: Element>(&self, destination: &mut impl DeviceSliceMut<T>) -> Result<()> {
        let span = destination.as_view_mut().0.span;
        // SAFETY: the span is live memory of this device.
        self.queue(span.bytes, &[(span, Access::Write)], |stream| unsafe {
            span.context.backend.set_zero(stream, span.address, span.bytes)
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

    fn queue(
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
    fn queue_copy(&self, direction: Direction, from: Span, to: Span) -> Result<()> {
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
        unsafe {
            self.copy_now(
                Direction::ToDevice,
                to.part(0, size_of_val(values)),
                Access::Write,
                values.as_ptr() as u64,
            )
        }
    }

    pub(crate) fn read_span<T: Element>(
        &self,
        from: Span,
        access: Access,
        len: usize,
    ) -> Result<Vec<T>> {
        let mut values = Vec::<T>::new();
        values
            .try_reserve_exact(len)
            .map_err(|_| Error::OutOfMemory { len, element_size: size_of::<T>() })?;
        // SAFETY: the vector has room, the copy writes all of it, and `T` takes any bytes.
        unsafe {
            self.copy_now(
                Direction::ToHost,
                from.part(0, len * size_of::<T>()),
                access,
                values.as_mut_ptr() as u64,
            )?;
            values.set_len(len);
        }
        Ok(values)
    }

    /// Copies between the span and host memory, and is done with the latter when it returns.
    ///
    /// # Safety
    ///
    /// `host` must be valid for that access, with the span's size.
    unsafe fn copy_now(
        &self,
        direction: Direction,
        span: Span,
        access: Access,
        host: u64,
    ) -> Result<()> {
        let is_download = matches!(direction, Direction::ToHost);
        let (to, from) = if is_download { (host, span.address) } else { (span.address, host) };
        // SAFETY: the span is live memory of this device, and the wait below ends the use of `host`.
        let queued = self.queue(span.bytes, &[(span, access)], |stream| unsafe {
            span.context.backend.copy(stream, direction, to, from, span.bytes)
        });
        match queued {
            Ok(()) if is_download => self.synchronize(),
            _ => queued.and(self.timeline().settle()),
        }
    }
}
