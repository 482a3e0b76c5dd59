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

// An asynchronous copy outlasts its call, so its pointers escape, and it keeps
// its place among the commits and waits that complete it.
const asyncCopy = argMemory | nvvm.HiddenState

// Bulk copies take a cache policy and a mask of blocks, each with a flag that says whether to use it.
const (
	completeTx       = ".mbarrier::complete_tx::bytes"
	policyModifier   = "$usePolicy(|.L2::cache_hint)"
	policyOperand    = "$usePolicy(|, #policy)"
	policyArgs       = "i64 policy, i1 usePolicy imm"
	multicastOperand = "$multicast(|, #blocks)"
	multicastArgs    = "i16 blocks, i64 policy, i1 multicast imm, i1 usePolicy imm"
	multicastFlags   = "$multicast(|.multicast::cluster)" + policyModifier
)

func bulkCopy(name, args, ptx string) Family {
	return Family{Name: "cp.async.bulk." + name, Sig: "(" + args + ")", Effects: asyncCopy | nvvm.Convergent, PTX: ptx}
}

func copyFamilies() []Family {
	const (
		fromGlobal = "p3 mbarrier escapes, p1 from read escapes, i32 size, "
		toGlobal   = "p1 to write escapes, p3 from read escapes, i32 size, " + policyArgs
		operands   = " [$to], [$from], #size"
	)
	return slices.Concat(needing(since(80, 70),
		Family{
			Name:    "cp.async.{form:ca.shared.global.4,ca.shared.global.8,ca.shared.global.16,cg.shared.global.16}{s?}",
			Sig:     "(p3 to write escapes, p1 from read escapes, i32 size*{s:0,1} =0..{form:4,8,16,16})",
			Effects: asyncCopy,
			PTX:     "cp.async.{form:ca,ca,ca,cg}.shared.global [$to], [$from], {form:4,8,16,16}, $size;",
		},
		plain("cp.async.{op:commit.group,wait.all}", fence, "cp.async.{op:commit_group,wait_all}"),
		Family{Name: "cp.async.wait.group", Sig: "(i32 pending imm)", Effects: fence, PTX: "cp.async.wait_group $pending;"},
	), needing(since(90, 80),
		bulkCopy("global.to.shared.cluster", "p7 to write escapes, "+fromGlobal+multicastArgs,
			"cp.async.bulk.shared::cluster.global"+completeTx+multicastFlags+operands+", [$mbarrier]"+multicastOperand+policyOperand+";"),
		bulkCopy("shared.cta.to.cluster", "p7 to write escapes, p3 mbarrier escapes, p3 from read escapes, i32 size",
			"cp.async.bulk.shared::cluster.shared::cta"+completeTx+operands+", [$mbarrier];"),
		bulkCopy("shared.cta.to.global", toGlobal,
			"cp.async.bulk.global.shared::cta.bulk_group"+policyModifier+operands+policyOperand+";"),
		bulkCopy("prefetch.L2", "p1 from read, i32 size, "+policyArgs,
			"cp.async.bulk.prefetch.L2.global"+policyModifier+" [$from], #size"+policyOperand+";"),
		plain("cp.async.bulk.commit.group", fence, "cp.async.bulk.commit_group"),
		Family{
			Name: "cp.async.bulk.wait.group{read?}", Sig: "(i32 pending imm)", Effects: fence,
			PTX: "cp.async.bulk.wait_group{read} $pending;",
		},
	), needing(since(90, 86),
		bulkCopy("global.to.shared.cta", "p3 to write escapes, "+fromGlobal+policyArgs,
			"cp.async.bulk.shared::cta.global"+completeTx+policyModifier+operands+", [$mbarrier]"+policyOperand+";"),
	), needing(since(100, 86),
		bulkCopy("shared.cta.to.global.bytemask", toGlobal+", i16 bytes",
			"cp.async.bulk.global.shared::cta.bulk_group"+policyModifier+".cp_mask"+operands+policyOperand+", #bytes;"),
	))
}

// tensorMode is a way of addressing a tensor, over the dimensions {d} that it allows.
type tensorMode struct {
	name, ptx        string
	coords, offsets  string // how many of each
	cluster, cta, l2 nvvm.Requirement
}

// tensorCopy makes a family of copies through a tensor map. The map holds the
// address of the tensor, so the copy may touch any memory.
func tensorCopy(name, args, ptx string, needs nvvm.Requirement) Family {
	return Family{Name: "cp.async.bulk.tensor." + name, Sig: "(" + args + ")", Effects: synchronises, Needs: needs, PTX: ptx}
}

