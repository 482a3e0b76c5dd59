; y = a*x + y, as a front end writes it before any optimisation.
;
;   llptx compile --cpu sm_90 examples/saxpy.ll

target triple = "nvptx64-nvidia-cuda"

define internal i32 @global_index() {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %block, %size
  %i = add i32 %first, %thread
  ret i32 %i
}

define void @saxpy(float %a, ptr noalias %x, ptr noalias %y, i32 %n) {
entry:
  %i.slot = alloca i32
  %index = call i32 @global_index()
  store i32 %index, ptr %i.slot
  %inside = icmp slt i32 %index, %n
  br i1 %inside, label %work, label %done

work:
  %i = load i32, ptr %i.slot
  %xi = getelementptr inbounds float, ptr %x, i32 %i
  %yi = getelementptr inbounds float, ptr %y, i32 %i
  %from = load float, ptr %xi
  %old = load float, ptr %yi
  %scaled = fmul contract float %a, %from
  %new = fadd contract float %scaled, %old
  store float %new, ptr %yi
  br label %done

done:
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr @saxpy, !"kernel", i32 1, !"maxntidx", i32 256}
