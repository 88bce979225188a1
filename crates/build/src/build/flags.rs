//! Reads nvcc's flags, and gives each compiler what means the same to it.

use super::Build;

/// The newest architecture whose features the device headers have.
const NEWEST_ARCHITECTURE: u32 = 890;

/// nvcc's options that take a value, each with its other names.
const VALUED: [&[&str]; 15] = [
    &["-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code"],
    &["-Xcompiler", "--compiler-options"],
    &["-std", "--std"],
    &["-rdc", "--relocatable-device-code"],
    &["-fmad", "--fmad"],
    &["-D", "--define-macro"],
    &["-U", "--undefine-macro"],
    &["-I", "--include-path"],
    &["-isystem", "--system-include"],
    &["-include", "--pre-include"],
    &["-l", "--library"],
    &["-L", "--library-path"],
    &["--optimize"],
    &["-x", "--x", "-cudart", "--cudart"],
    NVCC_ONLY_VALUED,
];

/// These tune NVIDIA's tools, or allow less accuracy than the other targets give.
const NVCC_ONLY_VALUED: &[&str] = &[
    "-Xptxas",
    "--ptxas-options",
    "-Xcudafe",
    "-Xfatbin",
    "-Xnvlink",
    "-Xlinker",
    "--linker-options",
    "-ccbin",
    "--compiler-bindir",
    "-maxrregcount",
    "--maxrregcount",
    "-ftz",
    "--ftz",
    "-prec-div",
    "--prec-div",
    "-prec-sqrt",
    "--prec-sqrt",
    "-t",
    "--threads",
    "-default-stream",
    "--default-stream",
    "-diag-suppress",
    "--diag-suppress",
    "--Werror",
    "-split-compile",
    "--split-compile",
    "--compress-mode",
    "-static-global-template-stub",
    "--static-global-template-stub",
];

/// Without their dashes, since nvcc takes one or two.
const NVCC_ONLY: [&str; 19] = [
    "use_fast_math",
    "expt-relaxed-constexpr",
    "expt-extended-lambda",
    "extended-lambda",
    "lineinfo",
    "generate-line-info",
    "G",
    "device-debug",
    "extra-device-vectorization",
    "restrict",
    "res-usage",
    "resource-usage",
    "allow-unsupported-compiler",
    "forward-unknown-to-host-compiler",
    "Wno-deprecated-gpu-targets",
    "Wno-deprecated-declarations",
    "m64",
    "Werror=all-warnings",
    "all-warnings",
];

impl Build {
    /// Passes a flag as nvcc spells it, such as `-std=c++20` or `--use_fast_math`.
    ///
    /// A flag's value may follow in the next call. `-D` and `-I` count as [`define`](Self::define) and
    /// [`include`](Self::include). `-arch` and `-gencode` set `__CUDA_ARCH__`, and choose no target.
    /// Any flag that is not nvcc's own goes to both compilers.
    pub fn flag(&mut self, flag: &str) -> &mut Self {
        if let Some(name) = self.open_flag.take() {
            return self.option(&name, flag);
        }
        let is_valued = |name: &str| VALUED.iter().any(|names| names.contains(&name));
        let joined = flag
            .split_at_checked(2)
            .filter(|(name, _)| ["-D", "-U", "-I", "-l", "-L"].contains(name));
        match flag.trim_start_matches('-') {
            _ if is_valued(flag) => self.open_flag = Some(flag.into()),
            bare if NVCC_ONLY.contains(&bare) => _ = self.nvcc_flag(flag),
            "dc" | "device-c" => _ = self.rdc(true),
            "c" | "compile" | "ptx" | "lib" => {}
            _ => match flag.split_once(['=', ' ']).filter(|(name, _)| is_valued(name)).or(joined) {
                Some((name, value)) => _ = self.option(name, value.trim_start()),
                None => _ = self.hipcc_flag(flag).nvcc_flag(flag),
            },
        }
        self
    }

    /// Passes several flags, as [`flag`](Self::flag) does.
    pub fn flags(&mut self, flags: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        flags.into_iter().fold(self, |build, flag| build.flag(flag.as_ref()))
    }

    /// Whether the next flag is the value of the last.
    #[doc(hidden)]
    pub fn awaits_value(&self) -> bool {
        self.open_flag.is_some()
    }