// loads returns the copies from a tensor to the cluster's shared memory, the block's, and the cache.
func (m tensorMode) loads() []Family {
	const position = " [$to], [#map, {$coord}], [$mbarrier], {$offset}"
	source := "p0 map escapes, i32 coord*" + m.coords + ", i16 offset*" + m.offsets + ", "
	cluster := tensorCopy("g2s."+m.name, "p7 to escapes, p3 mbarrier escapes, "+source+multicastArgs+", i32 group imm =0..2",
		"cp.async.bulk.tensor.{d}d.shared::cluster.global."+m.ptx+completeTx+multicastFlags+"$group(|.cta_group::1|.cta_group::2)"+
			position+multicastOperand+policyOperand+";", m.cluster)
	cluster.When = []When{{"group", 1, only(dataCentre, 86)}, {"group", 2, only(dataCentre, 86)}}
	return []Family{
		cluster,
		tensorCopy("g2s.cta."+m.name, "p3 to escapes, p3 mbarrier escapes, "+source+policyArgs,
			"cp.async.bulk.tensor.{d}d.shared::cta.global."+m.ptx+completeTx+policyModifier+position+policyOperand+";", m.cta),
		tensorCopy("prefetch."+m.name, source+policyArgs,
			"cp.async.bulk.prefetch.tensor.{d}d.L2.global."+m.ptx+policyModifier+" [#map, {$coord}], {$offset}"+policyOperand+";", m.l2),
	}
}

// stores returns the copy from shared memory to a tensor; with an operation, it is a reduction.
func (m tensorMode) stores(name, opcode, operation string) Family {
	return tensorCopy(name+"."+m.name, "p3 from escapes, p0 map escapes, i32 coord*"+m.coords+", "+policyArgs,
		opcode+".async.bulk.tensor.{d}d.global.shared::cta"+operation+"."+m.ptx+".bulk_group"+policyModifier+
			" [#map, {$coord}], [$from]"+policyOperand+";", m.cluster)
}

func tensorCopyFamilies() []Family {
	const reduce = "reduce.{op:add,min,max,inc,dec,and,or,xor}"
	hopper, toBlock, wide := since(90, 80), since(90, 86), only(dataCentre, 86)
	tile := tensorMode{"tile.{d:1,2,3,4,5}d", "tile", "{d}", "0", hopper, toBlock, hopper}
	im2col := tensorMode{"im2col.{d:3,4,5}d", "im2col", "{d}", "{d:1,2,3}", hopper, toBlock, hopper}
	im2colStore := tensorMode{name: im2col.name, ptx: "im2col_no_offs", coords: "{d}", cluster: hopper}
	scatter := tensorMode{name: "tile.scatter4.{d:2}d", ptx: "tile::scatter4", coords: "5", cluster: wide}
	return slices.Concat(
		tile.loads(),
		im2col.loads(),
		tensorMode{"im2col.w.{d:3,4,5}d", "im2col::w", "{d}", "2", wide, since(100, 86), wide}.loads(),
		tensorMode{"im2col.w.128.{d:3,4,5}d", "im2col::w::128", "{d}", "2", wide, wide, wide}.loads(),
		tensorMode{"tile.gather4.{d:2}d", "tile::gather4", "5", "0", wide, since(100, 86), wide}.loads(),
		[]Family{
			tile.stores("s2g", "cp", ""), im2colStore.stores("s2g", "cp", ""), scatter.stores("s2g", "cp", ""),
			tile.stores(reduce, "cp.reduce", ".{op}"), im2colStore.stores(reduce, "cp.reduce", ".{op}"),
		},
		tensorMapFamilies(),
	)
}

func tensorMapFamilies() []Family {
	replace := func(name, field, args, operands string, when ...When) Family {
		return Family{
			Name: "tensormap.replace." + name, Overloaded: true, Sig: "({p:p0,p1,p3} map, " + args + ")", Effects: argMemory, When: when,
			PTX: "tensormap.replace.tile." + field + " [$map], " + operands + ";",
		}
	}
	const (
		space = "{p:,.global,.shared::cta}.b1024"
		word  = space + ".b32"
		axis  = "i32 axis imm =0..4, "
	)
	packed := only(blackwell, 87)
	return append(needing(only(hopperOnward, 83),
		replace("global.address", "global_address"+space+".b64", "i64 value", "$value"),
		replace("global.stride", "global_stride"+space+".b64", axis+"i64 value", "$axis, $value"),
		replace("{f:box.dim,global.dim,element.stride}", "{f:box_dim,global_dim,element_stride}"+word, axis+"i32 value", "$axis, $value"),
		replace("rank", "rank"+word, "i32 value =0..4", "$value"),
		replace("elemtype", "elemtype"+word, "i32 value imm =0..15", "$value",
			When{"value", 13, packed}, When{"value", 14, packed}, When{"value", 15, packed}),
		replace("interleave.layout", "interleave_layout"+word, "i32 value imm =0..2", "$value"),
		replace("fill.mode", "fill_mode"+word, "i32 value imm =0..1", "$value"),
		replace("swizzle.mode", "swizzle_mode"+word, "i32 value imm =0..4", "$value", When{"value", 4, only(nvvm.SM103a, 88)}),
	), needing(only(blackwell, 86),
		replace("swizzle.atomicity", "swizzle_atomicity"+word, "i32 value imm =0..3", "$value"),
	)...)
}
