//! The one state of each device in a process, and the release of what queued work still holds.

use crate::backend::{self, Backend, Handle, Memory};
use crate::pool::{Block, Pool};
use crate::scratch::Scratch;
use crate::staging::Staging;
use crate::timeline::Timeline;
use crate::usage::{Access, Marks, Usage};
use crate::{DeviceInfo, DeviceKind, Error, Module, Result, lock};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

/// Past either limit, a release waits for the queued work instead of piling up.
const MAX_RETIRED: usize = 1024;
const MAX_RETIRED_BYTES: usize = 256 << 20;

pub enum Resource {
    Memory(Block),
    /// The driver may refer to the code for as long as the module is loaded.
    Module {
        handle: Handle,
        code: Vec<u64>,
    },
    Graph(Handle),
    /// This and the next two belong to a back end's texture units.
    Array {
        handle: Handle,
        bytes: usize,
    },
    Texture(u64),
    Surface(u64),
}

impl Resource {
    fn bytes(&self) -> usize {
        match self {
            Self::Memory(Block { bytes, .. }) | Self::Array { bytes, .. } => *bytes,
            Self::Module { code, .. } => size_of_val(&code[..]),
            _ => 0,
        }
    }
}

pub struct Context {
    pub backend: Box<dyn Backend>,
    pool: Mutex<Pool>,
    /// What has been given up while queued work uses it.
    retired: Mutex<Vec<(Resource, Marks)>>,
    has_retired: AtomicBool,
    pub staging: Staging,
    pub scratch: Scratch,
    /// Launches that need the whole device write to this, so no two wait on each other's blocks.
    pub residency: Mutex<Usage>,
    pub builtin: OnceLock<Module>,
    pub runtime: crate::runtime::DeviceState,
}

