package main

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
)

// convert makes a family of cvt instructions; the arguments are all called a.
func convert(name, to, from, modifiers string) Family {
	return Family{Name: name, Sig: to + " (" + from + ")", Effects: pure, PTX: "cvt." + modifiers + " $result, $a;"}
}

func conversionFamilies() []Family {
	const (
		integer     = "{i:i,ui,ll,ull}"
		integerType = "{i:i32,i32,i64,i64}"
		integerPTX  = "{i:s32,u32,s64,u64}"
		narrow      = "{round:rn,rz}{relu?}"
		half        = "{t:f16,bf16}"
		fp8         = "{t:e4m3,e5m2}x2"
		fp6         = "{t:e2m3,e3m2}x2"
	)
	return slices.Concat([]Family{
		convert("f2"+integer+"."+rounding+"{ftz?}", integerType, "f32 a", "{round}i{ftz}."+integerPTX+".f32"),
		convert("d2"+integer+"."+rounding, integerType, "f64 a", "{round}i."+integerPTX+".f64"),
		convert(integer+"2{t:f,d}."+rounding, "{t:f32,f64}", integerType+" a", "{round}.{t:f32,f64}."+integerPTX),
		convert("d2f."+rounding+"{ftz?}", "f32", "f64 a", "{round}{ftz}.f32.f64"),
		convert("f2h.rn{ftz?}", "i16", "f32 a", "rn{ftz}.f16.f32"),
		convert("f2f16.{round:rn,rz}", "f16", "f32 a", "{round}.f16.f32"),
		{Name: "lohi.i2d", Sig: "f64 (i32 a*2)", Effects: pure, PTX: "mov.b64 $result, {$a};"},
		{Name: "d2i.lo", Sig: "i32 (f64 a)", Effects: pure, PTX: "{ .reg .b32 %high; mov.b64 {$result, %high}, #a; }"},
		{Name: "d2i.hi", Sig: "i32 (f64 a)", Effects: pure, PTX: "{ .reg .b32 %low; mov.b64 {%low, $result}, #a; }"},
	}, needing(since(80, 70),
		convert("f2f16.{round:rn,rz}.relu", "f16", "f32 a", "{round}.relu.f16.f32"),
		convert("f2bf16."+narrow, "bf16", "f32 a", "{round}{relu}.bf16.f32"),
		convert("ff2"+half+"x2."+narrow, "v2{t}", "f32 a*2", "{round}{relu}.{t}x2.f32"),
		convert("f2tf32.rna", "i32", "f32 a", "rna.tf32.f32"),
	), needing(since(80, 81),
		convert("f2"+half+"."+narrow+".satfinite", "{t}", "f32 a", "{round}{relu}.satfinite.{t}.f32"),
		convert("ff2"+half+"x2."+narrow+".satfinite", "v2{t}", "f32 a*2", "{round}{relu}.satfinite.{t}x2.f32"),
		convert("f2tf32.rna.satfinite", "i32", "f32 a", "rna.satfinite.tf32.f32"),
	), needing(since(89, 78),
		convert("ff.to."+fp8+".rn{relu?}", "i16", "f32 a*2", "rn.satfinite{relu}.{t}x2.f32").onAda(81),
		convert("f16x2.to."+fp8+".rn{relu?}", "i16", "v2f16 a", "rn.satfinite{relu}.{t}x2.f16x2").onAda(81),
		unpack(fp8+".to.f16x2.rn{relu?}", "v2f16", "rn{relu}.f16x2.{t}x2").onAda(81),
	), needing(since(90, 78),
		convert("f2tf32."+narrow, "i32", "f32 a", "{round}{relu}.tf32.f32"),
		convert("bf2h.rn", "i16", "bf16 a", "rn.f16.bf16"),
	), needing(since(100, 86),
		convert("f2tf32."+narrow+".satfinite", "i32", "f32 a", "{round}{relu}.satfinite.tf32.f32"),
	), needing(only(blackwell, 86),
		convert("ff.to."+fp6+".rn{relu?}.satfinite", "i16", "f32 a*2", "rn.satfinite{relu}.{t}x2.f32"),
		unpack(fp6+".to.f16x2.rn{relu?}", "v2f16", "rn{relu}.f16x2.{t}x2"),
		convert("ff.to.ue8m0x2.{round:rz,rp}{satfinite?}", "i16", "f32 a*2", "{round}{satfinite}.ue8m0x2.f32"),
		convert("bf16x2.to.ue8m0x2.{round:rz,rp}{satfinite?}", "i16", "v2bf16 a", "{round}{satfinite}.ue8m0x2.bf16x2"),
		unpack("ue8m0x2.to.bf16x2", "v2bf16", "rn.bf16x2.ue8m0x2"),
		// A pair of 4-bit floats needs an 8-bit register, which nothing else uses.
		Family{
			Name: "ff.to.e2m1x2.rn{relu?}.satfinite", Sig: "i16 (f32 a*2)", Effects: pure,
			PTX: "{ .reg .b8 %pair; cvt.rn.satfinite{relu}.e2m1x2.f32 %pair, $a; cvt.u16.u8 $result, %pair; }",
		},
		Family{
			Name: "e2m1x2.to.f16x2.rn{relu?}", Sig: "v2f16 (i16 a)", Effects: pure,
			PTX: "{ .reg .b8 %pair; cvt.u8.u16 %pair, #a; cvt.rn{relu}.f16x2.e2m1x2 $result, %pair; }",
		},
	), needing(only(nvvm.SM100a|nvvm.SM103a, 87),
		Family{
			Name: "ff2" + half + "x2.rs{relu?}{satfinite?}", Sig: "v2{t} (f32 a*2, i32 random)", Effects: pure,
			PTX: "cvt.rs{relu}{satfinite}.{t}x2.f32 $result, $a, #random;",
		},
		Family{
			Name: "f32x4.to.{t:e4m3,e5m2,e2m3,e3m2,e2m1}x4.rs{relu?}.satfinite",
			Sig:  "{t:v4i8,v4i8,v4i8,v4i8,i16} (v4f32 a, i32 random)", Effects: pure,
			PTX: "cvt.rs{relu}.satfinite.{t}x4.f32 $result, {$a}, #random;",
		},
	))
}

// unpack makes a family that widens a pair of small floats, for which PTX has no literal.
func unpack(name, to, modifiers string) Family {
	return Family{Name: name, Sig: to + " (i16 a)", Effects: pure, PTX: "cvt." + modifiers + " $result, #a;"}
}
