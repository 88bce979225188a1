//! Seeded random kernels, against a simple reference.

use crate::program::{INPUT_LEN, Program, SEEDS};
use crate::reference::run_block;
use hipshim::{Device, LaunchConfig, Result};

mod kernels {
    hipshim::include_kernels!("generated");
}

crate::tests! {
    All: random_kernels_agree_with_the_reference;
}

const BLOCKS: u32 = 3;

fn random_kernels_agree_with_the_reference(device: &Device) -> Result<()> {
    let (stream, module) = (device.default_stream(), device.load_module(&kernels::IMAGE)?);
    let mut wrong = Vec::new();
    for seed in SEEDS {
        let (program, input) = (Program::new(seed), crate::random::<u32>(INPUT_LEN as usize, seed));
        let expected: Vec<u32> =
            (0..BLOCKS).flat_map(|block| run_block(&program, block, &input)).collect();
        let (input, mut output) =
            (stream.clone_htod(&input)?, stream.alloc_zeros::<u32>(expected.len())?);
        let (function, config) = (
            module.load_function(&format!("generated_{seed}"))?,
            LaunchConfig { block_dim: program.block, ..LaunchConfig::new(BLOCKS, 1) },
        );
        // SAFETY: each index is reduced to its array's length, and each thread writes its own results.
        unsafe { stream.launch_builder(&function).arg(&input).arg(&mut output).launch(config) }?;
        wrong.extend((stream.clone_dtoh(&output)? != expected).then_some(seed));
    }
    assert!(wrong.is_empty(), "the kernels of these seeds disagree: {wrong:?}");
    Ok(())
}
