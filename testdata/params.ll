; Each kernel gets a struct whose 64 words are 100 to 163, and runs on four threads, each of which
; writes one word. The line before a kernel gives the struct's lowering on sm_90, and those words.

%T = type { [4 x i32], [60 x i32] }

define internal void @result(ptr %out, i32 %v) alwaysinline {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %slot = getelementptr inbounds i32, ptr %out, i32 %t
  store i32 %v, ptr %slot
  ret void
}

define internal i32 @own(ptr %p) noinline {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = getelementptr inbounds i32, ptr %p, i32 %t
  %v = load i32, ptr %a
  ret i32 %v
}

define internal i32 @delegate(ptr %p) noinline {
  %rest = getelementptr inbounds i32, ptr %p, i32 8
  %v = call i32 @own(ptr %rest)
  ret i32 %v
}

define internal i32 @by_value(ptr byval(%T) align 4 %p) noinline {
  %v = call i32 @own(ptr %p)
  ret i32 %v
}

; It waits between its write and its read, so threads that shared the struct would see each other.
define internal i32 @bump(ptr %p) noinline convergent {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %old = load volatile i32, ptr %p
  %new = add i32 %old, %t
  store volatile i32 %new, ptr %p
  call void @llvm.nvvm.barrier0()
  %v = load volatile i32, ptr %p
  ret i32 %v
}

define internal i32 @bump_by_value(ptr byval(%T) align 4 %p) noinline convergent {
  %v = call i32 @bump(ptr %p)
  ret i32 %v
}

@reader = global ptr @own

; in-place: 104 105 106 107
define ptx_kernel void @indexed(ptr byval(%T) align 4 %p, ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = getelementptr inbounds %T, ptr %p, i32 0, i32 1, i32 %t
  %v = load i32, ptr %a
  call void @result(ptr %out, i32 %v)
  ret void
}

; in-place: 100 163 163 163
define ptx_kernel void @selected(ptr byval(%T) align 4 %p, ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %t, 0
  %last = getelementptr inbounds i32, ptr %p, i32 63
  %a = select i1 %first, ptr %p, ptr %last
  %v = load i32, ptr %a
  call void @result(ptr %out, i32 %v)
  ret void
}

; in-place: 100 201 303 406
define ptx_kernel void @walked(ptr byval(%T) align 4 %p, ptr %out) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %end = getelementptr inbounds i32, ptr %p, i32 %t
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %v = load i32, ptr %at
  %total = add i32 %sum, %v
  %next = getelementptr inbounds i32, ptr %at, i32 1
  %more = icmp ne ptr %at, %end
  br i1 %more, label %loop, label %done
done:
  call void @result(ptr %out, i32 %total)
  ret void
}

; in-place: 100 101 102 103
define ptx_kernel void @cast_there_and_back(ptr byval(%T) align 4 %p, ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %there = addrspacecast ptr %p to ptr addrspace(101)
  %a = getelementptr inbounds i32, ptr addrspace(101) %there, i32 %t
  %back = addrspacecast ptr addrspace(101) %a to ptr
  %v = load i32, ptr %back
  call void @result(ptr %out, i32 %v)
  ret void
}

; in-place: 110 111 112 113
define ptx_kernel void @copied_out(ptr byval(%T) align 4 %p, ptr %out) {
  %from = getelementptr inbounds i32, ptr %p, i32 10
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %out, ptr align 4 %from, i64 16, i1 false)
  ret void
}

; in-place: 104 105 106 107
define ptx_kernel void @copied_to_a_local(ptr byval(%T) align 4 %p, ptr %out) {
  %copy = alloca %T, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %p, i64 256, i1 false)
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = getelementptr inbounds %T, ptr %copy, i32 0, i32 1, i32 %t
  %v = load i32, ptr %a
  call void @result(ptr %out, i32 %v)
  ret void
}

; value: 100 101 102 103
define ptx_kernel void @spilled([64 x i32] %p, ptr %out) {
  %copy = alloca [64 x i32], align 4
  store [64 x i32] %p, ptr %copy
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = getelementptr inbounds i32, ptr %copy, i32 %t
  %v = load i32, ptr %a
  call void @result(ptr %out, i32 %v)
  ret void
}

