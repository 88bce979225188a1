use bytemuck::{Pod, Zeroable};
use std::marker::PhantomData;

/// A `bool` in device memory, which may hold any byte. All but zero are true.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bool(pub u8);

// SAFETY: it is a `u8`.
unsafe impl Zeroable for Bool {}
// SAFETY: it is a `u8`.
unsafe impl Pod for Bool {}

impl From<bool> for Bool {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl From<Bool> for bool {
    fn from(value: Bool) -> Self {
        value.0 != 0
    }
}

/// What a `void*` points to.
#[derive(Debug)]
pub enum Void {}

/// A device address inside a struct or a buffer. It neither borrows nor keeps what it points to.
#[repr(transparent)]
pub struct DevicePtr<T>(u64, PhantomData<fn() -> T>);

impl<T> DevicePtr<T> {
    /// The null pointer.
    pub const NULL: Self = Self::new(0);

    /// A pointer to this address.
    pub const fn new(address: u64) -> Self {
        Self(address, PhantomData)
    }

    /// The address.
    pub const fn address(self) -> u64 {
        self.0
    }

    /// The address as C code takes it. The host must not read through it.
    pub const fn as_ptr(self) -> *mut T {
        self.0 as *mut T
    }

    /// The same address, as a pointer to another type.
    pub const fn cast<U>(self) -> DevicePtr<U> {
        DevicePtr::new(self.0)
    }
}

impl<T> Clone for DevicePtr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DevicePtr<T> {}

impl<T> Default for DevicePtr<T> {
    fn default() -> Self {
        Self::NULL
    }
}

impl<T> PartialEq for DevicePtr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for DevicePtr<T> {}

impl<T> std::fmt::Debug for DevicePtr<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "DevicePtr({:#x})", self.0)
    }
}

// SAFETY: it is a `u64`.
unsafe impl<T> Zeroable for DevicePtr<T> {}
// SAFETY: it is a `u64`.
unsafe impl<T: 'static> Pod for DevicePtr<T> {}
