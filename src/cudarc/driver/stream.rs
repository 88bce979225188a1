//! A stream, with its allocations, copies and graphs.

use super::{
    CudaContext, CudaEvent, CudaSlice, DevicePtr, DevicePtrMut, DeviceRepr, DriverError, HostSlice,
    Result, ValidAsZeroBits, sys,
};
use crate::allocation::Allocation;
use crate::backend::{Direction, Memory};
use crate::copy::check_room;
use crate::usage::Access;
use crate::{Graph, Stream, runtime, staging};
use std::sync::Arc;

/// A queue of work that runs in order.
#[derive(Debug)]
pub struct CudaStream {
    pub(super) stream: Stream,
    pub(super) ctx: Arc<CudaContext>,
}

impl PartialEq for CudaStream {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.stream.timeline(), other.stream.timeline())
    }
}

impl Eq for CudaStream {}

impl CudaStream {
    /// The same stream in hipshim's own API.
    pub fn as_stream(&self) -> &Stream {
        &self.stream
    }

    /// The driver's handle, as [`Stream::raw`] gives it.
    pub fn cu_stream(&self) -> sys::CUstream {
        self.stream.raw().cast()
    }

    /// Its device.
    pub fn context(&self) -> &Arc<CudaContext> {
        &self.ctx
    }

