; ModuleID = 'scopes.cu'
source_filename = "scopes.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Item = type { %struct.Base, [2 x [3 x float]], i8, ptr }
%struct.Base = type { i16 }

$_ZNK4Item6scaledEi = comdat any

@_ZN6limits4mostE = dso_local addrspace(4) externally_initialized constant i32 100, align 4, !dbg !0
@_ZZ1kE4item = internal addrspace(3) global %struct.Item undef, align 8, !dbg !5
@llvm.compiler.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(4) @_ZN6limits4mostE to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @k(ptr noundef %0, i32 noundef %1, i32 noundef %2) #0 !dbg !7 {
  %4 = alloca ptr, align 8
  %5 = alloca i32, align 4
  %6 = alloca i32, align 4
  %7 = alloca i32, align 4
  %8 = alloca i32, align 4
  store ptr %0, ptr %4, align 8, !tbaa !59
    #dbg_declare(ptr %4, !19, !DIExpression(), !62)
  store i32 %1, ptr %5, align 4, !tbaa !55
    #dbg_declare(ptr %5, !20, !DIExpression(), !63)
  store i32 %2, ptr %6, align 4, !tbaa !64
    #dbg_declare(ptr %6, !21, !DIExpression(), !66)
  store i16 3, ptr addrspacecast (ptr addrspace(3) @_ZZ1kE4item to ptr), align 8, !dbg !67, !tbaa !68
  call void @llvm.lifetime.start.p0(ptr %7) #3, !dbg !71
    #dbg_declare(ptr %7, !22, !DIExpression(), !72)
  store i32 0, ptr %7, align 4, !dbg !72, !tbaa !55
  call void @llvm.lifetime.start.p0(ptr %8) #3, !dbg !73
    #dbg_declare(ptr %8, !23, !DIExpression(), !74)
  store i32 0, ptr %8, align 4, !dbg !74, !tbaa !55
  br label %9, !dbg !73

9:                                                ; preds = %21, %3
  %10 = load i32, ptr %8, align 4, !dbg !75, !tbaa !55
  %11 = load i32, ptr %5, align 4, !dbg !77, !tbaa !55
  %12 = icmp slt i32 %10, %11, !dbg !78
  br i1 %12, label %14, label %13, !dbg !79

13:                                               ; preds = %9
  call void @llvm.lifetime.end.p0(ptr %8) #3, !dbg !80
  br label %24

14:                                               ; preds = %9
  %15 = load i32, ptr %8, align 4, !dbg !81, !tbaa !55
  %16 = call noundef i32 @_ZNK4Item6scaledEi(ptr noundef nonnull align 8 dereferenceable(40) addrspacecast (ptr addrspace(3) @_ZZ1kE4item to ptr), i32 noundef %15) #4, !dbg !82
  %17 = load i32, ptr %6, align 4, !dbg !83, !tbaa !64
  %18 = add nsw i32 %16, %17, !dbg !84
  %19 = load i32, ptr %7, align 4, !dbg !85, !tbaa !55
  %20 = add nsw i32 %19, %18, !dbg !85
  store i32 %20, ptr %7, align 4, !dbg !85, !tbaa !55
  br label %21, !dbg !86

21:                                               ; preds = %14
  %22 = load i32, ptr %8, align 4, !dbg !87, !tbaa !55
  %23 = add nsw i32 %22, 1, !dbg !87
  store i32 %23, ptr %8, align 4, !dbg !87, !tbaa !55
  br label %9, !dbg !80, !llvm.loop !88

24:                                               ; preds = %13
  %25 = load i32, ptr %7, align 4, !dbg !91, !tbaa !55
  %26 = load i32, ptr addrspacecast (ptr addrspace(4) @_ZN6limits4mostE to ptr), align 4, !dbg !92, !tbaa !55
  %27 = icmp slt i32 %25, %26, !dbg !93
  br i1 %27, label %28, label %30, !dbg !91

