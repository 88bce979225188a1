use crate::Result;
use crate::arguments::{Arguments, is_amd};
use hipshim_build::FileReport;
use std::io::{Write, stdout};
use std::sync::atomic::{AtomicUsize, Ordering};

pub const HELP: &str = "\
  --json                  Prints the reports as JSON
  --offload-arch TARGETS  Such as gfx942. By default HIPSHIM_ARCH's, or this machine's GPUs
  nvcc's flags            Those of the project's own build, such as -I and -D";

/// The first few, without their parameters.
fn names<'a>(all: impl IntoIterator<Item = &'a String>) -> String {
    const MOST: usize = 6;
    let all: Vec<&str> = all.into_iter().filter_map(|name| name.split('(').next()).collect();
    match all.split_at_checked(MOST) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => all.join(", "),
    }
}

fn verdict(report: &FileReport) -> String {
    format!("{}: {}", report.file, if report.builds { "builds" } else { "does not build" })
}

fn describe(report: &FileReport) -> String {
    let mut lines = vec![verdict(report)];
    if !report.kernels.is_empty() {
        lines.push(format!("kernels ({}): {}", report.kernels.len(), names(&report.kernels)));
    }
    let hidden: Vec<String> =
        report.hidden_kernels.iter().map(|(name, number)| format!("{name} at {number}")).collect();
    if !hidden.is_empty() {
        lines.push(format!("hidden by __CUDA_ARCH__: {}", names(&hidden)));
    }
    lines.extend(
        report
            .slow_paths
            .iter()
            .map(|(path, kernels)| format!("slow on {path}, in {}", names(kernels))),
    );
    lines.extend(report.shared_memory.iter().map(|excess| format!("shared memory on {excess}")));
    lines.extend(report.blocker.iter().flat_map(|it| {
        [format!("blocker on {}: {}", it.target, it.error), format!("fix: {}", it.fix)]
    }));
    lines.join("\n  ") + "\n"
}

pub fn run(words: &[String]) -> Result<()> {
    let mut arguments = Arguments::read(words, &["--json"])?;
    arguments.choose_targets(is_amd)?;
    let (is_json, Arguments { mut build, paths, rest, .. }) = (arguments.has("--json"), arguments);
    for path in paths {
        if path.is_dir() {
            build.dir(&path).include(&path)
        } else {
            build.file(path)
        };
    }
    let (scratch, done) = (tempfile::tempdir()?, AtomicUsize::new(0));
    let progress = |report: &FileReport, total| {
        eprintln!("[{}/{total}] {}", done.fetch_add(1, Ordering::Relaxed) + 1, verdict(report))
    };
    let reports = build.flags(rest).out_dir(scratch.path()).survey(progress)?;
    let text = if is_json {
        serde_json::to_string_pretty(&reports)? + "\n"
    } else {
        reports.iter().map(describe).collect()
    };
    stdout().write_all(text.as_bytes())?;
    match reports.iter().filter(|report| !report.builds).count() {
        0 => Ok(()),
        failed => Err(format!("{failed} of {} files do not build", reports.len()).into()),
    }
}
