"""Times CuPy and PyTorch on the rows of convolve.cpp, in microseconds for a run among many."""

import time
from collections.abc import Callable

import cupy
import cupyx.scipy.ndimage
import torch

ROWS = [("float32", 256, 3), ("float32", 4096, 3), ("float32", 4096, 7), ("float32", 4096, 15),
        ("uint8", 256, 5), ("uint8", 4096, 5)]
RUNS = 20


def microseconds(run: Callable[[], object]) -> str:
    run()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(RUNS):
        run()
    torch.cuda.synchronize()
    return f"{(time.perf_counter() - start) / RUNS * 1e6:.1f}"


def time_row(dtype: str, side: int, taps: int) -> None:
    image = (torch.rand(1, 1, side, side, device="cuda") * 255).to(getattr(torch, dtype))
    weights = torch.rand(1, 1, taps, taps, device="cuda") / taps**2
    pixels, factors = cupy.from_dlpack(image[0, 0]), cupy.from_dlpack(weights[0, 0])
    out = cupy.empty_like(pixels)
    by_cupy = microseconds(lambda: cupyx.scipy.ndimage.correlate(pixels, factors, out, "constant"))
    by_torch = "-"
    if dtype == "float32":
        by_torch = microseconds(lambda: torch.conv2d(image, weights, padding=taps // 2))
    print(f"| {dtype} {side}x{side} by {taps}x{taps} | {by_cupy} | {by_torch} |", flush=True)


torch.backends.cudnn.benchmark = True
torch.backends.cudnn.allow_tf32 = False
print("| Size | CuPy | PyTorch |\n|---|--:|--:|")
for row in ROWS:
    time_row(*row)
