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

    pub fn cu_stream(&self) -> sys::CUstream {
        self.stream.raw().cast()
    }

    pub fn context(&self) -> &Arc<CudaContext> {
        &self.ctx
    }

    pub fn fork(&self) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            stream: self.stream.fork().map_err(DriverError::of)?,
            ctx: self.ctx.clone(),
        }))
    }

    pub fn synchronize(&self) -> Result<()> {
        self.stream.synchronize().map_err(DriverError::of)
    }

    pub fn record_event(&self, flags: Option<sys::CUevent_flags>) -> Result<CudaEvent> {
        let event = self.ctx.new_event(flags)?;
        event.record(self).map(|()| event)
    }

    pub fn wait(&self, event: &CudaEvent) -> Result<()> {
        event.last().map_or(Ok(()), |event| self.stream.wait(&event)).map_err(DriverError::of)
    }

    pub fn join(&self, other: &Self) -> Result<()> {
        self.stream.join(&other.stream).map_err(DriverError::of)
    }

    pub fn null<T>(self: &Arc<Self>) -> Result<CudaSlice<T>> {
        Ok(CudaSlice::new(Allocation::borrowed(self.ctx.context, 0, 0), 0, self))
    }

    pub unsafe fn alloc<T: DeviceRepr>(self: &Arc<Self>, len: usize) -> Result<CudaSlice<T>> {
        Ok(CudaSlice::new(
            Allocation::on_stream::<T>(&self.stream, len).map_err(DriverError::of)?,
            len,
            self,
        ))
    }

    /// The slice frees what came from `leak` or from hipshim's `cudaMalloc`, and only borrows other memory.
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

    pub fn alloc_zeros<T: DeviceRepr + ValidAsZeroBits>(
        self: &Arc<Self>,
        len: usize,
    ) -> Result<CudaSlice<T>> {
        self.alloc_with(len, |slice| self.memset_zeros(slice))
    }

    pub fn memset_zeros<T: DeviceRepr + ValidAsZeroBits, Dst: DevicePtrMut<T>>(
        self: &Arc<Self>,
        dst: &mut Dst,
    ) -> Result<()> {
        self.stream.zero_span(dst.span()).map_err(DriverError::of)
    }

    pub fn clone_htod<T: DeviceRepr, Src: HostSlice<T> + ?Sized>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<CudaSlice<T>> {
        self.alloc_with(src.len(), |slice| self.memcpy_htod(src, slice))
    }

    pub fn memcpy_stod<T: DeviceRepr, Src: HostSlice<T> + ?Sized>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<CudaSlice<T>> {
        self.clone_htod(src)
    }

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

    pub fn memcpy_dtov<T: DeviceRepr, Src: DevicePtr<T>>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<Vec<T>> {
        self.clone_dtoh(src)
    }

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

    pub fn memcpy_dtod<T, Src: DevicePtr<T>, Dst: DevicePtrMut<T>>(
        self: &Arc<Self>,
        src: &Src,
        dst: &mut Dst,
    ) -> Result<()> {
        check_room(src.len(), dst.len()).map_err(DriverError::of)?;
        self.stream.copy_span(src.span(), dst.span()).map_err(DriverError::of)
    }

    pub fn clone_dtod<T: DeviceRepr, Src: DevicePtr<T>>(
        self: &Arc<Self>,
        src: &Src,
    ) -> Result<CudaSlice<T>> {
        self.alloc_with(src.len(), |slice| self.memcpy_dtod(src, slice))
    }

    pub fn begin_capture(&self, _mode: sys::CUstreamCaptureMode) -> Result<()> {
        self.stream.timeline().begin_capture().map_err(DriverError::of)
    }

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

    pub fn capture_status(&self) -> Result<sys::CUstreamCaptureStatus> {
        use sys::CUstreamCaptureStatus_enum::*;
        Ok(if self.stream.timeline().is_capturing() {
            CU_STREAM_CAPTURE_STATUS_ACTIVE
        } else {
            CU_STREAM_CAPTURE_STATUS_NONE
        })
    }
}

#[derive(Debug)]
pub struct CudaGraph {
    graph: Graph,
    stream: Arc<CudaStream>,
}

impl CudaGraph {
    pub fn launch(&self) -> Result<()> {
        self.graph.launch(&self.stream.stream).map_err(DriverError::of)
    }
}
