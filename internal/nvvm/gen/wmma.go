package main

import (
	"fmt"
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
)

func (s shape) wmmaLoad(matrix, layout, typ string, f fragment) Family {
	return Family{
		Name: fmt.Sprintf("wmma.%v.load.%s.%s{stride?}.%s", s, matrix, layout, typ), Overloaded: true,
		Sig: f.String() + " (p0/1/3 address, i32 stride*{stride:0,1})", Effects: readsWarpWide,
		PTX: fmt.Sprintf("wmma.load.%s.sync.aligned.%s.%v$space.%s {$result}, [$address], $stride;", matrix, layout, s, typ),
	}
}

// wmmaAccumulator returns the load and the store of an accumulator.
func (s shape) wmmaAccumulator(typ string, e element) []Family {
	return []Family{s.wmmaLoad("c", anyLayout, typ, s.c(e)), {
		Name: fmt.Sprintf("wmma.%v.store.d.%s{stride?}.%s", s, anyLayout, typ), Overloaded: true,
		Sig: "(p0/1/3 address, " + s.c(e).arg("d") + ", i32 stride*{stride:0,1})", Effects: writesWarpWide,
		PTX: fmt.Sprintf("wmma.store.d.sync.aligned.{layout}.%v$space.%s [$address], {$d}, $stride;", s, typ),
	}}
}

// wmmaProduct returns the loads of A and B, in any layout, and their product.
func (s shape) wmmaProduct(typ string, e, accumulator element, suffix, types string) []Family {
	c := s.c(accumulator)
	return []Family{
		s.wmmaLoad("a", anyLayout, typ, s.a(e)),
		s.wmmaLoad("b", anyLayout, typ, s.b(e)),
		product(fmt.Sprintf("wmma.%v.mma.%s%s", s, anyLayouts, suffix),
			fmt.Sprintf("wmma.mma.sync.aligned.{layouts}.%v%s", s, types), c, s.a(e), s.b(e), c),
	}
}

// wmmaSubByte returns the loads of elements smaller than a byte, which have one layout each.
func (s shape) wmmaSubByte(typ string, e element) []Family {
	return append(s.wmmaAccumulator("s32", b32), s.wmmaLoad("a", "row", typ, s.a(e)), s.wmmaLoad("b", "col", typ, s.b(e)))
}

// halfAccumulators returns the choice of f16 or f32 for an accumulator, under the given name.
func (s shape) halfAccumulators(choice, halves string) (register, count string) {
	return fmt.Sprintf("{%s:%s,f32}", choice, halves), fmt.Sprintf("*{%s:%d,%d}", choice, s.c(f16).count, s.c(f32).count)
}

// wmmaHalf returns the f16 operations, in LLVM's spelling and in libNVVM's, where a pair of halves is an i32.
func (s shape) wmmaHalf() []Family {
	const types = ".{d:f16,f32}.{c:f16,f32}"
	const address = "p0/1/3 address, i32 stride, i32 layout imm =0..1"
	sig := func(halves, flags string) string {
		d, dCount := s.halfAccumulators("d", halves)
		c, cCount := s.halfAccumulators("c", halves)
		return fmt.Sprintf("%s%s (%s%s a*8, %[4]s b*8, %s c%s)", d, dCount, flags, halves, c, cCount)
	}
	mma := func(name, sig, layouts string) Family {
		return Family{
			Name: name, Sig: sig, Effects: nvvm.Convergent,
			PTX: fmt.Sprintf("wmma.mma.sync.aligned.%s.%v.{d}.{c} {$result}, {$a}, {$b}, {$c};", layouts, s),
		}
	}
	hmma, access := fmt.Sprintf("hmma.%v.", s), fmt.Sprintf(".sync.aligned.$layout(row|col).%v$space.", s)
	c, count := s.halfAccumulators("t", "i32")
	return slices.Concat(s.wmmaAccumulator("f16", f16), s.wmmaAccumulator("f32", f32), []Family{
		s.wmmaLoad("{matrix:a,b}", anyLayout, "f16", wide),
		mma(fmt.Sprintf("wmma.%v.mma.%s%s", s, anyLayouts, types), sig("v2f16", ""), "{layouts}"),
		mma(hmma+"mma"+types, sig("i32", "i32 layouts imm =0..3, i32 saturate imm =0, "), "$layouts(row.row|row.col|col.row|col.col)"),
		{
			Name: hmma + "ld.{matrix:a,b}", Overloaded: true, Sig: "i32*8 (" + address + ")", Effects: readsWarpWide,
			PTX: "wmma.load.{matrix}" + access + "f16 {$result}, [$address], $stride;",
		},
		{
			Name: hmma + "ld.c.{t:f16,f32}", Overloaded: true, Sig: c + count + " (" + address + ")", Effects: readsWarpWide,
			PTX: "wmma.load.c" + access + "{t} {$result}, [$address], $stride;",
		},
		{
			Name: hmma + "st.c.{t:f16,f32}", Overloaded: true, Sig: "(" + address + ", " + c + " d" + count + ")", Effects: writesWarpWide,
			PTX: "wmma.store.d" + access + "{t} [$address], {$d}, $stride;",
		},
	})
}

func wmmaFamilies() []Family {
	var families []Family
	add := func(needs nvvm.Requirement, more ...[]Family) {
		families = append(families, needing(needs, slices.Concat(more...)...)...)
	}
	for _, s := range []shape{{16, 16, 16}, {32, 8, 16}, {8, 32, 16}} {
		add(since(70, 63), s.wmmaHalf())
		add(since(72, 63), s.wmmaAccumulator("s32", b32),
			s.wmmaProduct("{t:s8,u8}", b8, b32, ".{t:s8,u8}{satfinite?}", ".s32.{t}.{t}.s32{satfinite}"))
		add(since(80, 70), s.wmmaProduct("bf16", b16, f32, ".bf16", ".f32.bf16.bf16.f32"))
	}

	tf32, double := shape{16, 16, 8}, shape{8, 8, 4}
	add(since(80, 70), tf32.wmmaAccumulator("f32", f32), tf32.wmmaProduct("tf32", b32, f32, ".tf32", ".f32.tf32.tf32.f32"),
		double.wmmaAccumulator("f64", f64),
		double.wmmaProduct("f64", f64, f64, "{round:,.rn,.rz,.rm,.rp}.f64", "{round}.f64.f64.f64.f64"))

	nibbles, bits := shape{8, 8, 32}, shape{8, 8, 128}
	one, two := fragment{"i32", 1}, fragment{"i32", 2}
	popcount := func(op string) []Family {
		return []Family{product("wmma.m8n8k128.mma."+op+".popc.row.col.b1",
			"wmma.mma."+op+".popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32", two, one, one, two)}
	}
	add(since(75, 63), nibbles.wmmaSubByte("{t:s4,u4}", b4), bits.wmmaSubByte("b1", bit), popcount("xor"), []Family{
		product("wmma.m8n8k32.mma.row.col.{t:s4,u4}{satfinite?}",
			"wmma.mma.sync.aligned.row.col.m8n8k32.s32.{t}.{t}.s32{satfinite}", two, one, one, two),
	})
	add(since(80, 71), popcount("and"))
	return families
}
