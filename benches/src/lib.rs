//! What the benchmarks share.

use std::time::{Duration, Instant};

/// The benchmarks' kernels.
pub mod plain {
    hipshim::include_kernels!("plain");
}

/// The same kernels, in checked mode.
pub mod checked {
    hipshim::include_kernels!("checked");
}

/// Any error.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Runs the rivals in turn, for at least half a second and five rounds, and gives each one's median seconds.
pub fn race<const N: usize>(mut rivals: [&mut dyn FnMut() -> Result<()>; N]) -> Result<[f64; N]> {
    let (mut times, start) = ([const { Vec::new() }; N], Instant::now());
    while times[0].len() < 6 || start.elapsed() < Duration::from_millis(500) {
        for (rival, times) in rivals.iter_mut().zip(&mut times) {
            let start = Instant::now();
            rival()?;
            times.push(start.elapsed().as_secs_f64());
        }
    }
    Ok(times.map(|mut times| {
        // The first round warms up.
        times[1..].sort_by(f64::total_cmp);
        times[times.len() / 2]
    }))
}
