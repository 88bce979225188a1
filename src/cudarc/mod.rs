//! cudarc 0.19's `driver` and `nvrtc` names over hipshim, so that a port changes only its import:
//! `use hipshim::cudarc;`. cudarc's documentation describes each item.
//!
//! The devices are those of [`Device::best`](crate::Device::best)'s back end. Ready-made PTX loads only
//! on NVIDIA. Elsewhere, build the source with hipshim-build and pass its `IMAGE` as the `Ptx`.
#![allow(
    missing_docs,
    clippy::missing_safety_doc,
    reason = "each item has cudarc's meaning and contract"
)]

pub mod driver;
pub mod nvrtc;
