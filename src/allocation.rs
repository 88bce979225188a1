//! Untyped memory, and the borrowed ranges of it that work is queued on.

use crate::backend::Memory;
use crate::context::{Context, Resource};
use crate::usage::Usage;
use crate::{Error, Result};

/// What every back end's allocations are aligned to.
const ALIGN: usize = 256;

pub struct Allocation {
    context: &'static Context,
    memory: Memory,
    /// Null if there are no bytes.
    address: u64,
    bytes: usize,
    usage: Usage,
}

impl Allocation {
    /// Room for `len` values of `T`, with any contents.
    pub fn new<T>(context: &'static Context, memory: Memory, len: usize) -> Result<Self> {
        const { assert!(align_of::<T>() <= ALIGN, "device memory is aligned to no more than 256 bytes") };
        let too_large = || Error::OutOfMemory { len, element_size: size_of::<T>() };
        let bytes = std::alloc::Layout::array::<T>(len).map_err(|_| too_large())?.size();
        let address =
            if bytes == 0 { 0 } else { context.allocate(memory, bytes)?.ok_or_else(too_large)? };
        Ok(Self { context, memory, address, bytes, usage: Usage::default() })
    }

    pub fn span(&self) -> Span<'_> {
        Span { context: self.context, usage: &self.usage, address: self.address, bytes: self.bytes }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.bytes != 0 {
            let resource =
                Resource::Memory { memory: self.memory, address: self.address, bytes: self.bytes };
            self.context.retire(resource, std::mem::take(&mut self.usage));
        }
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
