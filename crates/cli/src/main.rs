//! The `hipshim` command.

mod cc;
mod doctor;

use clap::Parser;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// CUDA-style kernels on AMD GPUs.
#[derive(Parser)]
#[command(name = "hipshim", version)]
enum Command {
    /// Shows the toolchain and the GPUs, and how to get what is missing.
    Doctor,
    /// Compiles a .cu or .hip file for AMD GPUs.
    Cc(cc::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Doctor => doctor::run(),
        Command::Cc(arguments) => cc::run(&arguments),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
