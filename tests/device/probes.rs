//! CUDA's functions, against what an NVIDIA GPU gave. `kernels/probes/probe.h` has the format.

use hipshim::{Device, LaunchConfig, Result};

mod kernels {
    hipshim::include_kernels!("probes");
}

const MAX_ROWS: usize = 600;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Row {
    text: [u8; 112],
    exponent_bits: u16,
    fraction_bits: u16,
    ulps: u32,
    absolute: f64,
    values: [u64; 256],
}

impl Row {
    fn text(&self) -> String {
        String::from_utf8_lossy(&self.text).trim_end_matches('\0').into()
    }

    fn number(&self, bits: u64) -> f64 {
        if self.fraction_bits == 23 {
            f32::from_bits(bits as u32).into()
        } else {
            f64::from_bits(bits)
        }
    }

    fn floats_match(&self, a: u64, b: u64) -> bool {
        let sign = 1u64 << (self.exponent_bits + self.fraction_bits);
        let (infinity, size) = (sign - (1 << self.fraction_bits), |bits: u64| bits & (sign - 1));
        if size(a) > infinity || size(b) > infinity {
            return size(a) > infinity && size(b) > infinity;
        }
        // Each zero has a place of its own, so that an exact row tells them apart.
        let place = |bits: u64| {
            if bits & sign == 0 { i128::from(size(bits)) } else { -1 - i128::from(size(bits)) }
        };
        place(a).abs_diff(place(b)) <= self.ulps.into()
            || (self.number(a) - self.number(b)).abs() < self.absolute
    }

    fn matches(&self, a: u64, b: u64) -> bool {
        if self.exponent_bits == 0 {
            return a == b;
        }
        let width = usize::from(1 + self.exponent_bits + self.fraction_bits);
        (0..64).step_by(width).all(|shift| self.floats_match(a >> shift, b >> shift))
    }

    fn difference(&self, recorded: &Self) -> Option<String> {
        let pairs = self.values.iter().zip(&recorded.values).enumerate();
        let wrong: Vec<_> = pairs
            .filter(|(_, (a, b))| !self.matches(**a, **b))
            .map(|(thread, (a, b))| format!("{thread}: {a:#x}, not {b:#x}"))
            .collect();
        (!wrong.is_empty()).then(|| {
            format!(
                "{} in {} threads; {}\n",
                self.text(),
                wrong.len(),
                wrong[..wrong.len().min(3)].join("; ")
            )
        })
    }
}

fn probe(device: &Device, name: &str) -> Result<()> {
    let (stream, function) =
        (device.default_stream(), device.load_module(&kernels::IMAGE)?.load_function(name)?);
    let mut buffer = stream.alloc_zeros::<Row>(MAX_ROWS)?;
    // SAFETY: no probe has that many rows.
    unsafe { stream.launch_builder(&function).arg(&mut buffer).launch(LaunchConfig::new(2, 128)) }?;
    let mut rows = stream.clone_dtoh(&buffer)?;
    rows.retain(|row| row.text[0] != 0);

    let recorded = crate::recordings::recorded(device, name, &rows);
    assert!(
        !rows.is_empty() && rows.iter().map(Row::text).eq(recorded.iter().map(Row::text)),
        "the probe has changed; record it again"
    );
    let differences: String =
        rows.iter().zip(&recorded).filter_map(|(row, recorded)| row.difference(recorded)).collect();
    assert!(differences.is_empty(), "\n{differences}");
    Ok(())
}

macro_rules! probes {
    ($($name:ident)*) => {
        $(fn $name(device: &Device) -> Result<()> { probe(device, stringify!($name)) })*
        crate::tests! { All: $($name)*; }
    };
}

probes!(layout shuffle vote integers simd float_rounding double_rounding float_math double_math fast_math fp16 bf16 fp8 atomics memory constants library groups large_tiles collectives polyfills
    ptx_integers ptx_flags ptx_floats ptx_conversions ptx_memory ptx_warps ptx_splices ptx_barriers ptx_matrices fragments);
