//! The features of the kernel language, in both dialects.

use crate::assert_error;
use hipshim::{Device, DeviceKind, LaunchConfig, Result};
use std::process::Command;

mod kernels {
    hipshim::include_kernels!("language");
}

crate::tests! {
    All: indices shared_memory barrier_forms aggregates_across_barriers private_arrays recursion function_pointers
        virtual_calls generic_pointers loops_with_two_entries wide_integers atomics fences blocks_that_wait
        warps_that_wait a_sum_by_shuffles;
    NotAmd: a_lock_within_a_warp malloc_and_free printf;
    Hip: lockstep_through_volatile native_waves amd_assembly;
}

/// Rows that fill no whole vector, and a last wave that is not full.
const RAGGED: LaunchConfig =
    LaunchConfig { grid_dim: (2, 1, 1), block_dim: (19, 3, 2), shared_mem_bytes: 512 };
const BLOCK: u32 = 19 * 3 * 2;

fn run(device: &Device, source: &str, name: &str, config: LaunchConfig) -> Result<Vec<u32>> {
    let (stream, (grid, block)) = (device.default_stream(), (config.grid_dim, config.block_dim));
    let function = device.load_module(&kernels::IMAGE)?.load_function_from(source, name)?;
    let mut out =
        stream.alloc_zeros((grid.0 * grid.1 * grid.2 * block.0 * block.1 * block.2) as usize)?;
    // SAFETY: each kernel writes at most one word a thread.
    unsafe { stream.launch_builder(&function).arg(&mut out).launch(config) }?;
    stream.clone_dtoh(&out)
}

fn in_each_dialect(
    device: &Device,
    name: &str,
    config: LaunchConfig,
    check: impl Fn(&[u32]),
) -> Result<()> {
    let sources = if device.info().kind == DeviceKind::Cuda {
        &["language.cu"][..]
    } else {
        &["language.cu", "language.hip"]
    };
    sources.iter().try_for_each(|source| run(device, source, name, config).map(|out| check(&out)))
}

/// `expected` takes a thread's number in its block and in the grid.
fn expect(device: &Device, name: &str, expected: impl Fn(u32, u32) -> u32) -> Result<()> {
    in_each_dialect(device, name, RAGGED, |out| {
        assert_eq!(out, Vec::from_iter((0..2 * BLOCK).map(|it| expected(it % BLOCK, it))))
    })
}

fn indices(device: &Device) -> Result<()> {
    let thread = |it: u32| (it % 19) | (it / 19 % 3) << 6 | (it / 57) << 10;
    let block = |it: u32| (it % 2) << 14 | (it / 2 % 3) << 18 | (it / 6) << 22 | 2 << 26;
    let expected = Vec::from_iter((0..12 * BLOCK).map(|it| thread(it % BLOCK) | block(it / BLOCK)));
    in_each_dialect(device, "indices", LaunchConfig { grid_dim: (2, 3, 2), ..RAGGED }, |out| {
        assert_eq!(out, expected)
    })
}

fn shared_memory(device: &Device) -> Result<()> {
    expect(device, "static_and_dynamic_shared", |me, all| {
        all - me + BLOCK - 1 - me + 1000 * ((me + 1) % BLOCK)
    })
}

fn barrier_forms(device: &Device) -> Result<()> {
    expect(device, "barrier_forms", |_, _| (BLOCK / 3) << 4 | 0b1010)
}

fn aggregates_across_barriers(device: &Device) -> Result<()> {
    let after = |me: u32, rounds: u32| (me + rounds) % BLOCK;
    expect(device, "aggregates_across_barriers", |me, _| {
        2 * after(me, 3) + me + 1 + (1..=3).map(|it| 2 * after(me, it)).sum::<u32>() + 4
    })
}

fn private_arrays(device: &Device) -> Result<()> {
    expect(device, "private_array", |me, all| (0..all).filter(|it| it * it % 37 == me % 37).sum())
}

fn recursion(device: &Device) -> Result<()> {
    expect(device, "recursion", |me, _| [0, 1, 1, 2, 3, 5, 8][me as usize % 7])
}

fn function_pointers(device: &Device) -> Result<()> {
    expect(device, "function_pointers", |me, _| [2 * me, me * me, me + 1][me as usize % 3])
}

fn virtual_calls(device: &Device) -> Result<()> {
    expect(device, "virtual_calls", |me, _| me * if me % 2 == 1 { 3 } else { 5 })
}

