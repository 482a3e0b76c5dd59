package main

import (
	"fmt"
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
)

// atomic makes a family of relaxed atomic operations at block or system scope.
func atomic(name, typ, operation string, operands int) Family {
	return Family{
		Name: "atomic." + name + ".{scope:cta,sys}", Overloaded: true,
		Sig:     fmt.Sprintf("%s (p0/1/3 address, %[1]s value*%d)", typ, operands),
		Effects: argMemory | nvvm.HiddenState,
		PTX:     "atom.{scope}$space." + operation + " $result, [$address], $value;",
	}
}

// uniformLoad makes a family of loads from an address that the whole warp shares.
func uniformLoad(class, typ, ptxType, destination string) Family {
	return Family{
		Name: "ldu.global." + class, Overloaded: true, Sig: typ + " (p0/1 address, i32 align)", Effects: nvvm.ReadsArgs,
		PTX: "ldu$space." + ptxType + " " + destination + ", [$address];",
	}
}

// hint makes a family that only tells the caches about an address.
func hint(name, args, ptx string) Family {
	return Family{Name: name, Sig: "(" + args + ")", Effects: nvvm.ReadsArgs | nvvm.HiddenState, PTX: ptx}
}

func memoryFamilies() []Family {
	isSpace := func(name, space string) Family {
		return Family{
			Name: "isspacep." + name, Sig: "i1 (p0 address)", Kind: nvvm.IsSpace, Effects: pure,
			PTX: "isspacep." + space + " $result, $address;",
		}
	}
	return slices.Concat([]Family{
		isSpace("{space:global,shared,local,const}", "{space}"),
		{Name: "internal.addrspace.wrap", Overloaded: true, Sig: "ptr (ptr address escapes)", Kind: nvvm.Wrap, Effects: pure},
		{
			Name: "move.ptr", Overloaded: true, Sig: "{p:p0,p1,p3,p4,p5} ({p} address escapes)", Effects: pure,
			PTX: "mov.b$bits $result, $address;",
		},
		uniformLoad("i", "{t:i8,i16,i32,i64,v2i16,v4i8}", "{t:u8,u16,u32,u64,b32,b32}", "$result"),
		uniformLoad("i", "{t:v2i8,v2i32,v2i64,v4i32}", "{t:v2.u8,v2.u32,v2.u64,v4.u32}", "{$result}"),
		uniformLoad("i", "{t:v8i8,v4i16,v16i8,v8i16}", "{t:v2,v2,v4,v4}.b32", "{$result}"),
		uniformLoad("f", "{t:f16,bf16,f32,f64,v2f16,v2bf16}", "{t:b16,b16,f32,f64,b32,b32}", "$result"),
		uniformLoad("f", "{t:v2f32,v2f64,v4f32}", "{t:v2.f32,v2.f64,v4.f32}", "{$result}"),
		uniformLoad("f", "{t:v4f16,v4bf16,v8f16,v8bf16}", "{t:v2,v2,v4,v4}.b32", "{$result}"),
		uniformLoad("p", "p0/1", "u64", "$result"),
		hint("prefetch{space:,.global,.local}.{level:L1,L2}", "{space:p0,p1,p5} address", "prefetch{space}.{level} [$address];"),
		hint("prefetchu.L1", "p0 address", "prefetchu.L1 [$address];"),
	}, needing(since(60, 50),
		atomic("add.gen.i", "i{w:32,64}", "add.u{w}", 1),
		atomic("add.gen.f", "f{w:32,64}", "add.f{w}", 1),
		atomic("{op:min,max}.gen.i", "i{w:32,64}", "{op}.s{w}", 1),
		atomic("{op:inc,dec}.gen.i", "i32", "{op}.u32", 1),
		atomic("{op:and,or,xor,exch}.gen.i", "i{w:32,64}", "{op}.b{w}", 1),
		atomic("cas.gen.i", "i{w:32,64}", "cas.b{w}", 2),
	), needing(since(70, 63),
		atomic("add.gen.f", "f16", "add.noftz.f16", 1),
		atomic("cas.gen.i", "i16", "cas.b16", 2),
	), needing(since(80, 74),
		hint("prefetch.global.L2.evict.{priority:last,normal}", "p1 address", "prefetch.global.L2::evict_{priority} [$address];"),
		hint("applypriority{global?}.L2.evict.normal", "{global:p0,p1} address, i64 size imm =128",
			"applypriority{global}.L2::evict_normal [$address], $size;"),
		Family{
			Name: "discard{global?}.L2", Sig: "({global:p0,p1} address, i64 size imm =128)", Effects: argMemory | nvvm.HiddenState,
			PTX: "discard{global}.L2 [$address], $size;",
		},
	), needing(since(90, 78),
		atomic("add.gen.f", "bf16", "add.noftz.bf16", 1),
		isSpace("shared.cluster", "shared::cluster"),
		Family{
			Name: "mapa{shared:,.shared.cluster}", Sig: "{shared:p0,p7} ({shared:p0,p3} address escapes, i32 rank)", Effects: pure,
			PTX: "mapa{shared:,.shared::cluster}.u$bits $result, $address, $rank;",
		},
		Family{
			Name: "getctarank{shared:,.shared.cluster}", Sig: "i32 ({shared:p0,p3} address)", Effects: pure,
			PTX: "getctarank{shared:,.shared::cluster}.u$bits $result, $address;",
		},
	), needing(since(90, 80),
		hint("prefetch.tensormap", "p0/4/101 map", "prefetch$space.tensormap [$map];").overloaded(),
	), needing(since(100, 86),
		Family{
			Name: "st.bulk{shared:,.shared.cta}", Sig: "({shared:p0,p3} address, i64 size, i64 value imm =0)", Effects: nvvm.WritesArgs,
			PTX: "st.bulk{shared:,.shared::cta} [$address], #size, $value;",
		},
	))
}
