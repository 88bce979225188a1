//! Looks up a large table through read-only loads on the best device, and checks the result.

use hipshim::{Device, Float4};
use std::time::Instant;

const TABLE_LEN: u32 = 1 << 22;
const LOOKUPS: u32 = 1 << 24;
const ROUNDS: u32 = 10;

fn entry(index: u32) -> Float4 {
    Float4::new(1., 2., 3., 4.) * index as f32
}

fn main() -> hipshim::Result<()> {
    let device = Device::best()?;
    let stream = device.default_stream();
    println!("device:     {device}");
    println!("built for:  {}", hipshim::targets().collect::<Vec<_>>().join(", "));

    let table = stream.clone_htod(&(0..TABLE_LEN).map(entry).collect::<Vec<_>>())?;
    let scatter = |position: u32| {
        (u64::from(position).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32 % TABLE_LEN
    };
    let wanted: Vec<u32> = (0..LOOKUPS).map(scatter).collect();
    let indices = stream.clone_htod(&wanted)?;
    let mut found = stream.gather(&table, &indices)?;

    let start = Instant::now();
    for _ in 0..ROUNDS {
        stream.gather_into(&table, &indices, &mut found)?;
    }
    stream.synchronize()?;
    let per_second = f64::from(LOOKUPS * ROUNDS) / start.elapsed().as_secs_f64();

    assert!(
        stream.clone_dtoh(&found)?.into_iter().eq(wanted.into_iter().map(entry)),
        "a lookup is wrong"
    );
    println!("checked:    {LOOKUPS} random lookups in a table of {TABLE_LEN} float4");
    println!(
        "throughput: {:.0} million lookups a second, {:.1} GB/s of results",
        per_second / 1e6,
        per_second * 16e-9
    );
    Ok(())
}