fn generic_pointers(device: &Device) -> Result<()> {
    expect(device, "generic_pointers", |me, _| 200_100_040 + [7000, 7_000_000, 7][me as usize % 3])
}

fn loops_with_two_entries(device: &Device) -> Result<()> {
    let next = |&it: &u32| (it > 1).then(|| if it % 2 == 1 { 3 * it + 1 } else { it / 2 });
    expect(device, "jumps", |me, _| std::iter::successors(Some(me), next).count() as u32 - 1)
}

fn wide_integers(device: &Device) -> Result<()> {
    expect(device, "wide_integers", |me, all| {
        let big = (0x1234_5678_9abc_def1 + u128::from(all)) * 0xfedc_ba98_7654_3211;
        ((big >> (me % 97)) as u32)
            .wrapping_add(((0xffff_ffff_ffff + u64::from(all)) / u64::from(me + 1)) as u32)
    })
}

fn atomics(device: &Device) -> Result<()> {
    let total = 8 * BLOCK;
    let expected = [
        (0..total).sum(),
        total - 1,
        0xfffff,
        (total as f32 / 2.).to_bits(),
        total % 100,
        8 * (0..BLOCK).sum::<u32>(),
    ];
    in_each_dialect(device, "atomics", LaunchConfig::new(8, BLOCK), |out| {
        assert_eq!(out[..6], expected)
    })
}

fn fences(device: &Device) -> Result<()> {
    in_each_dialect(device, "last_block_sums", LaunchConfig::new(40, 2), |out| {
        assert_eq!(out[0], (1..=40).sum())
    })
}

fn blocks_that_wait(device: &Device) -> Result<()> {
    in_each_dialect(device, "chained_blocks", LaunchConfig::new(40, 2), |out| {
        assert_eq!(out[2..42], Vec::from_iter((0..40).map(|it| it * it)))
    })
}

fn warps_that_wait(device: &Device) -> Result<()> {
    expect(device, "waiting_within_a_block", |_, _| 42)
}

fn lockstep_through_volatile(device: &Device) -> Result<()> {
    expect(device, "lockstep_through_volatile", |_, _| (0..32).sum())
}

fn malloc_and_free(device: &Device) -> Result<()> {
    expect(device, "heap", |me, _| me % 8 * me)
}

fn a_sum_by_shuffles(device: &Device) -> Result<()> {
    let out = run(device, "language.cu", "block_sum", LaunchConfig::new(1, 256))?;
    assert_eq!([out[0], out[32], out[1]], [496, 1520, (0..256).sum()]);
    Ok(())
}

fn a_lock_within_a_warp(device: &Device) -> Result<()> {
    assert_eq!(run(device, "language.cu", "spin_lock", RAGGED)?[..2], [0, (0..2 * BLOCK).sum()]);
    Ok(())
}

fn native_waves(device: &Device) -> Result<()> {
    let size = device.info().wave_size;
    let expected = (0..128).map(|me| {
        (me / size * size..).take(size as usize).sum::<u32>() << 16 | (size / 2) << 8 | size
    });
    assert_eq!(
        run(device, "language.hip", "native_wave", LaunchConfig::new(1, 128))?,
        Vec::from_iter(expected)
    );
    Ok(())
}

fn amd_assembly(device: &Device) -> Result<()> {
    let outcome = run(device, "language.hip", "amd_assembly", LaunchConfig::new(1, 3));
    match device.info().kind {
        DeviceKind::Cpu => assert_error(
            outcome,
            &["`amd_assembly` cannot run on the CPU", "language.hip:", "v_mov_b32"],
        ),
        _ => assert_eq!(outcome?, [0, 1, 2]),
    }
    Ok(())
}

/// Runs itself again, to read what that process prints.
fn printf(device: &Device) -> Result<()> {
    const IS_CHILD: &str = "HIPSHIM_TEST_CHILD";
    if std::env::var_os(IS_CHILD).is_some() {
        return in_each_dialect(device, "greet", RAGGED, |_| ());
    }
    let (name, dialects) = if device.info().kind == DeviceKind::Cuda {
        ("cuda", 1)
    } else {
        (device.info().target.as_str(), 2)
    };
    let child = Command::new(std::env::current_exe().unwrap())
        .arg(format!("{name}::language::printf"))
        .env(IS_CHILD, "1")
        .output();
    let printed = String::from_utf8(child.unwrap().stdout).unwrap();
    assert_eq!(
        printed.matches("thread 1 says hello:  2.50 -1099511627776%\n").count(),
        dialects,
        "{printed}"
    );
    Ok(())
}
