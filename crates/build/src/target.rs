use crate::{Error, Result};
use std::fmt;
use std::str::FromStr;

/// A device that code is built for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// An AMD GPU, with any feature suffixes: `gfx942`, `gfx90a:xnack-`.
    Amd(String),
    /// An NVIDIA GPU: `sm_90` for machine code and PTX, `compute_90` for PTX alone.
    Nvidia(String),
    /// The CPU device.
    Cpu {
        /// The lanes of the AMD GPU that it stands for: 32 or 64.
        wave_size: u32,
    },
}

impl Target {
    /// Reads names between commas, semicolons or spaces. A repeated name counts once.
    pub fn parse_list(list: &str) -> Result<Vec<Self>> {
        let mut targets = Vec::new();
        for name in list
            .split(|it: char| it == ',' || it == ';' || it.is_whitespace())
            .filter(|it| !it.is_empty())
        {
            let target = name.parse()?;
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        Ok(targets)
    }

    pub(crate) fn list(targets: &[Self]) -> String {
        targets.iter().map(Self::to_string).collect::<Vec<_>>().join(",")
    }

    /// The processor whose device pass hipcc runs for this target.
    pub(crate) fn offload_arch(&self) -> Option<&str> {
        match self {
            Self::Amd(name) => Some(name),
            // Every supported ROCm has these two.
            Self::Cpu { wave_size: 32 } => Some("gfx1030"),
            Self::Cpu { .. } => Some("gfx90a"),
            Self::Nvidia(_) => None,
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.to_ascii_lowercase();
        let is_model = |model: &str| {
            model.starts_with(|it: char| it.is_ascii_digit())
                && model.bytes().all(|it| it.is_ascii_alphanumeric())
        };
        let mut parts = name.split(':');
        let is_amd = parts.next().and_then(|it| it.strip_prefix("gfx")).is_some_and(is_model)
            && parts
                .all(|feature| matches!(feature, "xnack+" | "xnack-" | "sramecc+" | "sramecc-"));
        match name.as_str() {
            "cpu" | "cpu:wave64" => Ok(Self::Cpu { wave_size: 64 }),
            "cpu:wave32" => Ok(Self::Cpu { wave_size: 32 }),
            _ if is_amd => Ok(Self::Amd(name)),
            _ if name
                .strip_prefix("sm_")
                .or(name.strip_prefix("compute_"))
                .is_some_and(is_model) =>
            {
                Ok(Self::Nvidia(name))
            }
            _ => Err(Error::Target(format!(
                "`{text}` is not a target. Targets look like gfx942, gfx90a:xnack-, sm_90, compute_75, cpu or cpu:wave32."
            ))),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Amd(name) | Self::Nvidia(name) => f.write_str(name),
            Self::Cpu { wave_size } => write!(f, "cpu:wave{wave_size}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_take_the_separators_that_people_use() {
        let targets =
            Target::parse_list(" gfx90a:xnack-; GFX1100,sm_90 cpu,,cpu:wave64 cpu:wave32 ")
                .unwrap();
        assert_eq!(Target::list(&targets), "gfx90a:xnack-,gfx1100,sm_90,cpu:wave64,cpu:wave32");
    }

    #[test]
    fn other_names_are_refused() {
        for name in ["mi300", "gfx", "gfx90a:fast", "gfx90a$(id)", "sm90", "cpu:wave16"] {
            let message = Target::parse_list(name).unwrap_err().to_string();
            assert!(message.starts_with(&format!("`{name}` is not a target")), "{message}");
        }
    }
}
