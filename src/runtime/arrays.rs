//! Arrays, and texture and surface objects.

use super::status::{Outcome, Status};
use super::{Out, devices, give, memory, streams};
use crate::backend::Rows;
use crate::context::Context;
use crate::texture::{
    AddressMode, ArrayLayout, Channel, Filter, Format, Object, Region, Sampling, Storage,
};
use crate::{Result, Stream, lock};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

const LAYERED: u32 = 1;
const CUBEMAP: u32 = 4;

/// `cudaChannelFormatDesc`: the bits of each channel, and their kind.
type ChannelFormat = [i32; 5];

/// `cudaResourceDesc`. Each kind uses the fields that it has.
#[repr(C)]
struct Resource {
    kind: u32,
    start: u64,
    format: ChannelFormat,
    /// The bytes of linear memory, or the width.
    size: usize,
    height: usize,
    pitch: usize,
}

/// The start of `cudaTextureDesc`.
#[repr(C)]
struct TextureDescription {
    address: [u32; 3],
    filter: u32,
    read_mode: u32,
    is_srgb: u32,
    border: [u32; 4],
    normalized_coordinates: u32,
}

/// An array's handle is its address.
static ARRAYS: Mutex<BTreeMap<u64, Arc<Storage>>> = Mutex::new(BTreeMap::new());
/// By the context's address, whether it is a surface, and the handle.
static OBJECTS: Mutex<BTreeMap<(usize, bool, u64), Object>> = Mutex::new(BTreeMap::new());

pub fn reset(context: &Context) {
    lock(&OBJECTS).retain(|_, object| !std::ptr::eq(object.span().context, context));
    lock(&ARRAYS).retain(|_, array| !std::ptr::eq(array.span().context, context));
}

fn array(handle: u64) -> Outcome<Arc<Storage>> {
    lock(&ARRAYS).get(&handle).cloned().ok_or(Status::INVALID_HANDLE)
}

fn format(&[x, y, z, w, kind]: &ChannelFormat) -> Outcome<Format> {
    let channels = [1, 2, 4]
        .into_iter()
        .find(|&count| (0..4).map(|it| if it < count { x } else { 0 }).eq([x, y, z, w]));
    let channel = match (kind, x) {
        (0, 8 | 16 | 32) => Some(Channel::Signed),
        (1, 8 | 16 | 32) => Some(Channel::Unsigned),
        (2, 16 | 32) => Some(Channel::Float),
        _ => None,
    };
    let (channel, channels) = channel.zip(channels).ok_or(Status::INVALID_CHANNEL_DESCRIPTOR)?;
    Ok(Format { channel, channel_bytes: x as u8 / 8, channels })
}

fn sampling(description: &TextureDescription, format: Format) -> Outcome<Sampling> {
    use AddressMode::*;
    let sampling = Sampling {
        address: description.address.map(|mode| [Wrap, Clamp, Mirror, Border][mode as usize % 4]),
        filter: if description.filter == 0 { Filter::Point } else { Filter::Linear },
        normalized_coordinates: description.normalized_coordinates != 0,
        normalized_reads: description.read_mode != 0,
        border: description.border,
    };
    match () {
        () if description.is_srgb != 0 => Err(Status::NOT_SUPPORTED),
        () if !sampling.can_read(format) => Err(Status::INVALID_NORMALIZATION),
        () if !sampling.can_filter(format) => Err(Status::INVALID_FILTER),
        () => Ok(sampling),
    }
}

/// Makes an object on a stream of its own, so that it is ready for any other.
fn keep(out: Out<u64>, is_surface: bool, make: impl FnOnce(&Stream) -> Result<Object>) -> Outcome {
    let stream = Stream::new(devices::usable()?)?;
    let object = make(&stream)?;
    stream.synchronize()?;
    give(out, object.handle)?;
    lock(&OBJECTS)
        .insert((std::ptr::from_ref(stream.context()) as usize, is_surface, object.handle), object);
    Ok(())
}

