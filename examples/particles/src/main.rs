//! Steps particles on the best device, and checks the result against the same steps in Rust.

use hipshim::{Device, Float3, Float4, Result};
use kernels::{Kernels, Particle};

mod kernels {
    hipshim::include_kernels!("particles");
}

const WIDTH: usize = 40;
const HEIGHT: usize = 8;
const COUNT: usize = WIDTH * HEIGHT;
const STEPS: usize = 12;
/// With this step and these winds all arithmetic is exact, so every device gives the same bits.
const TIME: f32 = 0.125;
const WINDS: [Float4; 4] = [
    Float4::new(-8., -9., 0., 0.),
    Float4::new(2., -9., 1., 0.),
    Float4::new(-3., -8., 0., 0.),
    Float4::new(5., -7., 2., 0.),
];

fn on_device(device: &Device) -> Result<Vec<Particle>> {
    let (kernels, stream) = (Kernels::load(device)?, device.default_stream());
    let (mut particles, mut leftmost) =
        (stream.alloc_zeros(COUNT)?, stream.clone_htod(&[i32::MAX])?);
    kernels.winds.write_as(&stream, &WINDS)?;
    // SAFETY: each kernel stays within the count that it is given.
    unsafe {
        kernels.place.launch(
            &stream,
            (WIDTH, HEIGHT),
            (WIDTH as u32, HEIGHT as u32, &mut particles),
        )?;
        for _ in 0..STEPS {
            kernels.advance.launch(&stream, COUNT, (COUNT, TIME, &mut particles))?;
        }
        let threads = COUNT.min(kernels.align_left.max_threads()?);
        kernels.align_left.launch(&stream, threads, (COUNT, &mut leftmost, &mut particles))?;
    }
    stream.clone_dtoh(&particles)
}

fn on_host() -> Vec<Particle> {
    let follow = |number: usize| {
        let (mut position, mut velocity, mut bounces) = (
            Float3::new((number % WIDTH) as f32, (number / WIDTH) as f32, 0.),
            Float3::new(0., 0., 1.),
            0,
        );
        for _ in 0..STEPS {
            let wind = WINDS[(position.y as usize / 2).min(3)];
            velocity += Float3::new(wind.x, wind.y, wind.z) * TIME;
            position += velocity * TIME;
            if position.y < 0. {
                (position.y, velocity.y, bounces) = (-position.y, -velocity.y, bounces + 1);
            }
        }
        Particle { position, velocity, bounces }
    };
    let mut particles: Vec<Particle> = (0..COUNT).map(follow).collect();
    let leftmost =
        particles.iter().map(|particle| particle.position.x.floor()).fold(f32::MAX, f32::min);
    particles.iter_mut().for_each(|particle| particle.position.x -= leftmost);
    particles
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let particles = on_device(&device)?;
    assert_eq!(particles, on_host());
    let bounces: u32 = particles.iter().map(|particle| particle.bounces).sum();
    println!("{device}: {COUNT} particles bounced {bounces} times, as they did on the host");
    Ok(())
}

#[test]
fn the_device_agrees_with_the_host() -> Result<()> {
    main()
}
