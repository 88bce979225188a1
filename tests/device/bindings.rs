//! Typed kernels and variables, launches by name, and linked sources.

use crate::assert_error;
use hipshim::param::{Lending, Null};
use hipshim::{
    Bf162, Device, DeviceKind, Float2, Float3, Float4, LaunchConfig, Result, SymbolKind, bf16, f16,
};
use kernels::{Kernels, Mode, Pack_short_3, Settings, Span};

pub mod kernels {
    hipshim::include_kernels!("bindings");
}

mod linked {
    hipshim::include_kernels!("linked");
}

crate::tests! {
    All: values_arrive_whole pointers_have_their_spellings every_kind_of_kernel_is_typed variables_are_in_stream_order
        a_module_lists_its_contents a_launch_by_name_is_checked a_kernel_that_the_target_lacks_is_an_error
        linked_files_share_functions_and_variables;
}

const ONE: LaunchConfig = LaunchConfig::new(1, 1);

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct OwnStruct([i32; 2]);

fn settings() -> Settings {
    Settings {
        mode: Mode::Multiply,
        scale: 2.5,
        shift: Float3::new(0., 0., 3.),
        taps: [0, 0, -4],
        is_on: true.into(),
    }
}

fn values_arrive_whole(device: &Device) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let mut out = stream.alloc_zeros(13)?;
    let (vector, half, pair) = (
        Float4::new(0., 0., 0., 6.),
        f16::from_f32(0.5),
        Bf162::new(bf16::ZERO, bf16::from_f32(8.)),
    );
    let arguments = (
        65,
        settings(),
        true,
        OwnStruct([0, 5]),
        vector,
        half,
        pair,
        Pack_short_3 { all: [0, 9, 0] },
        1 << 40,
        &mut out,
    );
    // SAFETY: each thread writes one element.
    unsafe { kernels.by_value.launch(&stream, LaunchConfig::new(1, 13), arguments) }?;
    assert_eq!(
        stream.clone_dtoh(&out)?,
        [65., 7., 2.5, 3., -4., 1., 1., 5., 6., 0.5, 8., 9., 2f64.powi(40)]
    );
    Ok(())
}

fn pointers_have_their_spellings(device: &Device) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let (ten, bytes, mut out) =
        (stream.clone_htod(&[10])?, stream.clone_htod(&[3u8])?, stream.alloc_zeros::<i32>(2)?);
    let (mut both, mut sum) = (stream.clone_htod(&[1f32, 2.])?, stream.alloc_zeros(1)?);
    // SAFETY: each kernel stays within these lengths, and `saxpy` reads an element before it writes it.
    unsafe {
        kernels.pointers.launch(&stream, ONE, (Null, &bytes, out.slice_mut(..1)))?;
        kernels.pointers.launch(&stream, ONE, (Some(&ten), bytes.slice(..), out.slice_mut(1..)))?;
        let in_place = both.in_place();
        kernels.saxpy.launch(
            &stream,
            LaunchConfig::for_num_elems(2),
            (2, 2., in_place, in_place),
        )?;
        kernels.through_a_struct.launch(
            &stream,
            ONE,
            Lending((Span { values: both.device_ptr(), len: 2 }, &mut sum), (&both,)),
        )?;
    }
    assert_eq!((stream.clone_dtoh(&out)?, stream.clone_dtoh(&sum)?), (vec![2, 13], vec![9.]));
    Ok(())
}

fn every_kind_of_kernel_is_typed(device: &Device) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let (mut ints, mut float, mut long) =
        (stream.alloc_zeros(3)?, stream.clone_htod(&[2.])?, stream.clone_htod(&[4])?);
    let mut pair = stream.alloc_zeros(1)?;
    // SAFETY: each kernel uses one element.
    unsafe {
        kernels.set_int_ptr.launch(&stream, ONE, (&mut ints,))?;
        kernels.negate_int.launch(&stream, ONE, (&mut ints,))?;
        kernels.bindings_origin.launch(&stream, ONE, (ints.slice_mut(1..),))?;
        kernels.more_bindings_origin.launch(&stream, ONE, (ints.slice_mut(2..),))?;
        kernels.set_float2_ptr_float.launch(&stream, ONE, (&mut pair, 1.5))?;
        kernels.math_scale_float_3.launch(&stream, ONE, (&mut float,))?;
        kernels.math_scale_long_minus_2.launch(&stream, ONE, (&mut long,))?;
    }
    assert_eq!(stream.clone_dtoh(&ints)?, [-1, 1, 2]);
    assert_eq!(
        (stream.ldg(&pair, 0)?, stream.ldg(&float, 0)?, stream.ldg(&long, 0)?),
        (Float2::splat(1.5), 6., -8)
    );
    Ok(())
}