    fn option(&mut self, name: &str, value: &str) -> &mut Self {
        let absolute =
            || std::path::absolute(value).map_or(value.into(), |path| path.display().to_string());
        match VALUED.iter().find(|names| names.contains(&name)).map_or(name, |names| names[0]) {
            "-arch" => {
                let numbers = value.split('_').skip(1).filter_map(|rest| {
                    rest.split(|it: char| !it.is_ascii_digit()).next()?.parse::<u16>().ok()
                });
                self.architectures.extend(numbers.map(|number| 10 * u32::from(number)));
            }
            "-Xcompiler" => value
                .split([',', ' '])
                .map(|flag| flag.trim_matches('"'))
                .for_each(|flag| self.host_flag(flag)),
            // The device headers need C++17.
            "-std" if ["c++03", "c++11", "c++14"].contains(&value) => {
                _ = self.nvcc_flag("-std=c++17")
            }
            "-std" => {
                _ = self.hipcc_flag(&format!("-std={value}")).nvcc_flag(&format!("-std={value}"))
            }
            "-rdc" => _ = self.rdc(value == "true"),
            "-fmad" if value == "false" => {
                _ = self.hipcc_flag("-ffp-contract=off").nvcc_flag("-fmad=false")
            }
            "-D" => {
                let (name, text) = value.split_once('=').unwrap_or((value, "1"));
                self.define(name, text);
            }
            "-U" => {
                self.defines.retain(|define| define.name != value);
                self.hipcc_flag(&format!("-U{value}")).nvcc_flag(&format!("-U{value}"));
            }
            "-I" => _ = self.include(value),
            "-isystem" => {
                _ = self
                    .hipcc_flag(&format!("-isystem{}/", absolute()))
                    .nvcc_flag("-isystem")
                    .nvcc_flag(&absolute())
            }
            "-include" => {
                let path =
                    if std::path::Path::new(value).is_file() { absolute() } else { value.into() };
                self.hipcc_flag("-include")
                    .hipcc_flag(&path)
                    .nvcc_flag("-include")
                    .nvcc_flag(&path);
            }
            // hipshim stands in for these.
            "-l" if value.starts_with("cudart")
                || ["cuda", "cudadevrt", "nvToolsExt"].contains(&value) => {}
            "-l" => self.link_flags.push(format!("-l{value}")),
            "-L" => self.link_flags.push(format!("-L{}", absolute())),
            "--optimize" => _ = self.flag(&format!("-O{value}")),
            "-x" | "-fmad" => {}
            _ => _ = self.nvcc_flag(&format!("{name}={value}")),
        }
        self
    }

    fn host_flag(&mut self, flag: &str) {
        match flag.get(..2) {
            None => {}
            Some("-D" | "-U" | "-I") => _ = self.flag(flag),
            _ => {
                self.host_flags.push(flag.into());
                self.nvcc_flag(&format!("-Xcompiler={flag}"));
            }
        }
    }

    /// The newest that the flags name and the headers serve, or else the oldest.
    pub(super) fn claimed_architecture(&self) -> Option<u32> {
        let all = self.architectures.iter().copied();
        all.clone().filter(|&number| number <= NEWEST_ARCHITECTURE).max().or(all.min())
    }
}

#[cfg(test)]
mod tests {
    use super::Build;

    fn read(line: &str) -> Build {
        Build::new().flags(line.split(' ')).clone()
    }

    #[test]
    fn each_compiler_gets_its_own_flags() {
        let build = read(
            "-O3 --use_fast_math -Xcompiler -fPIC,-DA=2 --fmad=false -Xptxas -v -lineinfo -lm -lcudart -rdc=true",
        );
        assert_eq!(build.hipcc_flags, ["-O3", "-ffp-contract=off"]);
        assert_eq!(
            build.nvcc_flags,
            [
                "-O3",
                "--use_fast_math",
                "-Xcompiler=-fPIC",
                "-fmad=false",
                "-Xptxas=-v",
                "-lineinfo"
            ]
        );
        assert_eq!(
            (&build.host_flags[..], &build.link_flags[..]),
            (&["-fPIC".into()][..], &["-lm".into()][..])
        );
        assert_eq!(
            (&*build.defines[0].name, &*build.defines[0].value, build.is_relocatable),
            ("A", "2", true)
        );
    }

    #[test]
    fn architectures_set_the_claim() {
        let claim = |line| read(line).claimed_architecture();
        assert_eq!(
            claim(
                "-gencode arch=compute_70,code=sm_70 -gencode=arch=compute_90a,code=sm_90a -arch sm_80"
            ),
            Some(800)
        );
        assert_eq!((claim("-arch=sm_100f"), claim("-arch=native")), (Some(1000), None));
    }
}
