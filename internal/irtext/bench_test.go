package irtext_test

import (
	"strings"
	"testing"

	"github.com/llptx/llptx/internal/irtext"
)

// cppModule is in the style of Clang's unoptimised output: many small functions with long names.
func cppModule(functions int) string {
	const function = `
$NAME%[1]d = comdat any
define linkonce_odr noundef float @NAME%[1]d(ptr noundef nonnull align 8 dereferenceable(16) %%0, i32 noundef %%1) #0 comdat {
  %%3 = alloca ptr, align 8
  %%4 = alloca i32, align 4
  store ptr %%0, ptr %%3, align 8, !tbaa !0
  store i32 %%1, ptr %%4, align 4, !tbaa !0
  %%5 = load ptr, ptr %%3, align 8, !tbaa !0
  %%6 = load i32, ptr %%4, align 4, !tbaa !0
  %%7 = icmp slt i32 %%6, %[1]d
  br i1 %%7, label %%8, label %%13

8:                                                ; preds = %%2
  %%9 = sext i32 %%6 to i64
  %%10 = getelementptr inbounds %%"struct.lib::Span", ptr %%5, i64 %%9, i32 1
  %%11 = call noundef float @NAME%[2]d(ptr noundef nonnull align 8 dereferenceable(16) %%10, i32 noundef %%6) #0
  %%12 = fmul contract float %%11, 2.500000e-01
  br label %%13

13:                                               ; preds = %%8, %%2
  %%14 = phi float [ %%12, %%8 ], [ 0.000000e+00, %%2 ]
  ret float %%14
}
`
	return strings.ReplaceAll("%\"struct.lib::Span\" = type { ptr, i64 }\ndeclare float @NAME0(ptr, i32)\n"+repeat(functions, function),
		"NAME", "_ZN3lib6detail6reduceINS_4SpanIfLi128EEENS_8PlusTimeIfEELb1EEET_RKS6_i") +
		"attributes #0 = { convergent mustprogress nounwind \"target-cpu\"=\"sm_90\" }\n!0 = !{!1, !1, i64 0}\n!1 = !{!\"char\"}\n"
}

// debugModule is in the style of Triton: one long block with locations and inline assembly.
func debugModule(steps int) string {
	const step = `  %%a%[1]d = add nuw nsw i32 %%a%[2]d, 128, !dbg !%[1]d
  %%i%[1]d = zext nneg i32 %%a%[1]d to i64, !dbg !%[1]d
  %%p%[1]d = getelementptr float, ptr addrspace(1) %%in, i64 %%i%[1]d, !dbg !%[1]d
  %%x%[1]d = tail call i32 asm sideeffect "ld.global.b32 { $0 }, [ $1 + 0 ];", "=r,l"(ptr addrspace(1) %%p%[1]d), !dbg !%[1]d
  %%v%[1]d = insertelement <2 x i32> poison, i32 %%x%[1]d, i64 0, !dbg !%[1]d
`
	return "define ptx_kernel void @k(ptr addrspace(1) %in, i32 %a0) !dbg !0 {\n" + repeat(steps, step) + "  ret void\n}\n" +
		"!0 = distinct !DISubprogram(name: \"k\")\n" + repeat(steps, "!%[1]d = !DILocation(line: %[1]d, column: 4, scope: !0)\n")
}

// typedModule is in the style of Numba: typed pointers and quoted names.
func typedModule(steps int) string {
	const step = `  %%".%[1]d.p" = getelementptr inbounds {i8*, i64, float*}, {i8*, i64, float*}* %%"array", i32 0, i32 2
  %%".%[1]d.d" = load float*, float** %%".%[1]d.p"
  store float 0x3FF0000000000000, float* %%".%[1]d.d"
  call void @"llvm.nvvm.barrier0"()
`
	return "declare void @\"llvm.nvvm.barrier0\"()\ndefine void @\"k\"({i8*, i64, float*}* %\"array\")\n{\n" + repeat(steps, step) + "  ret void\n}\n"
}

func eachStyle(b *testing.B, run func(b *testing.B, text []byte)) {
	for _, style := range []struct{ name, text string }{
		{"tiny", "define ptx_kernel void @k(ptr %p) {\n  store i32 1, ptr %p\n  ret void\n}\n"},
		{"cpp", cppModule(2000)}, {"debug", debugModule(500)}, {"typed", typedModule(500)},
	} {
		b.Run(style.name, func(b *testing.B) {
			b.SetBytes(int64(len(style.text)))
			b.ReportAllocs()
			run(b, []byte(style.text))
		})
	}
}

// BenchmarkLoad measures reading, upgrading and verifying on one processor.
func BenchmarkLoad(b *testing.B) {
	eachStyle(b, func(b *testing.B, text []byte) {
		for b.Loop() {
			if _, err := load(text, false); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkPrint(b *testing.B) {
	eachStyle(b, func(b *testing.B, text []byte) {
		m, err := load(text, true)
		if err != nil {
			b.Fatal(err)
		}
		for b.Loop() {
			irtext.Print(m)
		}
	})
}
