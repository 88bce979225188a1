//! What an NVIDIA GPU gave. With `HIPSHIM_RECORD` set to a folder, one writes new recordings there.

use hipshim::{Device, DeviceKind};
use miniz_oxide::{deflate, inflate};
use std::path::Path;

/// The recording of this name, which is `found` itself where that has just been recorded.
pub fn recorded<T: bytemuck::Pod>(device: &Device, name: &str, found: &[T]) -> Vec<T> {
    let file = format!("{name}.deflate");
    if let Some(folder) =
        std::env::var_os("HIPSHIM_RECORD").filter(|_| device.info().kind == DeviceKind::Cuda)
    {
        let packed = deflate::compress_to_vec(bytemuck::cast_slice(found), 10);
        let path = Path::new(&folder).join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, packed).unwrap();
        return found.to_vec();
    }
    // Cargo runs a test in its package's folder.
    let packed = std::fs::read(Path::new("recorded").join(file)).unwrap();
    bytemuck::pod_collect_to_vec(&inflate::decompress_to_vec(&packed).unwrap())
}
