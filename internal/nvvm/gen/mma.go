package main

import (
	"fmt"
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
)

// mmaTypes is a combination of element types for mma: how the intrinsic and PTX spell it, and how it is packed.
type mmaTypes struct {
	name, ptx            string
	operand, accumulator element
}

func integerTypes(bits int, e element) mmaTypes {
	return mmaTypes{
		fmt.Sprintf("{satfinite?}.{t:s%d,s%[1]d.u%[1]d,u%[1]d.s%[1]d,u%[1]d}", bits),
		fmt.Sprintf("{satfinite}.s32.{t:s%d.s%[1]d,s%[1]d.u%[1]d,u%[1]d.s%[1]d,u%[1]d.u%[1]d}.s32", bits), e, b32,
	}
}

// smallFloats returns the types of a product of fp8, fp6 or fp4 matrices, each element in a byte.
func smallFloats(kind, formats, accumulatorName string, accumulator element) mmaTypes {
	types := fmt.Sprintf(".%s.{a:%s}.{b:%[2]s}.%[1]s", accumulatorName, formats)
	if kind == "" {
		return mmaTypes{types, types, b8, accumulator}
	}
	return mmaTypes{".kind." + kind + types, ".kind::" + kind + types, b8, accumulator}
}

const (
	fp8Formats   = "e4m3,e5m2"
	smallFormats = "e4m3,e5m2,e3m2,e2m3,e2m1"
)

var (
	halfToHalf   = mmaTypes{".f16.f16", ".f16.f16.f16.f16", f16, f16}
	halfToFloat  = mmaTypes{".f32.f32", ".f32.f16.f16.f32", f16, f32}
	bfloatTypes  = mmaTypes{".bf16", ".f32.bf16.bf16.f32", b16, f32}
	tf32Types    = mmaTypes{".tf32", ".f32.tf32.tf32.f32", b32, f32}
	doubleTypes  = mmaTypes{".f64", ".f64.f64.f64.f64", f64, f64}
	int8Types    = integerTypes(8, b8)
	int4Types    = integerTypes(4, b4)
	fp8ToHalf    = smallFloats("", fp8Formats, "f16", f16)
	fp8ToFloat   = smallFloats("", fp8Formats, "f32", f32)
	smallToHalf  = smallFloats("f8f6f4", smallFormats, "f16", f16)
	smallToFloat = smallFloats("f8f6f4", smallFormats, "f32", f32)

	// The block-scaled types, whose A and B come with a scale factor for each run of elements.
	scaledSmall = mmaTypes{
		".mxf8f6f4{vec:,.scale.1x}.f32.{a:" + smallFormats + "}.{b:" + smallFormats + "}.f32.ue8m0",
		".kind::mxf8f6f4.block_scale{vec:,.scale_vec::1X}.f32.{a}.{b}.f32.ue8m0", b8, f32,
	}
	scaledFP4 = mmaTypes{
		".{kind:mxf4,mxf4.scale.2x,mxf4nvf4.scale.2x}.f32.e2m1.e2m1.f32.ue8m0",
		".kind::{kind:mxf4,mxf4,mxf4nvf4}.block_scale{kind:,.scale_vec::2X,.scale_vec::2X}.f32.e2m1.e2m1.f32.ue8m0", b4, f32,
	}
	scaledNVFP4 = mmaTypes{
		".mxf4nvf4.scale.4x.f32.e2m1.e2m1.f32.ue4m3",
		".kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3", b4, f32,
	}
)

// mma makes the family whose name and opcode have the given prefixes; a is the fragment of A.
func (t mmaTypes) mma(name, opcode string, s shape, a fragment) Family {
	c := s.c(t.accumulator)
	return product(fmt.Sprintf("%s.%v.row.col%s", name, s, t.name),
		fmt.Sprintf("%s.sync.aligned.%v.row.col%s", opcode, s, t.ptx), c, a, s.b(t.operand), c)
}

func (t mmaTypes) dense(name string, m, k int) Family {
	s := shape{m, 8, k}
	return t.mma(name, "mma", s, s.a(t.operand))
}

// sparse makes a product whose A has half its elements, and metadata that says which.
// The fewer threads the metadata fills, the more values there are for the selector that picks them.
func (t mmaTypes) sparse(name, opcode string, k int) Family {
	s := shape{16, 8, k}
	a := t.operand.share(s.m * s.k / 2)
	selectors := 8 / a.count
	if t.operand.perRegister > 2 {
		selectors /= 2
	}
	return t.mma(name, opcode, s, a).with(fmt.Sprintf("i32 metadata, i32 selector imm =0..%d", selectors-1), "#metadata, $selector")
}

func (t mmaTypes) ordered(suffix string, k int) Family {
	return t.sparse("mma.sp.ordered.metadata"+suffix, "mma.sp::ordered_metadata", k)
}

func scaled(f Family) Family {
	return f.with("i32 scaleA, i16 selectA*2, i32 scaleB, i16 selectB*2", "#scaleA, {$selectA}, #scaleB, {$selectB}")
}

func popcountProduct(op string, m, k int) Family {
	return mmaTypes{".b1", ".s32.b1.b1.s32." + op + ".popc", bit, b32}.dense("mma."+op+".popc", m, k)
}