fn variables_are_in_stream_order(device: &Device) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let mut out = stream.alloc_zeros(8)?;
    // SAFETY: each thread writes one element.
    unsafe {
        kernels.weigh.launch(&stream, LaunchConfig::new(1, 4), (&mut out,))?;
        kernels.weights.write_at(&device.new_stream()?, 2, &[30., 40.])?;
        kernels.weigh.launch(&stream, LaunchConfig::new(1, 4), (out.slice_mut(4..),))?;
    }
    assert_eq!(kernels.launches.read(&device.new_stream()?)?, 42);
    assert_eq!(stream.clone_dtoh(&out)?, [1., 2., 3., 4., 1., 2., 30., 40.]);
    assert_error(kernels.weights.write(&stream, &[0.; 5]), &["5 elements do not fit in 4"]);

    kernels.never_read.write(&stream, &settings())?;
    assert_eq!(kernels.never_read.read(&stream)?, settings());
    assert_eq!(Kernels::load(device)?.weights.read(&stream)?, [1., 2., 3., 4.]);
    Ok(())
}

fn a_module_lists_its_contents(device: &Device) -> Result<()> {
    let symbols: Vec<_> = Kernels::load(device)?
        .module()
        .symbols()
        .map(|symbol| (symbol.name, symbol.kind))
        .collect();
    let mut variables: Vec<_> =
        symbols.iter().filter(|(_, kind)| *kind != SymbolKind::Kernel).copied().collect();
    variables.sort_by_key(|(name, _)| *name);
    assert_eq!(
        variables,
        [
            ("launches", SymbolKind::Variable),
            ("never_read", SymbolKind::Constant),
            ("weights", SymbolKind::Constant)
        ]
    );
    assert!(
        symbols.contains(&("saxpy", SymbolKind::Kernel))
            && symbols.contains(&("math::scale<float, 3>(float*)", SymbolKind::Kernel))
    );
    Ok(())
}

fn a_launch_by_name_is_checked(device: &Device) -> Result<()> {
    let (module, stream) = (device.load_module(&kernels::IMAGE)?, device.default_stream());
    let (saxpy, x, mut y) =
        (module.load_function("saxpy")?, stream.clone_htod(&[3f32])?, stream.clone_htod(&[1f32])?);
    // SAFETY: the wrong launches are refused, and the right one stays below `n`.
    unsafe {
        assert_error(
            stream.launch_builder(&saxpy).arg(&1).arg(&2f32).arg(&x).launch(ONE),
            &["`saxpy`", "takes 4 arguments, not 3"],
        );
        assert_error(
            stream.launch_builder(&saxpy).arg(&1).arg(&2f64).arg(&x).arg(&mut y).launch(ONE),
            &["argument 2 takes 4 bytes, not 8"],
        );
        stream.launch_builder(&saxpy).arg(&1).arg(&2f32).arg(&x).arg(&mut y).launch(ONE)?;
    }
    assert_eq!(stream.clone_dtoh(&y)?, [7.]);
    assert_error(module.load_function("saxpi"), &["no kernel `saxpi`"]);
    assert_error(module.load_function("set"), &["set(int*)", "set(float2*, float)"]);
    assert_error(
        module.load_function("origin"),
        &["kernels/bindings.cu", "kernels/more_bindings.cu"],
    );
    Ok(())
}

fn a_kernel_that_the_target_lacks_is_an_error(device: &Device) -> Result<()> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let mut out = stream.alloc_zeros(1)?;
    // SAFETY: the kernel writes one element.
    let outcome = unsafe { kernels.only_on_wave32.launch(&stream, ONE, (&mut out,)) };
    if device.info().target == "cpu:wave32" {
        assert_eq!(outcome.and_then(|()| stream.ldg(&out, 0))?, 32);
    } else {
        assert_error(outcome, &["`only_on_wave32`", "was not compiled for"]);
    }
    Ok(())
}

fn linked_files_share_functions_and_variables(device: &Device) -> Result<()> {
    let (kernels, stream) = (linked::Kernels::load(device)?, device.default_stream());
    let mut out = stream.alloc_zeros(3)?;
    kernels.factor.write(&stream, &10)?;
    // SAFETY: each thread writes one element.
    unsafe {
        kernels.use_library.launch(&stream, LaunchConfig::new(1, 2), (&mut out,))?;
        kernels.parent.launch(&stream, ONE, (out.slice_mut(2..),))?;
    }
    // Only NVIDIA launches the child.
    assert_eq!(
        stream.clone_dtoh(&out)?,
        [210, 220, if device.info().kind == DeviceKind::Cuda { 2 } else { -1 }]
    );
    Ok(())
}
