//! Runs `runtime.cu`, whose `main` is this program's, on the best device.
#![no_main]

use hipshim as _;
