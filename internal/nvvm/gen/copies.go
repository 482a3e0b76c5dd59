package main

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
)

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