impl Context {
    /// A context lasts as long as the process, as the drivers' own do.
    pub fn new(backend: Box<dyn Backend>) -> &'static Self {
        let (pool, retired, has_retired, staging, scratch, residency, builtin, runtime) =
            Default::default();
        Box::leak(Box::new(Self {
            backend,
            pool,
            retired,
            has_retired,
            staging,
            scratch,
            residency,
            builtin,
            runtime,
        }))
    }

    /// Only the CPU device has a choice of wave size.
    pub fn open(kind: DeviceKind, ordinal: usize, wave_size: u32) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<&Context>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        let is_it = |it: &DeviceInfo| {
            (it.kind, it.ordinal) == (kind, ordinal)
                && (kind != DeviceKind::Cpu || it.wave_size == wave_size)
        };
        if let Some(context) = open.iter().find(|context| is_it(context.info())) {
            return Ok(context);
        }
        let context = Self::new(backend::open(kind, ordinal, wave_size)?);
        open.push(context);
        Ok(context)
    }

    pub fn info(&self) -> &DeviceInfo {
        self.backend.info()
    }

    /// Refuses something of `owner` that is used here.
    #[inline]
    pub fn check_owner(&self, owner: &Self) -> Result<()> {
        if std::ptr::eq(self, owner) { Ok(()) } else { Err(self.wrong_device(owner)) }
    }

    #[cold]
    fn wrong_device(&self, owner: &Self) -> Error {
        Error::WrongDevice { owner: owner.info().to_string(), user: self.info().to_string() }
    }

    /// Tries an allocation again, if it finds no memory, after handing back all that is kept.
    pub fn retrying<T>(&self, allocate: impl Fn() -> Result<Option<T>>) -> Result<Option<T>> {
        if let Some(found) = allocate()? {
            return Ok(Some(found));
        }
        self.trim();
        allocate()
    }

    /// A block, with the work on `timeline` that may still use it.
    pub fn allocate(
        &self,
        memory: Memory,
        bytes: usize,
        timeline: Option<&Arc<Timeline>>,
    ) -> Result<Option<(Block, Marks)>> {
        // Checked mode takes a block's end for the end of its buffer.
        let bytes =
            if self.info().kind == DeviceKind::Cpu { bytes } else { Pool::size_class(bytes) };
        if let Some(kept) = lock(&self.pool).take(memory, bytes, timeline) {
            return Ok(Some(kept));
        }
        let Some(address) = self.retrying(|| self.backend.allocate(memory, bytes))? else {
            return Ok(None);
        };
        lock(&self.pool).note_new(bytes);
        Ok(Some((Block { memory, address, bytes }, Marks::default())))
    }

    /// The bytes that are free or kept, and all bytes.
    pub fn memory_info(&self) -> Result<(usize, usize)> {
        let (free, total) = self.backend.memory_info()?;
        Ok((total.min(free + lock(&self.pool).kept_bytes()), total))
    }

    /// Frees all that is kept or retired, and returns the bytes that were kept.
    pub fn trim(&self) -> usize {
        let kept = lock(&self.pool).take_all();
        let bytes = kept.iter().map(|(block, _)| block.bytes).sum();
        lock(&self.retired)
            .extend(kept.into_iter().map(|(block, marks)| (Resource::Memory(block), marks)));
        self.release_all();
        bytes
    }

    /// Lets go of the dropped streams that kept blocks were last used on.
    pub fn forget_finished_work(&self) {
        lock(&self.pool).prune();
        self.scratch.prune();
    }

    /// Reuses or frees the resource once the marked work is done. Nothing else may refer to it.
    pub fn retire(&self, resource: Resource, marks: Marks) {
        let Resource::Memory(block) = resource else { return self.release_later(resource, marks) };
        let surplus = lock(&self.pool).keep(block, marks);
        surplus
            .into_iter()
            .for_each(|(block, marks)| self.release_later(Resource::Memory(block), marks));
    }

    fn release_later(&self, resource: Resource, marks: Marks) {
        if marks.is_idle() {
            return self.release(resource);
        }
        let mut retired = lock(&self.retired);
        retired.push((resource, marks));
        self.has_retired.store(true, Ordering::Relaxed);
        if retired.len() > MAX_RETIRED
            || retired.iter().map(|(resource, _)| resource.bytes()).sum::<usize>()
                > MAX_RETIRED_BYTES
        {
            drop(retired);
            self.release_all();
        }
    }

    pub fn release_idle(&self) {
        if self.has_retired.load(Ordering::Relaxed) {
            self.take_retired(Marks::is_idle)
                .into_iter()
                .for_each(|(resource, _)| self.release(resource));
        }
    }

    fn release_all(&self) {
        for (resource, marks) in self.take_retired(|_| true) {
            // A wait that fails means that the device has stopped, and later calls report that.
            marks.settle(Access::Write).ok();
            self.release(resource);
        }
    }

    fn take_retired(&self, is_due: impl Fn(&Marks) -> bool) -> Vec<(Resource, Marks)> {
        let mut retired = lock(&self.retired);
        let due = retired.extract_if(.., |(_, marks)| is_due(marks)).collect();
        self.has_retired.store(!retired.is_empty(), Ordering::Relaxed);
        due
    }

    fn release(&self, resource: Resource) {
        let backend = &self.backend;
        // SAFETY: the owner has given the resource up, and no queued work uses it.
        let outcome = unsafe {
            match (&resource, backend.texture_units()) {
                (Resource::Memory(block), _) => backend.free(block.memory, block.address),
                (Resource::Module { handle, .. }, _) => backend.unload_module(*handle),
                (Resource::Graph(graph), _) => backend.destroy_graph(*graph),
                (Resource::Array { handle, .. }, Some(units)) => units.destroy_array(*handle),
                (Resource::Texture(texture), Some(units)) => units.destroy_texture(*texture),
                (Resource::Surface(surface), Some(units)) => units.destroy_surface(*surface),
                (_, None) => Ok(()),
            }
        };
        // Only a device that has stopped refuses this, and its memory goes with it.
        outcome.ok();
    }
}
