//! The description that the software sampler reads: `Image` in `hipshim/textures/image.h`.

use super::{AddressMode, Channel, Format, Sampling};
use crate::backend::Rows;
use crate::f16;

#[repr(C, align(16))]
#[derive(Clone, Copy, Default)]
pub struct Image {
    texels: u64,
    row_bytes: u32,
    /// The bytes of a channel, the channels, their kind, and whether reads are normalised.
    format: [u8; 4],
    /// The height is zero for linear memory, which only `tex1Dfetch` reads.
    size: [u32; 3],
    /// Two bits for each axis.
    address_modes: u8,
    is_filtered: u8,
    /// The bits of fraction that a coordinate is cut to. There are 9 unless it is normalised.
    coordinate_bits: u16,
    /// One texel.
    border: [u8; 16],
}

// SAFETY: it is all integers.
unsafe impl bytemuck::Zeroable for Image {}
// SAFETY: it is all integers.
unsafe impl bytemuck::AnyBitPattern for Image {}

/// A border's channel in the texel's own bits, rounded as NVIDIA does.
fn border_channel(bits: u32, format: Format, is_normalized: bool) -> u32 {
    let value = f32::from_bits(bits);
    match (format.channel, format.channel_bytes) {
        (Channel::Float, 2) => {
            let nearest = f16::from_f32(value);
            u32::from(nearest.to_bits()) - u32::from(nearest.to_f32().abs() > value.abs())
        }
        (channel, bytes) if is_normalized => {
            let is_signed = channel == Channel::Signed;
            let width = 8 * i32::from(bytes) - i32::from(is_signed);
            let (largest, grid) = (2f64.powi(width) - 1., 2f64.powi(width + 4));
            let value = f64::from(value).clamp(if is_signed { -1. } else { 0. }, 1.);
            let size = ((value.abs() * grid).trunc() / grid * largest - 0.5).ceil();
            size.copysign(value) as i32 as u32
        }
        _ => bits,
    }
}

impl Image {
    /// `size` is within CUDA's limits. A surface has no sampling.
    pub fn new(rows: Rows, size: [usize; 3], format: Format, sampling: Option<&Sampling>) -> Self {
        let mut image = Self {
            texels: rows.address,
            row_bytes: rows.pitch as u32,
            format: [format.channel_bytes, format.channels, format.channel as u8, 0],
            size: size.map(|size| size as u32),
            coordinate_bits: 9,
            ..Self::default()
        };
        let Some(sampling) = sampling else { return image };
        image.format[3] = sampling.normalized_reads.into();
        if size[1] == 0 {
            // Every other read of linear memory meets a border of zeros.
            return Self { address_modes: u8::MAX, ..image };
        }
        for (axis, mode) in sampling.address.into_iter().enumerate() {
            let repeats = matches!(mode, AddressMode::Wrap | AddressMode::Mirror);
            let mode =
                if repeats && !sampling.normalized_coordinates { AddressMode::Clamp } else { mode };
            image.address_modes |= (mode as u8) << (2 * axis);
        }
        image.is_filtered = sampling.filter as u8;
        image.coordinate_bits = match size.into_iter().max().unwrap_or(0) {
            _ if !sampling.normalized_coordinates => 9,
            ..=8192 => 21,
            8193..=65536 => 22,
            _ => 23,
        };
        let channels = image.border.chunks_mut(format.channel_bytes.into());
        for (bytes, bits) in channels.zip(sampling.border).take(format.channels.into()) {
            let own = border_channel(bits, format, sampling.normalized_reads);
            bytes.copy_from_slice(&own.to_le_bytes()[..bytes.len()]);
        }
        image
    }
}