28:                                               ; preds = %24
  %29 = load i32, ptr %7, align 4, !dbg !94, !tbaa !55
  br label %32, !dbg !91

30:                                               ; preds = %24
  %31 = load i32, ptr addrspacecast (ptr addrspace(4) @_ZN6limits4mostE to ptr), align 4, !dbg !95, !tbaa !55
  br label %32, !dbg !91

32:                                               ; preds = %30, %28
  %33 = phi i32 [ %29, %28 ], [ %31, %30 ], !dbg !91
  %34 = load ptr, ptr %4, align 8, !dbg !96, !tbaa !59
  store i32 %33, ptr %34, align 4, !dbg !97, !tbaa !55
  call void @llvm.lifetime.end.p0(ptr %7) #3, !dbg !98
  ret void, !dbg !98
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: convergent mustprogress nounwind
define linkonce_odr dso_local noundef i32 @_ZNK4Item6scaledEi(ptr noundef nonnull align 8 dereferenceable(40) %0, i32 noundef %1) #2 comdat align 2 !dbg !99 {
  %3 = alloca ptr, align 8
  %4 = alloca i32, align 4
  %5 = alloca i32, align 4
  store ptr %0, ptr %3, align 8, !tbaa !104
    #dbg_declare(ptr %3, !101, !DIExpression(), !106)
  store i32 %1, ptr %4, align 4, !tbaa !55
    #dbg_declare(ptr %4, !102, !DIExpression(), !107)
  %6 = load ptr, ptr %3, align 8
  call void @llvm.lifetime.start.p0(ptr %5) #3, !dbg !108
    #dbg_declare(ptr %5, !103, !DIExpression(), !109)
  %7 = getelementptr inbounds nuw %struct.Base, ptr %6, i32 0, i32 0, !dbg !110
  %8 = load i16, ptr %7, align 8, !dbg !110, !tbaa !68
  %9 = sext i16 %8 to i32, !dbg !110
  %10 = load i32, ptr %4, align 4, !dbg !111, !tbaa !55
  %11 = xor i32 %9, %10, !dbg !112
  %12 = load i32, ptr %4, align 4, !dbg !113, !tbaa !55
  %13 = mul nsw i32 %11, %12, !dbg !114
  store i32 %13, ptr %5, align 4, !dbg !109, !tbaa !55
  %14 = load i32, ptr %5, align 4, !dbg !115, !tbaa !55
  call void @llvm.lifetime.end.p0(ptr %5) #3, !dbg !116
  ret i32 %14, !dbg !117
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

attributes #0 = { convergent mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx88,+sm_80" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { convergent mustprogress nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx88,+sm_80" }
attributes #3 = { nounwind }
attributes #4 = { convergent nounwind }

