//! Whole routines in inline PTX. The probes have the single instructions.

use hipshim::{Device, LaunchConfig, Result};
use num_bigint::BigUint;

mod kernels {
    hipshim::include_kernels!("montgomery");
}
use kernels::Number;

crate::tests! { All: montgomery_products_match_a_big_integer_library; }

fn number(value: &BigUint) -> Number {
    let digits = value.to_u32_digits();
    Number { limbs: std::array::from_fn(|index| digits.get(index).copied().unwrap_or(0)) }
}

fn montgomery_products_match_a_big_integer_library(device: &Device) -> Result<()> {
    let (stream, kernels) = (device.default_stream(), kernels::Kernels::load(device)?);
    let power = |bits: u32| BigUint::from(1u8) << bits;
    // The field of secp256k1, whose sums need the bit above the top limb.
    let modulus = power(256) - power(32) - 977u32;
    let inverse = number(&modulus.modinv(&power(32)).unwrap()).limbs[0].wrapping_neg();
    let mut random = fastrand::Rng::with_seed(256);
    let mut draw = |index: u32| match index {
        0..3 => &modulus - 1u8 - index,
        3..5 => (index - 3).into(),
        _ => BigUint::new((0..8).map(|_| random.u32(..)).collect()) % &modulus,
    };
    let (a, b): (Vec<_>, Vec<_>) =
        (0..200).map(|index| (draw(index % 14), draw(index / 14))).unzip();
    let unscale = power(256).modinv(&modulus).unwrap();
    let expected: Vec<_> =
        a.iter().zip(&b).map(|(a, b)| number(&(a * b * &unscale % &modulus)).limbs).collect();

    let upload =
        |values: &[BigUint]| stream.clone_htod(&values.iter().map(number).collect::<Vec<_>>());
    let (b, config, modulus) = (upload(&b)?, LaunchConfig::new(1, 200), number(&modulus));
    for kernel in [&kernels.with_ptx, &kernels.plain] {
        let mut a = upload(&a)?;
        // SAFETY: each thread has a number in both buffers.
        unsafe { kernel.launch(&stream, config, (&mut a, &b, modulus, inverse)) }?;
        assert_eq!(stream.clone_dtoh(&a)?.iter().map(|it| it.limbs).collect::<Vec<_>>(), expected);
    }
    Ok(())
}
