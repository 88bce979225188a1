//! The `hipshim` command.

mod arguments;
mod cc;
mod check;
mod doctor;
#[cfg(feature = "run")]
mod run;

use clap::Parser;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(clap::Args)]
struct Words {
    /// Sources and flags, in any order.
    #[arg(required = true, allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

/// CUDA-style kernels on AMD GPUs.
#[derive(Parser)]
#[command(name = "hipshim", version)]
enum Command {
    /// Shows the toolchain and the GPUs, and how to get what is missing.
    Doctor,
    /// Compiles .cu or .hip files.
    #[command(after_help = cc::HELP)]
    Cc(Words),
    /// Reports what in a folder ports, what is emulated and what does not build.
    #[command(after_help = check::HELP)]
    Check(Words),
    /// Builds a whole CUDA program, and runs it on the best device.
    #[cfg(feature = "run")]
    #[command(after_help = run::HELP)]
    Run(Words),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Doctor => doctor::run(),
        Command::Cc(Words { words }) => cc::run(&words),
        Command::Check(Words { words }) => check::run(&words),
        #[cfg(feature = "run")]
        Command::Run(Words { words }) => run::run(&words),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
