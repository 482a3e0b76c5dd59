; Debug information as Clang writes it for a small C function.
source_filename = "debug.c"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64"

@total = dso_local local_unnamed_addr global i32 0, align 4, !dbg !0

define dso_local i32 @visit(ptr noundef readonly captures(none) %item) local_unnamed_addr !dbg !16 {
entry:
    #dbg_value(ptr %item, !33, !DIExpression(), !37)
  %0 = load i32, ptr %item, align 8, !dbg !38
    #dbg_value(i32 %0, !39, !DIExpression(), !44)
  %mul.i = shl nsw i32 %0, 1, !dbg !46
    #dbg_value(i32 %mul.i, !34, !DIExpression(), !47)
  %1 = load i32, ptr @total, align 4, !dbg !48
  %add = add nsw i32 %1, %mul.i, !dbg !49
  store i32 %add, ptr @total, align 4, !dbg !50
    #dbg_label(!36, !51)
  ret i32 %add, !dbg !52
}

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!11, !12, !13, !14, !15}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "total", scope: !2, file: !3, line: 3, type: !6, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !4, globals: !10, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "debug.c", directory: "/src")
!4 = !{!5}
!5 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Sign", file: !3, line: 1, baseType: !6, size: 32, elements: !7)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !{!8, !9}
!8 = !DIEnumerator(name: "Minus", value: -1)
!9 = !DIEnumerator(name: "Plus", value: 1)
!10 = !{!0}
!11 = !{i32 7, !"Dwarf Version", i32 5}
!12 = !{i32 2, !"Debug Info Version", i32 3}
!13 = !{i32 1, !"wchar_size", i32 4}
!14 = !{i32 7, !"frame-pointer", i32 2}
!15 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!16 = distinct !DISubprogram(name: "visit", scope: !3, file: !3, line: 5, type: !17, scopeLine: 5, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !32, keyInstructions: true)
!17 = !DISubroutineType(types: !18)
!18 = !{!6, !19}
!19 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !20, size: 64)
!20 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Item", file: !3, line: 2, size: 192, elements: !21)
!21 = !{!22, !23, !25, !31}
!22 = !DIDerivedType(tag: DW_TAG_member, name: "sign", scope: !20, file: !3, line: 2, baseType: !5, size: 32)
!23 = !DIDerivedType(tag: DW_TAG_member, name: "bits", scope: !20, file: !3, line: 2, baseType: !24, size: 3, offset: 32, flags: DIFlagBitField, extraData: i64 32)
!24 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!25 = !DIDerivedType(tag: DW_TAG_member, name: "weights", scope: !20, file: !3, line: 2, baseType: !26, size: 64, offset: 64)
!26 = !DICompositeType(tag: DW_TAG_array_type, baseType: !27, size: 64, elements: !29)
!27 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !28)
!28 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!29 = !{!30}
!30 = !DISubrange(count: 2)
!31 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !20, file: !3, line: 2, baseType: !19, size: 64, offset: 128)
!32 = !{!33, !34, !36}
!33 = !DILocalVariable(name: "item", arg: 1, scope: !16, file: !3, line: 5, type: !19)
!34 = !DILocalVariable(name: "local", scope: !35, file: !3, line: 6, type: !6)
!35 = distinct !DILexicalBlock(scope: !16, file: !3, line: 6, column: 3)
!36 = !DILabel(scope: !16, name: "done", file: !3, line: 7, column: 1)
!37 = !DILocation(line: 0, scope: !16)
!38 = !DILocation(line: 6, column: 29, scope: !35)
!39 = !DILocalVariable(name: "x", arg: 1, scope: !40, file: !3, line: 4, type: !6)
!40 = distinct !DISubprogram(name: "twice", scope: !3, file: !3, line: 4, type: !41, scopeLine: 4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !43, keyInstructions: true)
!41 = !DISubroutineType(types: !42)
!42 = !{!6, !6}
!43 = !{!39}
!44 = !DILocation(line: 0, scope: !40, inlinedAt: !45)
!45 = distinct !DILocation(line: 6, column: 17, scope: !35)
!46 = !DILocation(line: 4, column: 43, scope: !40, inlinedAt: !45, atomGroup: 1, atomRank: 2)
!47 = !DILocation(line: 0, scope: !35)
!48 = !DILocation(line: 6, column: 42, scope: !35)
!49 = !DILocation(line: 6, column: 42, scope: !35, atomGroup: 2, atomRank: 2)
!50 = !DILocation(line: 6, column: 42, scope: !35, atomGroup: 2, atomRank: 1)
!51 = !DILocation(line: 7, column: 1, scope: !16)
!52 = !DILocation(line: 8, column: 3, scope: !16, atomGroup: 3, atomRank: 1)