exports! {
    fn allocate_array(out: Out<u64>, channels: Option<&ChannelFormat>, extent: &[usize; 3], flags: u32) {
        if flags & CUBEMAP != 0 {
            return Err(Status::NOT_SUPPORTED);
        }
        let (&[width, height, depth], is_layered) = (extent, flags & LAYERED != 0);
        let layout = ArrayLayout {
            format: format(channels.ok_or(Status::INVALID_VALUE)?)?,
            size: [width, height.max(1), depth.max(usize::from(!is_layered))],
            axes: if depth > 0 && !is_layered { 3 } else { 1 + usize::from(height > 0) },
            is_layered,
        };
        let array = Arc::new(Storage::new(&Stream::new(devices::usable()?)?, layout, true)?);
        let handle = Arc::as_ptr(&array) as u64;
        give(out, handle)?;
        lock(&ARRAYS).insert(handle, array);
        Ok(())
    }

    fn cudaFreeArray(handle: u64) {
        let found = lock(&ARRAYS).remove(&handle);
        match found {
            Some(array) => Ok(streams::synchronize_all(array.span().context)?),
            None if handle == 0 => Ok(()),
            None => Err(Status::INVALID_VALUE),
        }
    }

    fn cudaArrayGetInfo(channels: Out<ChannelFormat>, extent: Out<[usize; 3]>, flags: Out<u32>, handle: u64) {
        let ArrayLayout { format, size: [width, height, depth], axes, is_layered } = array(handle)?.layout;
        let bits = |channel| if channel < format.channels { 8 * i32::from(format.channel_bytes) } else { 0 };
        // Each result is optional.
        give(channels, [bits(0), bits(1), bits(2), bits(3), format.channel as i32]).ok();
        give(extent, [width, if axes > 1 { height } else { 0 }, if axes > 2 || is_layered { depth } else { 0 }]).ok();
        give(flags, is_layered.into()).ok();
        Ok(())
    }

    fn copy_array(handle: u64, region: &Region, is_to_array: bool, raw: usize, waits: bool) {
        let (stream, array, [width, height, depth]) = (streams::ready(raw)?, array(handle)?, region.size);
        if region.size.contains(&0) {
            return Ok(());
        }
        stream.refuse_captured_host()?;
        memory::check_rows(region.rows, width, region.plane_rows.saturating_mul(depth - 1).saturating_add(height))?;
        // SAFETY: the caller owes the memory until the copy is done.
        unsafe { array.copy(&stream, region, None, is_to_array) }?;
        if waits { Ok(stream.synchronize()?) } else { Ok(()) }
    }

    fn cudaCreateTextureObject(out: Out<u64>, resource: Option<&Resource>, description: Option<&TextureDescription>, view: usize) {
        let (resource, description) = resource.zip(description).ok_or(Status::INVALID_VALUE)?;
        match resource.kind {
            0 if view == 0 => {
                let array = array(resource.start)?;
                let sampling = sampling(description, array.layout.format)?;
                keep(out, false, |stream| Object::array_texture(stream, &array, &sampling))
            }
            2 if view == 0 => {
                let format = format(&resource.format)?;
                let (sampling, len) = (sampling(description, format)?, resource.size / format.bytes());
                keep(out, false, |stream| Object::linear_texture(stream, resource.start, len, format, &sampling))
            }
            3 if view == 0 => {
                let (format, rows) = (format(&resource.format)?, Rows { address: resource.start, pitch: resource.pitch });
                let (sampling, size) = (sampling(description, format)?, [resource.size, resource.height]);
                keep(out, false, |stream| Object::pitched_texture(stream, rows, size, format, &sampling))
            }
            _ => Err(Status::NOT_SUPPORTED),
        }
    }

    fn cudaCreateSurfaceObject(out: Out<u64>, resource: Option<&Resource>) {
        let array = array(resource.filter(|it| it.kind == 0).ok_or(Status::INVALID_VALUE)?.start)?;
        keep(out, true, |stream| Object::surface(stream, &array))
    }

    fn destroy_object(handle: u64, is_surface: bool) {
        let context = devices::usable()?;
        let found = lock(&OBJECTS).remove(&(std::ptr::from_ref(context) as usize, is_surface, handle));
        match found {
            // Host code's launches do not say which objects they use.
            Some(_object) => Ok(streams::synchronize_all(context)?),
            None if handle == 0 => Ok(()),
            None => Err(Status::INVALID_VALUE),
        }
    }
}
