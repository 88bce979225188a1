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

/// Runs the rivals in turn, for at least a second and five rounds, and gives each one's best seconds.
///
/// Other work on the machine only ever adds time, so the best is the steadiest figure.
pub fn race_all(rivals: &mut [impl FnMut() -> Result<()>]) -> Result<Vec<f64>> {
    let (mut best, mut rounds, start) = (vec![f64::MAX; rivals.len()], 0, Instant::now());
    while rounds < 5 || start.elapsed() < Duration::from_secs(1) {
        for (rival, best) in rivals.iter_mut().zip(&mut best) {
            let start = Instant::now();
            rival()?;
            *best = best.min(start.elapsed().as_secs_f64());
        }
        rounds += 1;
    }
    Ok(best)
}

/// The same, for a known number of rivals.
pub fn race<const N: usize>(mut rivals: [&mut dyn FnMut() -> Result<()>; N]) -> Result<[f64; N]> {
    Ok(race_all(&mut rivals)?[..].try_into()?)
}
