package main

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
)

// unary, binary and ternary make a pure family whose operands and result have one type.
func unary(name, typ, opcode string) Family {
	return Family{Name: name, Sig: typ + " (" + typ + " a)", Effects: pure, PTX: opcode + " $result, $a;"}
}

func binary(name, typ, opcode string) Family {
	return Family{Name: name, Sig: typ + " (" + typ + " a*2)", Effects: pure, PTX: opcode + " $result, $a;"}
}

func ternary(name, typ, opcode string) Family {
	return Family{Name: name, Sig: typ + " (" + typ + " a*3)", Effects: pure, PTX: opcode + " $result, $a;"}
}

func (f Family) kind(kind nvvm.Kind) Family { f.Kind = kind; return f }

func (f Family) overloaded() Family { f.Overloaded = true; return f }

func (f Family) onAda(ptx nvvm.Version) Family { f.AdaPTX = ptx; return f }

func (f Family) costly() Family { f.Effects = costly; return f }

func integerFamilies() []Family {
	return slices.Concat([]Family{
		binary("mulhi.{t:s,i,ll}", "{t:i16,i32,i64}", "mul.hi.{t:s16,s32,s64}").kind(nvvm.MulHighSigned),
		binary("mulhi.{t:us,ui,ull}", "{t:i16,i32,i64}", "mul.hi.{t:u16,u32,u64}").kind(nvvm.MulHighUnsigned),
		binary("mul24.{t:i,ui}", "i32", "mul24.lo.{t:s32,u32}"),
		ternary("sad.{sign:,u}{t:s,i,ll}", "{t:i16,i32,i64}", "sad.{sign:s,u}{t:16,32,64}"),
		ternary("prmt", "i32", "prmt.b32").kind(nvvm.Permute),
		ternary("prmt.{mode:f4e,b4e}", "i32", "prmt.b32.{mode}"),
		{
			Name: "prmt.{mode:rc8,rc16,ecl,ecr}", Sig: "i32 (i32 a, i32 selector)", Effects: pure,
			PTX: "prmt.b32.{mode} $result, $a, 0, $selector;",
		},
		{
			Name: "fsh{dir:l,r}.clamp", Overloaded: true, Sig: "i32 (i32 high, i32 low, i32 n)", Effects: pure,
			PTX: "shf.{dir}.clamp.b32 $result, $low, $high, $n;",
		},
		{
			Name: "flo.{sign:s,u}", Overloaded: true, Sig: "i32 (i{w:32,64} a, i1 shift imm)", Effects: pure,
			PTX: "bfind$shift(|.shiftamt).{sign}{w} $result, $a;",
		},
		unary("move.{t:i16,i32,i64,float,double}", "{t:i16,i32,i64,f32,f64}", "mov.{t:b16,b32,b64,f32,f64}"),
	}, needing(since(0, 60),
		ternary("fns", "i32", "fns.b32"),
	), needing(since(61, 50),
		ternary("idp4a.{a:s,u}.{b:s,u}", "i32", "dp4a.{a}32.{b}32"),
		Family{
			Name: "idp2a.{a:s,u}.{b:s,u}", Sig: "i32 (i32 a, i32 b, i1 half imm, i32 c)", Effects: pure,
			PTX: "dp2a.$half(lo|hi).{a}32.{b}32 $result, $a, $b, $c;",
		},
	), needing(since(70, 76),
		binary("bmsk.{mode:clamp,wrap}", "i32", "bmsk.{mode}.b32"),
		binary("{sign:s,z}ext.{mode:clamp,wrap}", "i32", "szext.{mode}.{sign:s,u}32"),
	))
}

// The four IEEE rounding modes.
const rounding = "{round:rn,rz,rm,rp}"