; grid-constant: 108 109 110 111
define ptx_kernel void @callee_only_reads(ptr byval(%T) align 4 %p, ptr %out) {
  %v = call i32 @delegate(ptr %p)
  call void @result(ptr %out, i32 %v)
  ret void
}

; grid-constant: 100 101 102 103
define ptx_kernel void @passed_on_by_value(ptr byval(%T) align 4 %p, ptr %out) {
  %v = call i32 @by_value(ptr byval(%T) align 4 %p)
  call void @result(ptr %out, i32 %v)
  ret void
}

; grid-constant: 200 201 202 203
define ptx_kernel void @callee_writes_its_own_copy(ptr byval(%T) align 4 %p, ptr %out) {
  %v = call i32 @bump_by_value(ptr byval(%T) align 4 %p)
  %first = load i32, ptr %p
  %sum = add i32 %v, %first
  call void @result(ptr %out, i32 %sum)
  ret void
}

; grid-constant: 100 101 102 103
define ptx_kernel void @promised_constant(ptr byval(%T) align 4 "nvvm.grid_constant" %p, ptr %out) {
  %f = load ptr, ptr @reader
  %v = call i32 %f(ptr %p)
  call void @result(ptr %out, i32 %v)
  ret void
}

; grid-constant: 100 101 102 103
define ptx_kernel void @read_only_and_not_captured(ptr byval(%T) align 4 %p, ptr %out) {
  %f = load ptr, ptr @reader
  %v = call i32 %f(ptr readonly captures(none) %p)
  call void @result(ptr %out, i32 %v)
  ret void
}

; partial-copy: 204 206 208 210
define ptx_kernel void @one_field_written(ptr byval(%T) align 4 %p, ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %old = load i32, ptr %p
  %new = add i32 %old, %t
  store i32 %new, ptr %p
  call void @llvm.nvvm.barrier0()
  %a = getelementptr inbounds %T, ptr %p, i32 0, i32 1, i32 %t
  %entry = load i32, ptr %a
  %field = load i32, ptr %p
  %sum = add i32 %entry, %field
  call void @result(ptr %out, i32 %sum)
  ret void
}

; partial-copy: 101 105 101 101
define ptx_kernel void @small_array_written(ptr byval(%T) align 4 %p, ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = and i32 %t, 3
  %from = getelementptr inbounds %T, ptr %p, i32 0, i32 1, i32 %i
  %to = getelementptr inbounds i32, ptr %p, i32 %i
  %entry = load i32, ptr %from
  store i32 %entry, ptr %to
  call void @llvm.nvvm.barrier0()
  %second = getelementptr inbounds i32, ptr %p, i32 1
  %v = load i32, ptr %second
  call void @result(ptr %out, i32 %v)
  ret void
}

; copy: 100 101 102 103
define ptx_kernel void @each_thread_has_its_own(ptr byval(%T) align 4 %p, ptr %out) {
  %v = call i32 @bump(ptr %p)
  call void @result(ptr %out, i32 %v)
  ret void
}

; copy: 100 101 102 103
define ptx_kernel void @escapes(ptr byval(%T) align 4 %p, ptr %out) {
  %f = load ptr, ptr @reader
  %v = call i32 %f(ptr %p)
  call void @result(ptr %out, i32 %v)
  ret void
}

; in-place: 100 101 102 103
define ptx_kernel void @typed_in_the_parameter_space(ptr addrspace(101) byval(%T) align 4 %p, ptr %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = getelementptr inbounds i32, ptr addrspace(101) %p, i32 %t
  %v = load i32, ptr addrspace(101) %a
  call void @result(ptr %out, i32 %v)
  ret void
}

; copy: 100 101 102 103
define ptx_kernel void @typed_in_the_local_space(ptr addrspace(5) byval(%T) align 4 %p, ptr %out) {
  %generic = addrspacecast ptr addrspace(5) %p to ptr
  %v = call i32 @bump(ptr %generic)
  call void @result(ptr %out, i32 %v)
  ret void
}
