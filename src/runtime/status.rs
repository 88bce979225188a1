//! CUDA's error codes, the thread's last error, and errors that stick.

use super::devices;
use crate::Error;
use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::Relaxed;

/// A `cudaError_t` other than success, with what hipshim knows of its cause.
#[derive(Clone)]
pub struct Status {
    pub code: u32,
    cause: Option<Box<Error>>,
}

pub type Outcome<T = ()> = Result<T, Status>;

impl Status {
    pub const INVALID_VALUE: Self = Self::new(1);
    pub const INVALID_CONFIGURATION: Self = Self::new(9);
    pub const INVALID_PITCH: Self = Self::new(12);
    pub const INVALID_SYMBOL: Self = Self::new(13);
    pub const INVALID_CHANNEL_DESCRIPTOR: Self = Self::new(20);
    pub const INVALID_DIRECTION: Self = Self::new(21);
    pub const INVALID_FILTER: Self = Self::new(26);
    pub const INVALID_NORMALIZATION: Self = Self::new(27);
    pub const INVALID_FUNCTION: Self = Self::new(98);
    pub const INVALID_DEVICE: Self = Self::new(101);
    pub const INVALID_HANDLE: Self = Self::new(400);
    pub const NOT_READY: Self = Self::new(600);
    pub const NOT_SUPPORTED: Self = Self::new(801);

    pub const fn new(code: u32) -> Self {
        Self { code, cause: None }
    }

    pub fn caused(code: u32, cause: Error) -> Self {
        Self { code, cause: Some(cause.into()) }
    }

    /// After these a GPU runs nothing more.
    fn is_sticky(&self) -> bool {
        matches!(self.code, 700 | 702 | 710 | 714..=719)
    }
}

/// The drivers' and the runtime's codes are the same where both have one.
pub fn code_of(error: &Error) -> u32 {
    match error {
        Error::Driver { code, .. } => *code,
        Error::NoDevice(_) => 100,
        Error::OutOfMemory { .. } => 2,
        Error::NoCode(_) => 209,
        Error::Compile(_) => 218,
        Error::Name(_) => 500,
        Error::WrongDevice { .. } => 400,
        Error::Capture(_) => 900,
        Error::Launch { problem, .. } if problem.contains("resident") => 720,
        Error::Kernel(fault) => match &fault.problem {
            problem if problem.starts_with("the assertion") => 710,
            problem if problem.starts_with("it trapped") => 719,
            problem if problem.contains("is not aligned") => 716,
            _ => 700,
        },
        _ => 1,
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        Self::caused(code_of(&error), error)
    }
}

impl From<Status> for Error {
    fn from(Status { code, cause }: Status) -> Self {
        let (call, name) = ("the CUDA runtime API", "cudaError_t".into());
        cause.map_or_else(
            || Self::Driver { call, code, name, text: "host code left this error".into() },
            |it| *it,
        )
    }
}

thread_local! {
    /// It needs no destructor, so host code can still fail while the process ends.
    static LAST_CODE: Cell<u32> = const { Cell::new(0) };
    static LAST_CAUSE: RefCell<Option<Box<Error>>> = const { RefCell::new(None) };
}

pub fn take_last() -> Option<Status> {
    let code = Some(LAST_CODE.take()).filter(|&code| code != 0)?;
    Some(Status { code, cause: LAST_CAUSE.try_with(RefCell::take).ok().flatten() })
}

fn sticky_error() -> u32 {
    devices::current_if_open().map_or(0, |context| context.runtime.sticky_error.load(Relaxed))
}

pub fn check_sticky() -> Outcome {
    match sticky_error() {
        0 => Ok(()),
        code => Err(Status::new(code)),
    }
}

/// The code that a function returns.
pub fn conclude(function: impl FnOnce() -> Outcome) -> u32 {
    let Err(status) = function() else { return 0 };
    // A code cannot say which line failed, or what the program was built for.
    if let Some(cause @ (Error::Kernel(_) | Error::NoCode(_))) = status.cause.as_deref() {
        eprintln!("hipshim: {cause}");
    }
    if let Some(context) = devices::current_if_open().filter(|_| status.is_sticky()) {
        context.runtime.sticky_error.store(status.code, Relaxed);
    }
    if status.code != Status::NOT_READY.code {
        LAST_CODE.set(status.code);
        LAST_CAUSE.try_with(|cause| cause.replace(status.cause)).ok();
    }
    status.code
}

#[unsafe(export_name = "hipshim_cudaPeekAtLastError")]
extern "C" fn peek_at_last_error() -> u32 {
    check_sticky().map_or_else(|sticky| sticky.code, |()| LAST_CODE.get())
}

#[unsafe(export_name = "hipshim_cudaGetLastError")]
extern "C" fn get_last_error() -> u32 {
    let code = peek_at_last_error();
    take_last();
    code
}

exports! {
    fn fail(code: u32) {
        Err(Status::new(code))
    }
}
