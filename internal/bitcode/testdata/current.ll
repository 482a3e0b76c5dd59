; Each kind of global, constant and instruction of LLVM 22.
source_filename = "current.ll"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

module asm "// a note"

%Pair = type { i32, float }
%Packed = type <{ i8, i64 }>

$group = comdat any

@pair = protected addrspace(1) externally_initialized global %Pair { i32 -5, float 1.5 }, section "data", align 16
@packed = internal unnamed_addr constant %Packed <{ i8 1, i64 -9223372036854775808 }>
@text = private constant [3 x i8] c"hi\00"
@halves = addrspace(4) constant [2 x half] [half 0xH3C00, half 0xHFC00]
@wide = weak_odr global { i128, fp128, bfloat } { i128 -18446744073709551617, fp128 0xL00000000000000003FFF000000000000, bfloat 0xR3F80 }, comdat($group)
@lanes = global [2 x <2 x i16>] [<2 x i16> <i16 1, i16 2>, <2 x i16> splat (i16 7)]
@tile = addrspace(3) global [4 x double] undef
@self = global [2 x ptr] [ptr getelementptr inbounds nuw (i8, ptr @self, i64 8), ptr addrspacecast (ptr addrspace(1) @pair to ptr)]
@number = thread_local(localexec) global i64 add (i64 ptrtoint (ptr @text to i64), i64 1)
@maybe = extern_weak global i32

@other = weak alias i32 (i32, i32), ptr @integers

define hidden range(i32 0, 100) i32 @integers(i32 noundef signext %a, i32 %b) nounwind memory(none) {
entry:
  %sum = add nuw nsw i32 %a, %b
  %quotient = sdiv exact i32 %sum, 3
  %bits = or disjoint i32 %quotient, 1024
  %long = zext nneg i32 %bits to i64
  %short = trunc nuw i64 %long to i16
  %less = icmp samesign ult i16 %short, 9
  %fixed = freeze i1 %less
  br i1 %fixed, label %loop, label %done

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  switch i32 %next, label %loop [
    i32 7, label %done
    i32 -1, label %never
  ], !llvm.loop !0

never:
  unreachable

done:
  %result = phi i32 [ %a, %entry ], [ %i, %loop ]
  ret i32 %result
}

define fastcc <2 x float> @floats(<4 x float> nofpclass(nan inf) %v, double %d) "denormal-fp-math"="ieee" {
  %negated = fneg nnan <4 x float> %v
  %product = fmul contract afn <4 x float> %negated, %v
  %lane = extractelement <4 x float> %product, i32 1
  %narrow = fptrunc fast double %d to float
  %greater = fcmp nsz ogt float %lane, %narrow
  %chosen = select reassoc i1 %greater, float %lane, float 0x7FF8000000000000
  %changed = insertelement <4 x float> %v, float %chosen, i64 0
  %two = shufflevector <4 x float> %changed, <4 x float> poison, <2 x i32> <i32 0, i32 poison>
  ret <2 x float> %two
}

define ptx_kernel void @memory(ptr byval(%Pair) align 8 captures(none) %in, ptr addrspace(1) noalias dereferenceable(8) %out) {
  %slot = alloca %Pair, i32 2, align 16
  %whole = load volatile %Pair, ptr %in, align 8
  %first = extractvalue %Pair %whole, 0
  %changed = insertvalue %Pair %whole, float 2.0, 1
  store %Pair %changed, ptr %slot, align 4, !nontemporal !2
  %field = getelementptr inbounds %Pair, ptr addrspace(1) %out, i32 %first, i32 1
  %many = getelementptr i8, ptr %slot, <2 x i64> <i64 0, i64 4>
  %old = atomicrmw volatile fadd ptr addrspace(1) %field, float 1.0 syncscope("block") acq_rel, align 4
  %swapped = cmpxchg weak ptr addrspace(1) %out, i32 %first, i32 0 syncscope("singlethread") seq_cst acquire, align 8
  %seen = load atomic i32, ptr addrspace(1) %out acquire, align 4
  store atomic i32 %seen, ptr addrspace(1) %out syncscope("device") release, align 4
  fence syncscope("cluster") seq_cst
  %clock = call i32 asm sideeffect "mov.u32 $0, %clock;", "=r,~{memory}"()
  %printed = tail call i32 (ptr, ...) @print(ptr nonnull @text, i32 %clock, double 1.0) [ "tag"(i32 %seen) ]
  ret void
}

declare i32 @print(ptr, ...)

!notes = !{!3}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 2}
!2 = !{i32 1}
!3 = !{!"a compiler", null, ptr @integers}
