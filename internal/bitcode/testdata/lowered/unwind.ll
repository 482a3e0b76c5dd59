; Exception handling, which both readers turn into plain control flow.
source_filename = "unwind.ll"
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"

declare i32 @personality(...)

define i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}
define ptx_kernel void @k(ptr %out, i32 %x) personality ptr @personality {
entry:
  %y = invoke i32 @twice(i32 %x) to label %returned unwind label %thrown
returned:
  %z = add i32 %y, 1
  store i32 %z, ptr %out
  ret void
thrown:
  %seen = phi i32 [ %x, %entry ]
  %e = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  store i32 %seen, ptr %out
  resume { ptr, i32 } %e
}
