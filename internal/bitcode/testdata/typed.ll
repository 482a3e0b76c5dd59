; Typed pointers, old attributes and calls to llvm.dbg.*, as LLVM 7 to 14 write them.
source_filename = "typed.ll"
target triple = "nvptx64-nvidia-cuda"

%Node = type { %Node addrspace(1)*, [2 x i32] }

@node = addrspace(1) global %Node { %Node addrspace(1)* @node, [2 x i32] [i32 1, i32 2] }, align 8
@second = global i32 addrspace(1)* getelementptr inbounds (%Node, %Node addrspace(1)* @node, i64 0, i32 1, i64 1), align 8

define i32 @walk(%Node* nocapture readonly %n, i32 (i32)* %f) argmemonly nounwind !dbg !3 {
entry:
  br label %define

use:
  %old = atomicrmw add i32* %p, i32 %x monotonic
  %y = call i32 %f(i32 %old), !dbg !6
  ret i32 %y, !dbg !6

define:
  %p = getelementptr %Node, %Node* %n, i64 0, i32 1, i64 0
  %x = load i32, i32* %p, align 4
  call void @llvm.dbg.value(metadata i32 %x, metadata !5, metadata !DIExpression(DW_OP_plus_uconst, 1)), !dbg !6
  %scaled = fmul fast double 1.0, 2.0
  br label %use
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "typed.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "walk", scope: !1, file: !1, line: 3, type: !4, isLocal: false, isDefinition: true, scopeLine: 4, isOptimized: true, unit: !0)
!4 = !DISubroutineType(types: !{!7})
!5 = !DILocalVariable(name: "x", scope: !3, file: !1, line: 5, type: !7)
!6 = !DILocation(line: 5, column: 2, scope: !3)
!7 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Sign", size: 32, elements: !{!8, !9})
!8 = !DIEnumerator(name: "Minus", value: -1)
!9 = !DIEnumerator(name: "Plus", value: 3)
