//! Finds this machine's GPUs without starting a GPU runtime.

use crate::Target;
use std::path::Path;
use std::process::Command;

/// The target of each AMD GPU that the kernel driver lists.
pub fn amd_gpus() -> Vec<Target> {
    amd_gpus_in(Path::new("/sys/class/kfd/kfd/topology/nodes"))
}

fn amd_gpus_in(nodes: &Path) -> Vec<Target> {
    let target = |node: walkdir::DirEntry| {
        let properties = std::fs::read_to_string(node.path().join("properties")).ok()?;
        let version =
            properties.lines().find_map(|line| line.strip_prefix("gfx_target_version "))?;
        // Two decimal digits each for the minor version and the stepping. Processors have zero.
        let version = version.trim().parse::<u32>().ok().filter(|&version| version != 0)?;
        Some(Target::Amd(format!(
            "gfx{}{:x}{:x}",
            version / 10_000,
            version / 100 % 100,
            version % 100
        )))
    };
    let nodes = walkdir::WalkDir::new(nodes).min_depth(1).max_depth(1).sort_by_file_name();
    nodes.into_iter().flatten().filter_map(target).collect()
}

/// The target of each GPU that `nvidia-smi` lists.
pub fn nvidia_gpus() -> Vec<Target> {
    let query = Command::new("nvidia-smi")
        .args(["--query-gpu=compute_cap", "--format=csv,noheader"])
        .output();
    let listing = query
        .ok()
        .filter(|output| output.status.success())
        .map(|output| output.stdout)
        .unwrap_or_default();
    let target = |line: &str| format!("sm_{}", line.trim().replace('.', "")).parse().ok();
    String::from_utf8_lossy(&listing).lines().filter_map(target).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_drivers_versions_become_targets() {
        let nodes = tempfile::tempdir().unwrap();
        for (node, version) in [0, 90010, 90402, 110000].into_iter().enumerate() {
            let properties = format!("simd_count 4\ngfx_target_version {version}\n");
            crate::files::write(&nodes.path().join(format!("{node}/properties")), properties)
                .unwrap();
        }
        assert_eq!(Target::list(&amd_gpus_in(nodes.path())), "gfx90a,gfx942,gfx1100");
    }
}
