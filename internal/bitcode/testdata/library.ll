; A library, of which @outer needs all but @unused and @spare.
source_filename = "library.ll"
target triple = "nvptx64-nvidia-cuda"

@scale = internal addrspace(1) constant i32 3, align 4
@spare = addrspace(1) global i32 0, align 4

define i32 @unused() {
  %x = load i32, i32 addrspace(1)* @spare, align 4
  ret i32 %x
}

define i32 @outer(i32 %x) {
  %y = call i32 @inner(i32 %x)
  %z = call i32 @llvm.ctpop.i32(i32 %y)
  ret i32 %z
}

define internal i32 @inner(i32 %x) {
  %scale = load i32, i32 addrspace(1)* @scale, align 4
  %y = mul i32 %x, %scale
  ret i32 %y
}

declare i32 @llvm.ctpop.i32(i32)
