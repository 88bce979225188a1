//! An array without its type: opaque on NVIDIA, and dense rows elsewhere.

use super::{Format, refuse};
use crate::allocation::{Allocation, Span};
use crate::backend::{Handle, Rows, TextureUnits};
use crate::context::{Context, Resource};
use crate::usage::{Access, Marks, Usage};
use crate::{Error, Result, Stream};

/// A wider row can be a texture, but not a surface.
const MAX_SURFACE_ROW: usize = 32768;

#[derive(Clone, Copy)]
pub struct ArrayLayout {
    pub format: Format,
    /// The width, the height, and the depth or the layers.
    pub size: [usize; 3],
    pub axes: usize,
    pub is_layered: bool,
}

impl ArrayLayout {
    /// CUDA's limits hold on every device, so that what passes on one passes on all.
    fn check(&self) -> Result<()> {
        let most = match (self.axes, self.is_layered) {
            (_, true) => [32768, 32768, 2048],
            (3, _) => [16384; 3],
            _ => [131072, 65536, 1],
        };
        if self.size.iter().zip(most).all(|(size, most)| (1..=most).contains(size)) {
            return Ok(());
        }
        refuse(format!("such an array has from 1 to {most:?} texels, not {:?}", self.size))
    }

    pub fn can_be_surface(&self) -> bool {
        self.axes > 1 || self.size[0] <= MAX_SURFACE_ROW
    }

    pub fn row_bytes(&self) -> usize {
        self.size[0] * self.format.bytes()
    }

    pub fn len(&self) -> usize {
        self.size.iter().product()
    }
}

/// A box within an array, and the memory on the other side of its copy. x counts bytes.
#[repr(C)]
pub struct Region {
    pub start: [usize; 3],
    pub size: [usize; 3],
    pub rows: Rows,
    /// The rows from one plane of the memory to the next.
    pub plane_rows: usize,
}

enum Texels {
    Dense(Allocation),
    Opaque(&'static dyn TextureUnits, Handle, Usage),
}

pub struct Storage {
    pub layout: ArrayLayout,
    context: &'static Context,
    texels: Texels,
}

// SAFETY: texture units are a back end, which is `Send` and `Sync`.
unsafe impl Send for Storage {}
// SAFETY: as above.
unsafe impl Sync for Storage {}

impl Storage {
    /// Its contents are whatever the memory held.
    pub fn new(stream: &Stream, layout: ArrayLayout, may_use_hardware: bool) -> Result<Self> {
        layout.check()?;
        stream.timeline().refuse_if_capturing("make an array; make it before the capture")?;
        let (context, len, element_size) = (stream.context(), layout.len(), layout.format.bytes());
        let texels = match context.backend.texture_units().filter(|_| may_use_hardware) {
            Some(units) => {
                let handle = context.retrying(|| units.create_array(&layout))?;
                let handle = handle.ok_or(Error::OutOfMemory { len, element_size })?;
                let resource = Resource::Array { handle, bytes: len * element_size };
                Texels::Opaque(units, handle, Usage::of(context, resource, Marks::default()))
            }
            None => Texels::Dense(Allocation::on_stream::<u8>(stream, len * element_size)?),
        };
        Ok(Self { layout, context, texels })
    }

    /// An opaque array has its record here, but no bytes.
    pub fn span(&self) -> Span<'_> {
        match &self.texels {
            Texels::Dense(allocation) => allocation.span(),
            Texels::Opaque(.., usage) => {
                Span { context: self.context, usage, address: 0, bytes: 0 }
            }
        }
    }

    pub fn opaque(&self) -> Option<(&'static dyn TextureUnits, Handle)> {
        match self.texels {
            Texels::Dense(_) => None,
            Texels::Opaque(units, handle, _) => Some((units, handle)),
        }
    }

    /// Queues a copy of a box. `other` is the record of the memory, if it has one.
    ///
    /// # Safety
    ///
    /// The region's memory must be valid for the copy until it is done.
    pub unsafe fn copy(
        &self,
        stream: &Stream,
        region: &Region,
        other: Option<Span>,
        is_to_array: bool,
    ) -> Result<()> {
        let (row_bytes, [_, height, depth]) = (self.layout.row_bytes(), self.layout.size);
        let (whole, &Region { start, size, .. }) = ([row_bytes, height, depth], region);
        if (0..3).any(|axis| start[axis].saturating_add(size[axis]) > whole[axis]) {
            return refuse(format!("a box of {size:?} at {start:?} is not within {whole:?}"));
        }
        let (own, others) =
            if is_to_array { (Access::Write, Access::Read) } else { (Access::Read, Access::Write) };
        let uses: Vec<_> =
            [(self.span(), own)].into_iter().chain(other.map(|it| (it, others))).collect();
        // SAFETY: the box lies within the array, and the caller vouches for the memory.
        stream.queue(size.iter().product(), &uses, |stream| unsafe {
            if let Some((units, array)) = self.opaque() {
                return units.copy_array(stream, array, region, is_to_array);
            }
            // Whole planes on both sides are one run of rows.
            let is_one_run = size[1] == height && region.plane_rows == height;
            let (planes, rows) =
                if is_one_run { (1, size[1] * size[2]) } else { (size[2], size[1]) };
            (0..planes).try_for_each(|plane| {
                let offset = ((start[2] + plane) * height + start[1]) * row_bytes + start[0];
                let array = Rows { address: self.span().address + offset as u64, pitch: row_bytes };
                let offset = plane * region.plane_rows * region.rows.pitch;
                let memory = Rows { address: region.rows.address + offset as u64, ..region.rows };
                let (to, from) = if is_to_array { (array, memory) } else { (memory, array) };
                self.context.backend.copy_rows(stream, to, from, size[0], rows)
            })
        })
    }

    /// Queues a copy between the whole array and dense memory that has room for it.
    pub fn copy_whole(&self, stream: &Stream, memory: Span, is_to_array: bool) -> Result<()> {
        let (pitch, [_, height, depth]) = (self.layout.row_bytes(), self.layout.size);
        let memory = memory.part(0, pitch * height * depth);
        if self.opaque().is_none() {
            let (from, to) =
                if is_to_array { (memory, self.span()) } else { (self.span(), memory) };
            return stream.copy_span(from, to);
        }
        let rows = Rows { address: memory.address, pitch };
        let region =
            Region { start: [0; 3], size: [pitch, height, depth], rows, plane_rows: height };
        // SAFETY: the span has these rows, and its record keeps it until the copy is done.
        unsafe { self.copy(stream, &region, Some(memory), is_to_array) }
    }
}
