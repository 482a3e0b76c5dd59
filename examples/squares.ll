; Each thread writes the square of its index.
;
;   llptx run examples/squares.ll --block 8 'i32[8]'

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @squares(ptr %out) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %square = mul i32 %i, %i
  %slot = getelementptr inbounds i32, ptr %out, i32 %i
  store i32 %square, ptr %slot
  ret void
}
