//! Untyped memory, and the borrowed ranges of it that work is queued on.

use crate::backend::{ALIGN, Memory};
use crate::context::{Context, Resource};
use crate::timeline::Timeline;
use crate::usage::Usage;
use crate::{Error, Result, Stream};
use std::sync::Arc;

pub struct Allocation {
    context: &'static Context,
    /// Null if there are no bytes.
    address: u64,
    bytes: usize,
    usage: Usage,
}

impl Allocation {
    /// Room for `len` values of `T`, with any contents. No queued work uses it.
    pub fn new<T>(context: &'static Context, memory: Memory, len: usize) -> Result<Self> {
        Self::after::<T>(context, memory, len, None)
    }

    /// Device memory that work queued on `stream` may still use, as its record says.
    pub fn on_stream<T>(stream: &Stream, len: usize) -> Result<Self> {
        Self::after::<T>(stream.context(), Memory::Device, len, Some(stream.timeline()))
    }

    fn after<T>(
        context: &'static Context,
        memory: Memory,
        len: usize,
        timeline: Option<&Arc<Timeline>>,
    ) -> Result<Self> {
        const { assert!(align_of::<T>() <= ALIGN, "device memory is aligned to no more than 512 bytes") };
        let too_large = || Error::OutOfMemory { len, element_size: size_of::<T>() };
        let bytes = std::alloc::Layout::array::<T>(len).map_err(|_| too_large())?.size();
        if bytes == 0 {
            return Ok(Self::borrowed(context, 0, 0));
        }
        let (block, marks) = context.allocate(memory, bytes, timeline)?.ok_or_else(too_large)?;
        let usage = Usage::of(context, Resource::Memory(block), marks);
        Ok(Self { context, address: block.address, bytes, usage })
    }

    /// Memory that someone else frees.
    pub fn borrowed(context: &'static Context, address: u64, bytes: usize) -> Self {
        Self { context, address, bytes, usage: Usage::default() }
    }

    /// A second owner of the same memory.
    pub fn share(&self) -> Self {
        Self { usage: self.usage.clone(), ..*self }
    }

    pub fn span(&self) -> Span<'_> {
        Span { context: self.context, usage: &self.usage, address: self.address, bytes: self.bytes }
    }
}

/// Live bytes, with the record of who uses them.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub context: &'static Context,
    pub usage: &'a Usage,
    pub address: u64,
    pub bytes: usize,
}

impl Span<'_> {
    /// The range must lie within the span.
    pub fn part(self, offset: usize, bytes: usize) -> Self {
        assert!(offset <= self.bytes && bytes <= self.bytes - offset);
        Self { address: self.address + offset as u64, bytes, ..self }
    }
}