// sparseFamilies returns the products that take their metadata in either order.
func sparseFamilies() []Family {
	var families []Family
	for _, form := range []struct {
		types mmaTypes
		ks    []int
		needs nvvm.Requirement
	}{
		{halfToHalf, []int{16, 32}, since(80, 71)},
		{halfToFloat, []int{16, 32}, since(80, 71)},
		{bfloatTypes, []int{16, 32}, since(80, 71)},
		{tf32Types, []int{8, 16}, since(80, 71)},
		{int8Types, []int{32, 64}, since(80, 71)},
		{int4Types, []int{64, 128}, since(80, 71)},
		{fp8ToFloat, []int{64}, since(89, 84)},
	} {
		for _, k := range form.ks {
			families = slices.Concat(families,
				needing(form.needs, form.types.sparse("mma.sp", "mma.sp", k)),
				needing(since(form.needs.SM, 85), form.types.ordered("", k)))
		}
	}
	return families
}

func mmaFamilies() []Family {
	const blockScale = ".block.scale"
	dense := func(t mmaTypes, m, k int) Family { return t.dense("mma", m, k) }
	return slices.Concat(needing(since(70, 64),
		// Each quarter of the warp computes a product of its own.
		Family{
			Name: "mma.m8n8k4." + anyLayouts + ".{t:f16.f16,f32.f16,f32.f32}", Effects: nvvm.Convergent,
			Sig: "{t:v2f16*4,f32*8,f32*8} (v2f16 a*2, v2f16 b*2, {t:v2f16,v2f16,f32} c*{t:4,4,8})",
			PTX: "mma.sync.aligned.m8n8k4.{layouts}.{t:f16,f32,f32}.f16.f16.{t:f16,f16,f32} {$result}, {$a}, {$b}, {$c};",
		},
	), needing(since(75, 65),
		dense(halfToHalf, 16, 8), dense(halfToFloat, 16, 8), dense(int8Types, 8, 16), dense(int4Types, 8, 32),
	), needing(since(75, 70),
		popcountProduct("xor", 8, 128),
	), needing(since(80, 70),
		dense(halfToHalf, 16, 16), dense(halfToFloat, 16, 16), dense(bfloatTypes, 16, 8), dense(bfloatTypes, 16, 16),
		dense(tf32Types, 16, 4), dense(tf32Types, 16, 8), dense(doubleTypes, 8, 4),
		dense(int8Types, 16, 16), dense(int8Types, 16, 32), dense(int4Types, 16, 32), dense(int4Types, 16, 64),
		popcountProduct("xor", 16, 128), popcountProduct("xor", 16, 256),
	), needing(since(80, 71),
		popcountProduct("and", 8, 128), popcountProduct("and", 16, 128), popcountProduct("and", 16, 256),
	), needing(since(89, 84),
		dense(fp8ToFloat, 16, 32),
	), needing(since(89, 87),
		dense(fp8ToFloat, 16, 16), dense(fp8ToHalf, 16, 16), dense(fp8ToHalf, 16, 32),
	), needing(since(90, 78),
		dense(doubleTypes, 16, 4), dense(doubleTypes, 16, 8), dense(doubleTypes, 16, 16),
	), sparseFamilies(), needing(only(workstation, 87),
		dense(smallToHalf, 16, 32), dense(smallToFloat, 16, 32), smallToHalf.ordered("", 64), smallToFloat.ordered("", 64),
		scaled(scaledSmall.dense("mma"+blockScale, 16, 32)), scaled(scaledSmall.ordered(blockScale, 64)),
		scaled(scaledFP4.dense("mma"+blockScale, 16, 64)), scaled(scaledNVFP4.dense("mma"+blockScale, 16, 64)),
	), needing(only(nvvm.SM120a|nvvm.SM121a, 87),
		scaled(scaledFP4.ordered(blockScale, 128)), scaled(scaledNVFP4.ordered(blockScale, 128)),
	), needing(only(nvvm.SM90a, 80),
		plain("wgmma.{op:fence,commit_group}.sync.aligned", synchronises, "wgmma.{op}.sync.aligned"),
		Family{
			Name: "wgmma.wait_group.sync.aligned", Sig: "(i64 pending imm =0..63)", Effects: synchronises,
			PTX: "wgmma.wait_group.sync.aligned $pending;",
		},
	), matrixMoveFamilies())
}

func matrixMoveFamilies() []Family {
	const packed = "b8x16.b6x16_p32,b8x16.b4x16_p64"
	load := func(form, registers string) Family {
		return Family{
			Name: "ldmatrix.sync.aligned." + form, Overloaded: true, Sig: "i32*" + registers + " (p0/3 address)", Effects: readsWarpWide,
			PTX: "ldmatrix.sync.aligned.{shape}.x{n}{trans}$space.{t} {$result}, [$address];",
		}
	}
	store := func(form string) Family {
		return Family{
			Name: "stmatrix.sync.aligned." + form, Overloaded: true, Sig: "(p0/3 address, i32 value*{n})", Effects: writesWarpWide,
			PTX: "stmatrix.sync.aligned.{shape}.x{n}{trans}$space.{t} [$address], {$value};",
		}
	}
	const square = "{shape:m8n8}.x{n:1,2,4}{trans?}.{t:b16}"
	return slices.Concat(needing(since(75, 65), load(square, "{n}")), needing(since(90, 78), store(square)), needing(only(blackwell, 86),
		load("{shape:m16n16}.x{n:1,2}{trans:.trans}.{t:b8,"+packed+"}", "{n:2,4}"),
		load("{shape:m8n16}.x{n:1,2,4}{trans:}.{t:"+packed+"}", "{n}"),
		store("{shape:m16n8}.x{n:1,2,4}{trans:.trans}.{t:b8}"),
	))
}
