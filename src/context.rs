//! The one state of each device in a process, and the release of what queued work still holds.

use crate::backend::{self, Backend, Handle, Memory};
use crate::usage::{Access, Usage};
use crate::{DeviceInfo, DeviceKind, Error, Module, Result, lock};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

/// Past either limit, a release waits for the queued work instead of piling up.
const MAX_RETIRED: usize = 1024;
const MAX_RETIRED_BYTES: usize = 256 << 20;

pub enum Resource {
    Memory {
        memory: Memory,
        address: u64,
        bytes: usize,
    },
    /// The driver may refer to the code for as long as the module is loaded.
    Module {
        handle: Handle,
        code: Vec<u64>,
    },
}

pub struct Context {
    pub backend: Box<dyn Backend>,
    /// What has been dropped while queued work uses it.
    retired: Mutex<Vec<(Resource, Usage)>>,
    has_retired: AtomicBool,
    /// Launches that need the whole device write to this, so no two wait on each other's blocks.
    pub residency: Mutex<Usage>,
    pub builtin: OnceLock<Module>,
}

impl Context {
    /// A context lasts as long as the process, as the drivers' own do.
    pub fn new(backend: Box<dyn Backend>) -> &'static Self {
        let (retired, has_retired, residency, builtin) = Default::default();
        Box::leak(Box::new(Self { backend, retired, has_retired, residency, builtin }))
    }

    pub fn open(kind: DeviceKind, number: usize) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<((DeviceKind, usize), &Context)>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        if let Some((_, context)) = open.iter().find(|(key, _)| *key == (kind, number)) {
            return Ok(context);
        }
        let context = Self::new(backend::open(kind, number)?);
        open.push(((kind, number), context));
        Ok(context)
    }

    pub fn info(&self) -> &DeviceInfo {
        self.backend.info()
    }

    /// Refuses something of `owner` that is used here.
    pub fn check_owner(&self, owner: &Self) -> Result<()> {
        if std::ptr::eq(self, owner) {
            return Ok(());
        }
        Err(Error::WrongDevice { owner: owner.info().to_string(), user: self.info().to_string() })
    }

    pub fn allocate(&self, memory: Memory, bytes: usize) -> Result<Option<u64>> {
        if let Some(address) = self.backend.allocate(memory, bytes)? {
            return Ok(Some(address));
        }
        self.release_all();
        self.backend.allocate(memory, bytes)
    }

    /// Frees the resource once the work in `usage` is done. Nothing else may refer to it.
    pub fn retire(&self, resource: Resource, usage: Usage) {
        if usage.is_idle() {
            return self.release(resource);
        }
        let mut retired = lock(&self.retired);
        retired.push((resource, usage));
        self.has_retired.store(true, Ordering::Relaxed);
        let bytes = |(resource, _): &(Resource, _)| match resource {
            Resource::Memory { bytes, .. } => *bytes,
            Resource::Module { code, .. } => size_of_val(&code[..]),
        };
        if retired.len() > MAX_RETIRED
            || retired.iter().map(bytes).sum::<usize>() > MAX_RETIRED_BYTES
        {
            drop(retired);
            self.release_all();
        }
    }

    pub fn release_idle(&self) {
        if self.has_retired.load(Ordering::Relaxed) {
            self.take_retired(Usage::is_idle)
                .into_iter()
                .for_each(|(resource, _)| self.release(resource));
        }
    }

    fn release_all(&self) {
        for (resource, usage) in self.take_retired(|_| true) {
            // A wait that fails means that the device has stopped, and later calls report that.
            usage.settle(Access::Write).ok();
            self.release(resource);
        }
    }

    fn take_retired(&self, is_due: impl Fn(&Usage) -> bool) -> Vec<(Resource, Usage)> {
        let mut retired = lock(&self.retired);
        let due = retired.extract_if(.., |(_, usage)| is_due(usage)).collect();
        self.has_retired.store(!retired.is_empty(), Ordering::Relaxed);
        due
    }

    fn release(&self, resource: Resource) {
        // SAFETY: the owner has given the resource up, and no queued work uses it.
        let outcome = unsafe {
            match &resource {
                Resource::Memory { memory, address, .. } => self.backend.free(*memory, *address),
                Resource::Module { handle, .. } => self.backend.unload_module(*handle),
            }
        };
        // Only a device that has stopped refuses this, and its memory goes with it.
        outcome.ok();
    }
}