func floatFamilies() []Family {
	const (
		single     = "{t:f,ftz.f,d}"
		singleType = "{t:f32,f32,f64}"
		singlePTX  = "{t:f32,ftz.f32,f64}"
		halves     = "{t:f16,f16x2}"
		halfType   = "{t:f16,v2f16}"
		bfloats    = "{t:bf16,bf16x2}"
		bfloatType = "{t:bf16,v2bf16}"
		minMax     = "f{op:min,max}"
	)
	sqrt := unary("sqrt.f", "f32", ".f32").costly()
	sqrt.Emit = "emitSqrt"
	return slices.Concat([]Family{
		binary("add."+rounding+"{ftz?}{sat?}.f", "f32", "add.{round}{ftz}{sat}.f32"),
		binary("add."+rounding+".d", "f64", "add.{round}.f64"),
		binary("mul."+rounding+"."+single, singleType, "mul.{round}."+singlePTX),
		ternary("fma."+rounding+"{ftz?}{sat?}.f", "f32", "fma.{round}{ftz}{sat}.f32"),
		ternary("fma."+rounding+".d", "f64", "fma.{round}.f64"),
		binary("div."+rounding+"."+single, singleType, "div.{round}."+singlePTX).costly(),
		binary("div.approx{ftz?}.f", "f32", "div.approx{ftz}.f32").costly(),
		binary("div.full{ftz?}", "f32", "div.full{ftz}.f32").costly(),
		unary("{op:rcp,sqrt}."+rounding+"."+single, singleType, "{op}.{round}."+singlePTX).costly(),
		unary("{op:sqrt,rsqrt,sin,cos,lg2}.approx{ftz?}.f", "f32", "{op}.approx{ftz}.f32").costly(),
		unary("rcp.approx.ftz.{t:f,d}", "{t:f32,f64}", "rcp.approx.ftz.{t:f32,f64}").costly(),
		unary("rsqrt.approx{ftz?}.d", "f64", "rsqrt.approx{ftz}.f64").costly(),
		sqrt,
		unary("ex2.approx{ftz?}", "f32", "ex2.approx{ftz}.f32").costly().overloaded(),
		unary("fabs{ftz?}", "f32", "abs{ftz}.f32").overloaded(),
		unary("fabs", "f64", "abs.f64").overloaded(),
		binary(minMax+"."+single, singleType, "{op}."+singlePTX),
		unary("{op:floor,ceil,trunc,round}."+single, singleType, "cvt.{op:rmi,rpi,rzi,rni}."+singlePTX+"."+singleType),
		unary("saturate."+single, singleType, "cvt{t:,.ftz,}.sat."+singleType+"."+singleType),
	}, needing(since(53, 42),
		ternary("fma.rn{ftz?}{sat?}."+halves, halfType, "fma.rn{ftz}{sat}.{t}"),
	), needing(since(53, 65),
		unary("fabs{ftz?}", halfType, "abs{ftz}."+halves).overloaded(),
	), needing(since(75, 70),
		unary("ex2.approx", halfType, "ex2.approx."+halves).costly().overloaded(),
	), needing(since(80, 70),
		ternary("fma.rn{ftz?}.relu."+halves, halfType, "fma.rn{ftz}.relu.{t}"),
		ternary("fma.rn{relu?}."+bfloats, bfloatType, "fma.rn{relu}.{t}"),
		unary("neg."+bfloats, bfloatType, "neg.{t}"),
		unary("fabs", bfloatType, "abs."+bfloats).overloaded(),
		binary(minMax+"{ftz?}.nan.f", "f32", "{op}{ftz}.NaN.f32"),
		binary(minMax+"{ftz?}{nan?}."+halves, halfType, "{op}{ftz}{nan:,.NaN}.{t}"),
		binary(minMax+"{nan?}."+bfloats, bfloatType, "{op}{nan:,.NaN}.{t}"),
	), needing(since(86, 72),
		binary(minMax+"{ftz?}{nan?}.xorsign.abs.{t:f,f16,f16x2}", "{t:f32,f16,v2f16}",
			"{op}{ftz}{nan:,.NaN}.xorsign.abs.{t:f32,f16,f16x2}"),
		binary(minMax+"{nan?}.xorsign.abs."+bfloats, bfloatType, "{op}{nan:,.NaN}.xorsign.abs.{t}"),
	), needing(since(90, 78),
		unary("ex2.approx.ftz", bfloatType, "ex2.approx.ftz."+bfloats).costly().overloaded(),
	))
}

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
