//! Warps a test card through a texture, and writes it as a PNG: `cargo run -p warp [FILE]`.

use hipshim::Device;
use hipshim::texture::{AddressMode, D2, Filter, Sampler};

mod kernels {
    hipshim::include_kernels!("warp");
}

const CARD: usize = 128;
const SIZE: usize = 600;

/// Dark and bright squares, redder to the right and bluer toward the bottom.
fn card_pixel(index: usize) -> [u8; 4] {
    let (x, y) = (index % CARD, index / CARD);
    let dimming = if (x / 16 + y / 16).is_multiple_of(2) { 1 } else { 3 };
    [2 * x, 160, 2 * y, 255].map(|level| (level / dimming) as u8)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).unwrap_or("warp.png".into());
    let device = Device::best()?;
    let (kernels, stream) = (kernels::Kernels::load(&device)?, device.default_stream());

    let card =
        stream.clone_htoa(D2(CARD, CARD), &Vec::from_iter((0..CARD * CARD).map(card_pixel)))?;
    let sampler = Sampler {
        address: [AddressMode::Mirror; 3],
        filter: Filter::Linear,
        normalized_coordinates: true,
        normalized_reads: true,
        ..Sampler::default()
    };
    let mut warped = stream.alloc_array::<[u8; 4], _>(D2(SIZE, SIZE))?;
    let arguments =
        (&stream.texture(&card, sampler)?, &mut stream.surface(&mut warped)?, SIZE as i32);
    // SAFETY: each thread writes its own pixel, and the surface drops writes outside it.
    unsafe { kernels.swirl.launch(&stream, (SIZE, SIZE), arguments) }?;
    let pixels = stream.clone_atoh(&warped)?;

    let mut encoder = png::Encoder::new(std::fs::File::create(&path)?, SIZE as u32, SIZE as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    println!("{device} wrote {}", path.display());
    Ok(())
}
