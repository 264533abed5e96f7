"""The job of gpu-check.sh: holds nearly all of a GPU's memory, and computes until a file appears.

It fails if a result or the memory that it holds ever changes, or if another context takes memory.
"""

import os
import statistics
import sys
import time

import torch

MIB = 1 << 20
LEFT_FREE = 700 * MIB  # Room for a context, so that one made by mistake would show.

matrix = torch.randn(4096, 4096, device="cuda")
expected = matrix @ matrix
torch.equal(matrix @ matrix, expected)
free, total = torch.cuda.mem_get_info()
held = torch.full(((free - LEFT_FREE) // MIB, MIB), 7, dtype=torch.uint8, device="cuda")
free = least_free = torch.cuda.mem_get_info()[0]
print(f"running with {free // MIB} of {total // MIB} MiB free")

steps = []
while not os.path.exists(sys.argv[1]):
    start = time.perf_counter()
    if not torch.equal(matrix @ matrix, expected):
        sys.exit("a product changed")
    steps.append((time.perf_counter() - start) * 1000)
    least_free = min(least_free, torch.cuda.mem_get_info()[0])

print(f"{len(steps)} equal products: median {statistics.median(steps):.1f} ms, slowest {max(steps):.1f} ms")
print(f"free memory never fell below {least_free // MIB} MiB")
if any(bool((rows != 7).any()) for rows in held.split(64)):
    sys.exit("held memory changed")
if free - least_free > 64 * MIB:
    sys.exit("something else took GPU memory")
