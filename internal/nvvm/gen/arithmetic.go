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
