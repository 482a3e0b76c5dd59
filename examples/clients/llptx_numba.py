"""Makes Numba compile with llptx's libNVVM. Tested with Numba 0.61 and numba-cuda 0.5.

    import llptx_numba
    llptx_numba.install("path/to/libnvvm.so.4")

Run as a script with that path, it checks a kernel against NumPy, which needs no GPU.
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numba
import numpy as np
from numba import cuda
from numba.cuda import cuda_paths


def install(library):
    """Call this before the first kernel is compiled."""
    paths = cuda_paths.get_cuda_paths()
    paths["nvvm"] = paths["nvvm"]._replace(info=os.path.abspath(library))


def launch(kernel, grid, block, *args, shared=0, llptx=os.environ.get("LLPTX", "llptx"), **options):
    """Runs a Python function as a kernel with `llptx run`, and updates its contiguous arrays in place."""
    ptx, _ = cuda.compile_ptx(kernel, tuple(map(numba.typeof, args)), **{"cc": (8, 0), **options})
    with tempfile.TemporaryDirectory() as folder:
        words, arrays = [], {}
        for arg in map(np.asarray, args):
            if arg.ndim == 0:
                words.append(f"{arg.dtype.kind}{arg.itemsize * 8}:{arg}")
                continue
            # Numba passes an array as: owner, parent, size, item size, data, shape, strides.
            words += ["u64:0", "u64:0", f"i64:{arg.size}", f"i64:{arg.itemsize}"]
            path = Path(folder, f"arg{len(words)}.npy")
            np.save(path, arg)
            arrays[path] = arg
            words += [path, *(f"i64:{n}" for n in arg.shape + arg.strides)]
        shape = lambda extents: ",".join(map(str, np.atleast_1d(extents)))
        subprocess.run([llptx, "run", "-", "--grid", shape(grid), "--block", shape(block), "--shared", str(shared),
                        "--out", folder, *words], input=ptx.encode(), check=True)
        for path, array in arrays.items():
            array[...] = np.load(path)


if __name__ == "__main__":
    import math

    def damped(t, rate, y):
        for i in range(cuda.grid(1), len(t), cuda.gridsize(1)):
            y[i] = math.exp(-rate * t[i]) * math.cos(t[i])

    install(sys.argv[1])
    t = np.linspace(0, 20, 1000)
    y = np.zeros_like(t)
    launch(damped, 4, 128, t, 0.25, y)
    np.testing.assert_allclose(y, np.exp(-0.25 * t) * np.cos(t), rtol=1e-13)
    print("the kernel agrees with NumPy")