!llvm.module.flags = !{!48, !49, !50, !51, !52, !53}
!llvm.dbg.cu = !{!15}
!llvm.ident = !{!54}
!llvm.errno.tbaa = !{!55}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression(DW_OP_constu, 4, DW_OP_swap, DW_OP_xderef))
!1 = distinct !DIGlobalVariable(name: "most", linkageName: "_ZN6limits4mostE", scope: !2, file: !3, line: 12, type: !4, isLocal: false, isDefinition: true)
!2 = !DINamespace(name: "limits", scope: null)
!3 = !DIFile(filename: "scopes.cu", directory: ".")
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression(DW_OP_constu, 8, DW_OP_swap, DW_OP_xderef))
!6 = distinct !DIGlobalVariable(name: "item", scope: !7, file: !3, line: 15, type: !25, isLocal: true, isDefinition: true)
!7 = distinct !DISubprogram(name: "k", scope: !3, file: !3, line: 14, type: !8, scopeLine: 14, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !15, retainedNodes: !18)
!8 = !DISubroutineType(types: !9)
!9 = !{null, !10, !4, !11}
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64)
!11 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Step", file: !3, line: 4, baseType: !4, size: 32, elements: !12, identifier: "_ZTS4Step")
!12 = !{!13, !14}
!13 = !DIEnumerator(name: "Back", value: -2)
!14 = !DIEnumerator(name: "Forth", value: 300)
!15 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !16, globals: !17, splitDebugInlining: false, nameTableKind: None)
!16 = !{!11}
!17 = !{!0, !5}
!18 = !{!19, !20, !21, !22, !23}
!19 = !DILocalVariable(name: "out", arg: 1, scope: !7, file: !3, line: 14, type: !10)
!20 = !DILocalVariable(name: "n", arg: 2, scope: !7, file: !3, line: 14, type: !4)
!21 = !DILocalVariable(name: "step", arg: 3, scope: !7, file: !3, line: 14, type: !11)
!22 = !DILocalVariable(name: "total", scope: !7, file: !3, line: 17, type: !4)
!23 = !DILocalVariable(name: "i", scope: !24, file: !3, line: 18, type: !4)
!24 = distinct !DILexicalBlock(scope: !7, file: !3, line: 18, column: 3)
!25 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Item", file: !3, line: 6, size: 320, flags: DIFlagTypePassByValue, elements: !26, identifier: "_ZTS4Item")
!26 = !{!27, !32, !38, !40, !41, !44}
!27 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !25, baseType: !28, extraData: i32 0)
!28 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Base", file: !3, line: 5, size: 16, flags: DIFlagTypePassByValue, elements: !29, identifier: "_ZTS4Base")
!29 = !{!30}
!30 = !DIDerivedType(tag: DW_TAG_member, name: "id", scope: !28, file: !3, line: 5, baseType: !31, size: 16)
!31 = !DIBasicType(name: "short", size: 16, encoding: DW_ATE_signed)
!32 = !DIDerivedType(tag: DW_TAG_member, name: "weights", scope: !25, file: !3, line: 7, baseType: !33, size: 192, offset: 32)
!33 = !DICompositeType(tag: DW_TAG_array_type, baseType: !34, size: 192, elements: !35)
!34 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!35 = !{!36, !37}
!36 = !DISubrange(count: 2)
!37 = !DISubrange(count: 3)
!38 = !DIDerivedType(tag: DW_TAG_member, name: "kind", scope: !25, file: !3, line: 8, baseType: !39, size: 3, offset: 224, flags: DIFlagBitField, extraData: i64 224)
!39 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!40 = !DIDerivedType(tag: DW_TAG_member, name: "mark", scope: !25, file: !3, line: 8, baseType: !39, size: 4, offset: 227, flags: DIFlagBitField, extraData: i64 224)
!41 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !25, file: !3, line: 9, baseType: !42, size: 64, offset: 256)
!42 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !43, size: 64)
!43 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !25)
!44 = !DISubprogram(name: "scaled", linkageName: "_ZNK4Item6scaledEi", scope: !25, file: !3, line: 10, type: !45, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!45 = !DISubroutineType(types: !46)
!46 = !{!4, !47, !4}
!47 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !43, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!48 = !{i32 2, !"SDK Version", [2 x i32] [i32 12, i32 9]}
!49 = !{i32 7, !"Dwarf Version", i32 2}
!50 = !{i32 2, !"Debug Info Version", i32 3}
!51 = !{i32 1, !"wchar_size", i32 4}
!52 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!53 = !{i32 7, !"frame-pointer", i32 2}
!54 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!55 = !{!56, !56, i64 0}
!56 = !{!"int", !57, i64 0}
!57 = !{!"omnipotent char", !58, i64 0}
!58 = !{!"Simple C++ TBAA"}
!59 = !{!60, !60, i64 0}
!60 = !{!"p1 int", !61, i64 0}
!61 = !{!"any pointer", !57, i64 0}
!62 = !DILocation(line: 14, column: 48, scope: !7)
!63 = !DILocation(line: 14, column: 57, scope: !7)
!64 = !{!65, !65, i64 0}
!65 = !{!"_ZTS4Step", !57, i64 0}
!66 = !DILocation(line: 14, column: 65, scope: !7)
!67 = !DILocation(line: 16, column: 11, scope: !7)
!68 = !{!69, !70, i64 0}
!69 = !{!"_ZTS4Base", !70, i64 0}
!70 = !{!"short", !57, i64 0}
!71 = !DILocation(line: 17, column: 3, scope: !7)
!72 = !DILocation(line: 17, column: 7, scope: !7)
!73 = !DILocation(line: 18, column: 8, scope: !24)
!74 = !DILocation(line: 18, column: 12, scope: !24)
!75 = !DILocation(line: 18, column: 19, scope: !76)
!76 = distinct !DILexicalBlock(scope: !24, file: !3, line: 18, column: 3)
!77 = !DILocation(line: 18, column: 23, scope: !76)
!78 = !DILocation(line: 18, column: 21, scope: !76)
!79 = !DILocation(line: 18, column: 3, scope: !24)
!80 = !DILocation(line: 18, column: 3, scope: !76)
!81 = !DILocation(line: 18, column: 52, scope: !76)
!82 = !DILocation(line: 18, column: 45, scope: !76)
!83 = !DILocation(line: 18, column: 57, scope: !76)
!84 = !DILocation(line: 18, column: 55, scope: !76)
!85 = !DILocation(line: 18, column: 37, scope: !76)
!86 = !DILocation(line: 18, column: 31, scope: !76)
!87 = !DILocation(line: 18, column: 27, scope: !76)
!88 = distinct !{!88, !79, !89, !90}
!89 = !DILocation(line: 18, column: 57, scope: !24)
!90 = !{!"llvm.loop.mustprogress"}
!91 = !DILocation(line: 19, column: 10, scope: !7)
!92 = !DILocation(line: 19, column: 18, scope: !7)
!93 = !DILocation(line: 19, column: 16, scope: !7)
!94 = !DILocation(line: 19, column: 33, scope: !7)
!95 = !DILocation(line: 19, column: 41, scope: !7)
!96 = !DILocation(line: 19, column: 4, scope: !7)
!97 = !DILocation(line: 19, column: 8, scope: !7)
!98 = !DILocation(line: 20, column: 1, scope: !7)
!99 = distinct !DISubprogram(name: "scaled", linkageName: "_ZNK4Item6scaledEi", scope: !25, file: !3, line: 10, type: !45, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !15, declaration: !44, retainedNodes: !100)
!100 = !{!101, !102, !103}
!101 = !DILocalVariable(name: "this", arg: 1, scope: !99, type: !42, flags: DIFlagArtificial | DIFlagObjectPointer)
!102 = !DILocalVariable(name: "by", arg: 2, scope: !99, file: !3, line: 10, type: !4)
!103 = !DILocalVariable(name: "product", scope: !99, file: !3, line: 10, type: !4)
!104 = !{!105, !105, i64 0}
!105 = !{!"p1 _ZTS4Item", !61, i64 0}
!106 = !DILocation(line: 0, scope: !99)
!107 = !DILocation(line: 10, column: 25, scope: !99)
!108 = !DILocation(line: 10, column: 37, scope: !99)
!109 = !DILocation(line: 10, column: 41, scope: !99)
!110 = !DILocation(line: 10, column: 52, scope: !99)
!111 = !DILocation(line: 10, column: 57, scope: !99)
!112 = !DILocation(line: 10, column: 55, scope: !99)
!113 = !DILocation(line: 10, column: 63, scope: !99)
!114 = !DILocation(line: 10, column: 61, scope: !99)
!115 = !DILocation(line: 10, column: 74, scope: !99)
!116 = !DILocation(line: 10, column: 83, scope: !99)
!117 = !DILocation(line: 10, column: 67, scope: !99)
