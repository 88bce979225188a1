"""Runs the gather benchmark on an NVIDIA GPU, then torch.index_select and cupy.take on the same sizes."""

import importlib
import subprocess
import sys
from collections.abc import Callable
from typing import Any

# Neither is installed where this file is only type-checked.
torch: Any = importlib.import_module("torch")
cupy: Any = importlib.import_module("cupy")

LOOKUPS = 1 << 25
ROUNDS = 10


def microseconds(work: Callable[[], object]) -> float:
    work()
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(ROUNDS):
        work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1e3 / ROUNDS


def best_peer(size: int, power: int) -> float:
    """An element is a row of the CUDA scalar that a vector of its size has."""
    word = next(word for word in (8, 4, 2, 1) if size % word == 0 and (word, size) != (8, 16))
    kind = {8: torch.float64, 4: torch.float32, 2: torch.float16, 1: torch.uint8}[word]
    row = () if size == word else (size // word,)
    table = torch.zeros((1 << power, *row), dtype=kind, device="cuda")
    output = torch.empty((LOOKUPS, *row), dtype=kind, device="cuda")
    indices = torch.randint(1 << power, (LOOKUPS,), dtype=torch.int32, device="cuda")
    views = [cupy.asarray(tensor) for tensor in (table, indices, output)]
    return min(
        microseconds(lambda: torch.index_select(table, 0, indices, out=output)),
        microseconds(lambda: cupy.take(views[0], views[1], axis=0, out=views[2])),
    )


def main() -> None:
    ours = subprocess.run([sys.argv[1]], check=True, stdout=subprocess.PIPE, text=True).stdout
    source, target = torch.empty((2, 1 << 30), dtype=torch.uint8, device="cuda")
    bandwidth = (2 << 30) / microseconds(lambda: target.copy_(source))
    print(f"{torch.cuda.get_device_name()}: a copy moves {bandwidth / 1e6:.2f} TB/s.")
    print("Microseconds of hipshim, then of the better peer.\n")
    print(
        "| Bytes | Of copy bandwidth | 2¹² | 2¹⁶ | 2²⁰ | 2²⁴ | 2²⁷ |\n" + "|---" * 7 + "|", end=""
    )
    for line in ours.splitlines():
        size, power, time = (float(word) for word in line.split())
        if power == 12:
            print(f"\n| {size:.0f} | {(4 + size) * LOOKUPS / time / bandwidth:.0%} |", end="")
        print(f" {time:.0f}, {best_peer(int(size), int(power)):.0f} |", end="")
    print()


if __name__ == "__main__":
    main()
