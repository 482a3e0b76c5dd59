"""Makes Triton compile with llptx. Tested with Triton 3.6.

    import llptx_triton
    llptx_triton.install()

Run as a script, it compiles a kernel to a cubin each way, which needs no GPU.
"""
import os
import subprocess

from triton._C.libtriton import llvm
from triton.backends.nvidia.compiler import CUDABackend

_ORIGINAL = llvm.translate_to_asm, llvm.optimize_module, CUDABackend.hash


def install(optimizer=True, llptx=os.environ.get("LLPTX", "llptx")):
    """Replaces LLVM's code generator and, unless optimizer is false, its optimiser too."""

    def run(*args, text=""):
        done = subprocess.run([llptx, *args], input=text, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def translate(text, triple, cpu, features, flags, fuse, is_object):
        if optimizer:
            return run("compile", "--cpu", cpu, "--ptx", features.removeprefix("+ptx"), f"--fma={fuse}", text=text)
        return run("llc", f"-mtriple={triple}", f"-mcpu={cpu}", f"-mattr={features}", "-nvptx-short-ptr",
                   f"-fp-contract={'fast' if fuse else 'off'}", *(f"-{flag}" for flag in flags), text=text)

    uninstall()
    llvm.translate_to_asm = translate
    if optimizer:
        llvm.optimize_module = lambda *args: None
    # Triton's cache must not hand back what another back end made.
    mark = f"{run('version')}{optimizer}"
    CUDABackend.hash = lambda backend: _ORIGINAL[2](backend) + mark


def uninstall():
    llvm.translate_to_asm, llvm.optimize_module, CUDABackend.hash = _ORIGINAL


if __name__ == "__main__":
    import time

    import triton
    import triton.language as tl
    from triton.backends.compiler import GPUTarget

    @triton.jit
    def softmax(x, y, columns, BLOCK: tl.constexpr):
        offsets = tl.program_id(0) * columns + tl.arange(0, BLOCK)
        inside = tl.arange(0, BLOCK) < columns
        row = tl.load(x + offsets, mask=inside, other=-float("inf"))
        weights = tl.exp(row - tl.max(row))
        tl.store(y + offsets, weights / tl.sum(weights), mask=inside)

    triton.knobs.compilation.always_compile = True
    source = triton.compiler.ASTSource(softmax, dict(x="*fp32", y="*fp32", columns="i32", BLOCK="constexpr"), dict(BLOCK=4096))
    for name, choose in ("LLVM", uninstall), ("llptx llc", lambda: install(optimizer=False)), ("llptx compile", install):
        choose()
        for _ in range(2):  # the first compile also warms Triton up
            start = time.perf_counter()
            cubin = triton.compile(source, target=GPUTarget("cuda", 80, 32)).asm["cubin"]
        print(f"{name:14} {(time.perf_counter() - start) * 1e3:5.0f} ms, a cubin of {len(cubin)} bytes")
