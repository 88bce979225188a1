use super::{Search, fingerprint};
use crate::{Error, Result, Target, cargo, shared};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

const SEARCH: Search = Search {
    tool: "hipcc",
    variable: "HIPCC",
    roots: &["HIP_PATH", "ROCM_PATH"],
    usual_root: "/opt/rocm",
    fix: "Install ROCm 5.2 or later (Debian and Ubuntu: apt install hipcc libamdhip64-dev), or set HIPCC to its hipcc.",
};
const OLDEST_VERSION: (u32, u32) = (5, 2);

/// What else changes hipcc's output.
const VARIABLES: [&str; 8] = [
    "HIP_PATH",
    "ROCM_PATH",
    "HIP_CLANG_PATH",
    "DEVICE_LIB_PATH",
    "HIP_DEVICE_LIB_PATH",
    "HIPCC_COMPILE_FLAGS_APPEND",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
];

/// ROCm's compiler driver, and the clang behind it.
#[derive(Clone, Debug)]
pub struct Hipcc {
    path: PathBuf,
    clang: PathBuf,
    version: (u32, u32),
    description: String,
    pub(crate) identity: String,
}

/// Naming a processor keeps hipcc from probing for a GPU, which is noisy without one.
fn command(path: &Path, processor: &str) -> Command {
    let mut command = Command::new(path);
    // hipcc would take an empty one for the current folder.
    for name in
        VARIABLES.iter().filter(|name| std::env::var_os(name).is_some_and(|it| it.is_empty()))
    {
        command.env_remove(name);
    }
    command
        .env("HIP_PLATFORM", "amd")
        .env_remove("HIPCC_VERBOSE")
        .arg(format!("--offload-arch={processor}"));
    command
}

impl Hipcc {
    /// Looks by `HIPCC`, `HIP_PATH`, `ROCM_PATH` and `PATH`, then in `/opt/rocm`.
    pub fn find() -> Result<&'static Self> {
        static FOUND: OnceLock<Hipcc> = OnceLock::new();
        match FOUND.get() {
            Some(found) => Ok(found),
            None => Self::at(SEARCH.find()?).map(|found| FOUND.get_or_init(|| found)),
        }
    }

    fn at(path: PathBuf) -> Result<Self> {
        let ask = |question, programs: &str| {
            let setting = (programs, std::env::var_os("PATH"));
            shared::remember((question, setting), || {
                SEARCH.ask(command(&path, "gfx90a").arg(question))
            })
        };
        let driver = format!("{} {:?}", fingerprint(&path), VARIABLES.map(cargo::variable));
        let clang = PathBuf::from(ask("-print-prog-name=clang", &driver)?);
        let programs = format!("{driver} {}", fingerprint(&clang));
        let report = ask("--version", &programs)?;
        let version = report.split_once("HIP version: ").and_then(|(_, rest)| {
            let mut numbers = rest.split('.').map(str::parse);
            Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
        });
        let description =
            report.lines().filter(|line| line.contains("version")).collect::<Vec<_>>().join(", ");
        let Some(version) = version.filter(|&version| version >= OLDEST_VERSION) else {
            return Err(SEARCH.error(format!(
                "{} is not a hipcc that hipshim can use: {description}",
                path.display()
            )));
        };
        let identity = format!("{report} {programs}");
        Ok(Self { path, clang, version, description, identity })
    }

    /// The program.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The versions of HIP and of clang, as hipcc gives them.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The clang that hipcc drives.
    pub fn clang(&self) -> &Path {
        &self.clang
    }

    /// The folders in which a host compiler finds HIP's headers and clang's own.
    pub fn host_includes(&self) -> Result<Vec<PathBuf>> {
        let own_root = self
            .path
            .canonicalize()
            .ok()
            .and_then(|path| Some(path.parent()?.parent()?.to_owned()));
        let named_roots =
            SEARCH.roots.iter().filter_map(|root| cargo::variable(root).map(PathBuf::from));
        let roots = own_root
            .into_iter()
            .chain(named_roots)
            .chain([SEARCH.usual_root.into(), "/usr".into()]);
        let hip = roots
            .map(|root| root.join("include"))
            .find(|folder| folder.join("hip/hip_runtime_api.h").is_file());
        let hip = hip.ok_or_else(|| {
            SEARCH.error(format!("HIP's headers were not found beside {}.", self.path.display()))
        })?;
        let ask = || SEARCH.ask(Command::new(&self.clang).arg("-print-resource-dir"));
        let resources = shared::remember(("resources", &self.identity), ask)?;
        Ok(vec![hip, Path::new(&resources).join("include")])
    }

    /// A compile of device code alone.
    pub(crate) fn device_command(&self, processor: &str) -> Command {
        let mut command = command(&self.path, processor);
        command.arg("--genco");
        // Older drivers inline every call unless asked not to, which breaks recursion.
        if self.version < (6, 0) {
            command.arg("--hipcc-func-supp");
        }
        command
    }

    /// A compile of host code alone.
    pub(crate) fn host_command(&self, processor: &str) -> Command {
        let mut command = command(&self.path, processor);
        command.args([
            "--cuda-host-only",
            "-nogpulib",
            "-fPIC",
            "-std=c++17",
            "-fno-color-diagnostics",
        ]);
        command
    }

    /// Whether this toolchain can build for `target`, and else why not.
    pub fn check(&self, target: &Target) -> Result<()> {
        let Some(processor) = target.offload_arch() else {
            return Err(Error::Target(format!("hipcc does not build for {target}")));
        };
        // Only success is remembered, since installing a device library mends a failure.
        shared::remember((processor, &self.identity), || self.try_processor(processor, target))
    }

    fn try_processor(&self, processor: &str, target: &Target) -> Result<()> {
        let mut command = self.device_command(processor);
        let output = command
            .args(["-nogpuinc", "-E", "-x", "hip", "/dev/null"])
            .output()
            .map_err(Error::io(&self.path))?;
        if output.status.success() {
            return Ok(());
        }
        let log = String::from_utf8_lossy(&output.stderr);
        let cause = log
            .lines()
            .find_map(|line| line.split_once("error: "))
            .map_or(&*log, |(_, cause)| cause);
        Err(Error::Target(format!(
            "this ROCm ({}) cannot build for {target}: {}\nInstall a ROCm that has it, or set HIPSHIM_ARCH to other targets.",
            self.description,
            cause.split(';').next().unwrap_or_default(),
        )))
    }
}
