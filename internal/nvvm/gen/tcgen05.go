package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
)

// tcgen05 makes a family of the fifth generation of tensor core instructions.
// They work asynchronously on tensor memory, and on shared memory through descriptors.
func tcgen05(name, sig, ptx string) Family {
	return Family{Name: "tcgen05." + name, Sig: sig, Effects: synchronises, Needs: only(dataCentre, 86), PTX: "tcgen05." + ptx}
}

func tcgen05Families() []Family {
	const (
		group    = ".cg{group:1,2}"
		groupPTX = ".cta_group::{group}"
	)
	return slices.Concat([]Family{
		tcgen05("alloc{shared?}"+group, "({shared:p0,p3} to, i32 columns)",
			"alloc"+groupPTX+".sync.aligned{shared:,.shared::cta}.b32 [$to], #columns;"),
		tcgen05("dealloc"+group, "(p6 address, i32 columns)", "dealloc"+groupPTX+".sync.aligned.b32 $address, #columns;"),
		tcgen05("relinq.alloc.permit"+group, "()", "relinquish_alloc_permit"+groupPTX+".sync.aligned;"),
		tcgen05("commit{mc?}{shared?}"+group, "({shared:p0,p3} mbarrier escapes, i16 blocks*{mc:0,1})",
			"commit"+groupPTX+".mbarrier::arrive::one{shared:,.shared::cluster}{mc:,.multicast::cluster}.b64 [$mbarrier], #blocks;"),
		tcgen05("fence.{when:before,after}.thread.sync", "()", "fence::{when}_thread_sync;"),
		tcgen05("wait.{op:ld,st}", "()", "wait::{op}.sync.aligned;"),
		tcgen05("cp.{shape:4x256b,128x256b,128x128b,64x128b_warpx2_02_13,64x128b_warpx2_01_23,32x128b_warpx4}"+
			"{format:,.b6x16_p32,.b4x16_p64}"+group, "(p6 to, i64 from)",
			"cp"+groupPTX+".{shape:4x256b,128x256b,128x128b,64x128b.warpx2::02_13,64x128b.warpx2::01_23,32x128b.warpx4}"+
				"{format:,.b8x16,.b8x16}{format} [$to], #from;"),
	}, needing(only(dataCentreExact, 86),
		tcgen05("shift.down"+group, "(p6 address)", "shift"+groupPTX+".down [$address];"),
	),
		tensorMemoryAccess("{shape:16x64b,32x32b}", 1, 0), tensorMemoryAccess("{shape:16x32bx2}", 1, 1),
		tensorMemoryAccess("{shape:16x128b}", 2, 0), tensorMemoryAccess("{shape:16x256b}", 4, 0),
		tensorProducts("", 0), tensorProducts(".sp", 1))
}

// tensorMemoryAccess returns the load and the store of a shape that fills so many registers at each repeat.
// A shape that is split in two has an offset for its second half.
func tensorMemoryAccess(shape string, registers, offsets int) []Family {
	const maxRegisters = 128
	var repeats, types []string
	for n := 1; n*registers <= maxRegisters; n *= 2 {
		repeats = append(repeats, fmt.Sprint(n))
		types = append(types, fmt.Sprintf("v%di32", n*registers))
	}
	if registers == 1 {
		types[0] = "i32"
	}
	name, typ := shape+".x{n:"+strings.Join(repeats, ",")+"}", "{n:"+strings.Join(types, ",")+"}"
	address := fmt.Sprintf("(p6 address, i64 offset*%d imm, ", offsets)
	return []Family{
		tcgen05("ld."+name, typ+" "+address+"i1 pack imm)",
			"ld.sync.aligned.{shape}.x{n}$pack(|.pack::16b).b32 {$result}, [$address], $offset;"),
		tcgen05("st."+name, address+typ+" value, i1 unpack imm)",
			"st.sync.aligned.{shape}.x{n}$unpack(|.unpack::16b).b32 [$address], $offset, {$value};"),
	}
}

// tensorProducts returns the dense or the sparse forms of tcgen05.mma.
// A is in tensor memory, or in shared memory behind a descriptor as B always is.
func tensorProducts(sparse string, metadata int) []Family {
	const (
		source    = ".{source:shared,tensor}"
		kinds     = ".kind::$kind(f16|tf32|f8f6f4|i8)"
		collector = "$collector(discard|lastuse|fill|use)"
		groupArg  = "i32 group imm =1..2, "
		operands  = " [$d], {source:#a,[$a]}, #b, [$metadata], #descriptor"
	)
	args := fmt.Sprintf("(p6 d, {source:i64,p6} a, i64 b, i32 descriptor, i1 accumulate, p6 metadata*%d, ", metadata)
	integers := []When{{"kind", 3, only(nvvm.SM100a|nvvm.SM101a|nvvm.SM110a, 86)}}

	// product has a third source, which shifts the rows of A: A is then in tensor memory, and cannot stay in the collector.
	withShift := strings.NewReplacer(",p6}", ",p6,p6}", ",[$a]}", ",[$a],[$a]}")
	product := func(scale, lanes, laneArg, groupArg, group string) Family {
		scales, lastKind, needs := 0, 3, only(dataCentre, 86)
		if scale != "" {
			scales, lastKind, needs = 1, 1, only(nvvm.SM100f|nvvm.SM103f, 86)
		}
		f := tcgen05("mma"+sparse+".{source:shared,tensor,tensor}"+scale+lanes+"{source:,,.ashift}",
			fmt.Sprintf("%si64 scale*%d imm =0..15, %s, i32 kind imm =0..%d, %si32 collector imm =0..{source:3,3,1})",
				withShift.Replace(args), scales, laneArg, lastKind, groupArg),
			"mma"+sparse+".cta_group::"+group+kinds+".collector::a::"+collector+"{source:,,.ashift}"+
				withShift.Replace(operands)+", {$lanes}, $accumulate, $scale;")
		f.Needs, f.When = needs, integers
		return f
	}
	blockScaled := func(kind, block string, targets nvvm.TargetSet) Family {
		f := tcgen05("mma"+sparse+source+"."+kind+".block_scale"+block, args+"p6 scaleA, p6 scaleB, "+groupArg+"i32 collector imm =0..3)",
			"mma"+sparse+".cta_group::$group(1|2).kind::"+kind+".block_scale"+block+".collector::a::"+collector+
				operands+", [$scaleA], [$scaleB], $accumulate;")
		f.Needs = only(targets, 88)
		return f
	}
	fp4 := dataCentre
	if sparse != "" {
		fp4 = dataCentreExact
	}
	stationary := tcgen05("mma.ws"+sparse+source+"{zero_col_mask?}",
		args+"i64 mask*{zero_col_mask:0,1}, i32 kind imm =0..3, i32 buffer imm =0..3, i32 collector imm =0..3)",
		"mma.ws"+sparse+".cta_group::1"+kinds+".collector::b$buffer::"+collector+operands+", $accumulate, #mask;")
	stationary.When = integers

	var families []Family
	for _, scale := range []string{"", ".scale_d"} {
		families = append(families,
			product(scale, "", "i32 lanes*0", groupArg, "$group(1|2)"),
			product(scale, ".disable_output_lane.cg{group:1,2}", "{group:v4i32,v8i32} lanes", "", "{group}"))
	}
	return append(families, stationary,
		blockScaled("mxf8f6f4", "{block32?}", dataCentre),
		blockScaled("mxf4", "{block32?}", fp4),
		blockScaled("mxf4nvf4", ".block{block:16,32}", fp4))
}
