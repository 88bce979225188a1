//! Multiplies Q8_0 weights through candle's own launchers, and checks the product.

use candle_kernels::ffi;
use hipshim::{f16, Device};
use std::ptr::null;

const ROWS: usize = 128;
const DEPTH: usize = 512;
const BATCH: usize = 8;

fn main() -> hipshim::Result<()> {
    let stream = Device::best()?.default_stream();
    // Each block of inputs reaches 127, so quantising it loses nothing, and no sum is rounded.
    let input = |index: usize| if index % 32 == 5 { 127. } else { (index * 29 % 101) as f32 - 50. };
    let (weight, scale) =
        (|index: usize| (index * 37 % 61) as i8 - 30, |block: usize| [0.5, 1.][block % 3 % 2]);
    let block = |block: usize| {
        f16::from_f32(scale(block))
            .to_le_bytes()
            .into_iter()
            .chain((32 * block..32 * block + 32).map(move |index| weight(index) as u8))
    };
    let weights = stream.clone_htod(&(0..ROWS * DEPTH / 32).flat_map(block).collect::<Vec<_>>())?;
    let inputs = stream.clone_htod(&(0..BATCH * DEPTH).map(input).collect::<Vec<_>>())?;
    let product = |index: usize| {
        let (row, column) = (index % ROWS * DEPTH, index / ROWS * DEPTH);
        (0..DEPTH)
            .map(|k| scale((row + k) / 32) * f32::from(weight(row + k)) * input(column + k))
            .sum::<f32>()
    };

    let (mut scratch, mut fixup) =
        (stream.alloc_zeros::<u8>(1 << 16)?, stream.alloc_zeros::<u8>(1 << 16)?);
    let mut out = stream.alloc_zeros::<f32>(ROWS * BATCH)?;
    let [x, y, f] = [&weights, &scratch, &fixup].map(|it| it.device_ptr().as_ptr().cast());
    let [source, result] = [&inputs, &out].map(|it| it.device_ptr().as_ptr().cast());
    let [rows, depth, batch] = [ROWS, DEPTH, BATCH].map(|it| it as i64);
    // SAFETY: the buffers have the sizes that these launchers are told.
    stream.with_raw((&weights, &inputs, &mut scratch, &mut fixup, &mut out), |raw| unsafe {
        ffi::launch_mmq_quantize_q8_1_D4(
            source,
            null(),
            y,
            0,
            depth,
            depth,
            0,
            0,
            depth,
            batch,
            1,
            1,
            raw,
        );
        ffi::launch_mmq_gguf_q8_0(
            f,
            x,
            y,
            result,
            depth,
            rows,
            batch,
            depth / 32,
            rows,
            890,
            2,
            64 << 10,
            32,
            raw,
        );
    })?;
    assert_eq!(stream.clone_dtoh(&out)?, (0..ROWS * BATCH).map(product).collect::<Vec<_>>());
    println!("the product is exact");
    Ok(())
}