    /// A new stream that starts after the work queued here so far.
    pub fn fork(&self) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            stream: self.stream.fork().map_err(DriverError::of)?,
            ctx: self.ctx.clone(),
        }))
    }

    /// Waits for all queued work, and returns its first error.
    pub fn synchronize(&self) -> Result<()> {
        self.stream.synchronize().map_err(DriverError::of)
    }

    /// Marks the end of the work queued so far.
    pub fn record_event(&self, flags: Option<sys::CUevent_flags>) -> Result<CudaEvent> {
        let event = self.ctx.new_event(flags)?;
        event.record(self).map(|()| event)
    }

    /// Makes later work here wait for the event.
    pub fn wait(&self, event: &CudaEvent) -> Result<()> {
        event.last().map_or(Ok(()), |event| self.stream.wait(&event)).map_err(DriverError::of)
    }

    /// Makes later work here wait for the work queued on `other` so far.
    pub fn join(&self, other: &Self) -> Result<()> {
        self.stream.join(&other.stream).map_err(DriverError::of)
    }

    /// A slice without elements, whose address is null.
    pub fn null<T>(self: &Arc<Self>) -> Result<CudaSlice<T>> {
        Ok(CudaSlice::new(Allocation::borrowed(self.ctx.context, 0, 0), 0, self))
    }

    /// A slice whose contents are whatever the memory held.
    ///
    /// # Safety
    ///
    /// Each element must be written before it is read.
    pub unsafe fn alloc<T: DeviceRepr>(self: &Arc<Self>, len: usize) -> Result<CudaSlice<T>> {
        Ok(CudaSlice::new(
            Allocation::on_stream::<T>(&self.stream, len).map_err(DriverError::of)?,
            len,
            self,
        ))
    }

    /// The slice frees what came from `leak` or from hipshim's `cudaMalloc`, and only borrows other memory.
    ///
    /// # Safety
    ///
    /// The address must have `len` elements on this device, for as long as the slice is used.
    pub unsafe fn upgrade_device_ptr<T>(
        self: &Arc<Self>,
        cu_device_ptr: sys::CUdeviceptr,
        len: usize,
    ) -> CudaSlice<T> {
        let own = runtime::memory::reclaim(cu_device_ptr, |memory| memory == Memory::Device);
        let borrowed =
            || Allocation::borrowed(self.ctx.context, cu_device_ptr, len * size_of::<T>());
        CudaSlice::new(own.unwrap_or_else(borrowed), len, self)
    }

    fn alloc_with<T: DeviceRepr>(
        self: &Arc<Self>,
        len: usize,
        fill: impl FnOnce(&mut CudaSlice<T>) -> Result<()>,
    ) -> Result<CudaSlice<T>> {
        // SAFETY: the slice is handed out only if `fill` succeeds.
        let mut slice = unsafe { self.alloc(len) }?;
        fill(&mut slice).map(|()| slice)
    }

    /// A slice of zeros.
    pub fn alloc_zeros<T: DeviceRepr + ValidAsZeroBits>(
        self: &Arc<Self>,
        len: usize,
    ) -> Result<CudaSlice<T>> {
        self.alloc_with(len, |slice| self.memset_zeros(slice))
    }

    /// Queues a fill with zero bytes.
    pub fn memset_zeros<T: DeviceRepr + ValidAsZeroBits, Dst: DevicePtrMut<T>>(
        self: &Arc<Self>,
        dst: &mut Dst,
    ) -> Result<()> {
        self.stream.zero_span(dst.span()).map_err(DriverError::of)
    }

    /// A new slice with the contents of host memory.
    pub fn clone_htod<T: DeviceRepr, Src: HostSlice<T> + ?Sized>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<CudaSlice<T>> {
        self.alloc_with(src.len(), |slice| self.memcpy_htod(src, slice))
    }

    /// An older name of [`clone_htod`](Self::clone_htod).
    pub fn memcpy_stod<T: DeviceRepr, Src: HostSlice<T> + ?Sized>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<CudaSlice<T>> {
        self.clone_htod(src)
    }

    /// Copies host memory to the start of `dst`, which must be at least as long.
    pub fn memcpy_htod<T: DeviceRepr, Src: HostSlice<T> + ?Sized, Dst: DevicePtrMut<T>>(
        self: &Arc<Self>,
        src: &Src,
        dst: &mut Dst,
    ) -> Result<()> {
        check_room(src.len(), dst.len()).map_err(DriverError::of)?;
        if let Some(pinned) = src.pinned() {
            self.stream.refuse_captured_host().map_err(DriverError::of)?;
            return self
                .stream
                .queue_copy(Direction::ToDevice, pinned, dst.span())
                .map_err(DriverError::of);
        }
        // SAFETY: the slice is borrowed for the whole call, which is done with it when it returns.
        unsafe {
            let (values, _guard) = src.stream_synced_slice(self);
            self.stream
                .write_bytes(values.as_ptr().cast(), dst.span().part(0, size_of_val(values)))
                .map_err(DriverError::of)
        }
    }

    /// Waits for the stream, and returns the elements.
    pub fn clone_dtoh<T: DeviceRepr, Src: DevicePtr<T>>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<Vec<T>> {
        let mut values = staging::vector_with_room::<T>(src.len()).map_err(DriverError::of)?;
        // SAFETY: the vector has room, and the copy writes all of it with values of `T`.
        unsafe {
            self.stream
                .read_bytes(src.span(), Access::Read, values.as_mut_ptr().cast())
                .map_err(DriverError::of)?;
            values.set_len(src.len());
        }
        Ok(values)
    }

    /// An older name of [`clone_dtoh`](Self::clone_dtoh).
    pub fn memcpy_dtov<T: DeviceRepr, Src: DevicePtr<T>>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<Vec<T>> {
        self.clone_dtoh(src)
    }

    /// Copies `src` to the start of host memory. Unless that is pinned, it waits for the stream.
    pub fn memcpy_dtoh<T: DeviceRepr, Src: DevicePtr<T>, Dst: HostSlice<T> + ?Sized>(
        self: &Arc<Self>,
        src: &Src,
        dst: &mut Dst,
    ) -> Result<()> {
        check_room(src.len(), dst.len()).map_err(DriverError::of)?;
        if let Some(pinned) = dst.pinned() {
            self.stream.refuse_captured_host().map_err(DriverError::of)?;
            return self
                .stream
                .queue_copy(Direction::ToHost, src.span(), pinned)
                .map_err(DriverError::of);
        }
        // SAFETY: the slice has room, and is borrowed for the whole call.
        unsafe {
            let (values, _guard) = dst.stream_synced_mut_slice(self);
            self.stream
                .read_bytes(src.span(), Access::Read, values[..src.len()].as_mut_ptr().cast())
                .map_err(DriverError::of)
        }
    }

    /// Queues a copy of `src` to the start of `dst`, which must be at least as long.
    pub fn memcpy_dtod<T, Src: DevicePtr<T>, Dst: DevicePtrMut<T>>(
        self: &Arc<Self>,
        src: &Src,
        dst: &mut Dst,
    ) -> Result<()> {
        check_room(src.len(), dst.len()).map_err(DriverError::of)?;
        self.stream.copy_span(src.span(), dst.span()).map_err(DriverError::of)
    }

    /// A new slice with the same elements.
    pub fn clone_dtod<T: DeviceRepr, Src: DevicePtr<T>>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<CudaSlice<T>> {
        self.alloc_with(src.len(), |slice| self.memcpy_dtod(src, slice))
    }

    /// Records the stream's work from now on, instead of running it.
    pub fn begin_capture(&self, _mode: sys::CUstreamCaptureMode) -> Result<()> {
        self.stream.timeline().begin_capture().map_err(DriverError::of)
    }

    /// The recorded work, or `None` if the stream was not being captured.
    pub fn end_capture(
        self: &Arc<Self>,
        _flags: sys::CUgraphInstantiate_flags,
    ) -> Result<Option<CudaGraph>> {
        let timeline = self.stream.timeline();
        let graph = timeline
            .is_capturing()
            .then(|| Graph::finish(timeline))
            .transpose()
            .map_err(DriverError::of)?;
        Ok(graph.map(|graph| CudaGraph { graph, stream: self.clone() }))
    }

    /// Whether the stream is being captured.
    pub fn capture_status(&self) -> Result<sys::CUstreamCaptureStatus> {
        use sys::CUstreamCaptureStatus_enum::*;
        Ok(if self.stream.timeline().is_capturing() {
            CU_STREAM_CAPTURE_STATUS_ACTIVE
        } else {
            CU_STREAM_CAPTURE_STATUS_NONE
        })
    }
}

/// Recorded work. It keeps alive all that it uses.
#[derive(Debug)]
pub struct CudaGraph {
    graph: Graph,
    stream: Arc<CudaStream>,
}

impl CudaGraph {
    /// Queues it on the stream that recorded it.
    pub fn launch(&self) -> Result<()> {
        self.graph.launch(&self.stream.stream).map_err(DriverError::of)
    }
}
