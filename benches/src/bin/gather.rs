//! Times `gather_into`: on the CPU beside a rayon loop, and on a GPU for `peers.py` to compare.

use hipshim::{Device, DeviceKind, Element, Stream};
use hipshim_benches::{Result, race};
use rayon::prelude::*;

const GPU_LOOKUPS: usize = 1 << 25;
const CPU_LOOKUPS: usize = 1 << 22;
const GPU_ROUNDS: u32 = 10;

fn indices(count: usize, power: u32) -> Vec<u32> {
    (0..count).map(|_| fastrand::u32(..1 << power)).collect()
}

/// Prints an element's bytes, the table's power of two, and the microseconds of a gather.
fn on_gpu<T: Element>(stream: &Stream) -> Result<()> {
    let mut output = stream.alloc_zeros::<T>(GPU_LOOKUPS)?;
    for power in [12, 16, 20, 24, 27] {
        let (table, indices) = (
            stream.alloc_zeros::<T>(1 << power)?,
            stream.clone_htod(&indices(GPU_LOOKUPS, power))?,
        );
        stream.gather_into(&table, &indices, &mut output)?;
        let start = stream.record_event()?;
        (0..GPU_ROUNDS).try_for_each(|_| stream.gather_into(&table, &indices, &mut output))?;
        println!(
            "{} {power} {}",
            size_of::<T>(),
            start.elapsed_ms(&stream.record_event()?)? * 1e3 / GPU_ROUNDS as f32
        );
    }
    Ok(())
}

fn on_cpu<T: Element + Send + Sync>(stream: &Stream) -> Result<()> {
    print!("| {} |", size_of::<T>());
    for power in [12, 18, 24] {
        let mut table = stream.alloc_zeros::<T>(1 << power)?;
        let (wanted, mut found) = (indices(CPU_LOOKUPS, power), vec![T::zeroed(); CPU_LOOKUPS]);
        // A copy has pages of its own, where new zeros would all share one.
        let host_table = stream.clone_dtoh(&table)?;
        stream.memcpy_htod(&host_table, &mut table)?;
        let (indices, mut output) = (stream.clone_htod(&wanted)?, stream.alloc_zeros(CPU_LOOKUPS)?);
        let mut ours = || {
            Ok(stream
                .gather_into(&table, &indices, &mut output)
                .and_then(|()| stream.synchronize())?)
        };
        let mut theirs = || {
            found
                .par_iter_mut()
                .zip(&wanted)
                .for_each(|(slot, &index)| *slot = host_table[index as usize]);
            Ok(())
        };
        let [ours, theirs] = race([&mut ours, &mut theirs])?.map(|seconds| seconds * 1e3);
        print!(" {ours:.1}, {theirs:.1} |");
    }
    println!();
    Ok(())
}

fn time<const BYTES: usize>(stream: &Stream) -> Result<()> {
    if stream.device_info().kind == DeviceKind::Cpu {
        on_cpu::<[u8; BYTES]>(stream)
    } else {
        on_gpu::<[u8; BYTES]>(stream)
    }
}

fn main() -> Result<()> {
    let stream = Device::best()?.default_stream();
    if stream.device_info().kind == DeviceKind::Cpu {
        println!(
            "Milliseconds of hipshim, then of rayon.\n\n| Bytes | 2¹² | 2¹⁸ | 2²⁴ |\n|---|---|---|---|"
        );
    }
    let sizes = [
        time::<1>, time::<2>, time::<3>, time::<4>, time::<6>, time::<8>, time::<12>, time::<16>,
        time::<24>, time::<32>,
    ];
    sizes.iter().try_for_each(|time| time(&stream))
}
