package main

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
)

func barrier(name, sig, ptx string) Family {
	return Family{Name: name, Sig: sig, Kind: nvvm.Barrier, Effects: synchronises, PTX: ptx}
}

// blockBarriers returns the barriers of a block. The aligned ones, bar in PTX, are the older.
func blockBarriers(aligned, opcode string) []Family {
	const (
		id      = "i32 id =0..15"
		threads = "i32 threads*{n:0,1} =32..1024*32"
	)
	return []Family{
		barrier("barrier.cta.sync"+aligned+".{n:all,count}", "("+id+", "+threads+")", opcode+".sync $id, $threads;"),
		barrier("barrier.cta.arrive"+aligned+".count", "("+id+", i32 threads =32..1024*32)", opcode+".arrive $id, $threads;"),
		barrier("barrier.cta.red.{op:popc,and,or}"+aligned+".{n:all,count}", "{op:i32,i1,i1} ("+id+", "+threads+", i1 p)",
			opcode+".red.{op}.{op:u32,pred,pred} $result, $id, $threads, $p;"),
	}
}

func barrierFamilies() []Family {
	const scope = "{scope:cta,cluster,gpu,sys}"
	return slices.Concat(blockBarriers(".aligned", "bar"), []Family{
		plain("membar.{level:cta,gl,sys}", fence, "membar.{level}"),
		{
			Name: "membar", Sig: "(i32 level imm =0/1/2/4)", Effects: fence, When: []When{{"level", 4, since(90, 78)}},
			PTX: "$level(membar.gl|membar.cta|membar.sys|fence.sc.cluster);",
		},
	}, needing(since(0, 60), blockBarriers("", "barrier")...), needing(since(0, 60),
		barrier("bar.warp.sync", "(i32 mask)", "bar.warp.sync $mask;"),
	), needing(since(70, 75),
		plain("fence.proxy.alias", fence, "fence.proxy.alias"),
	), needing(since(90, 78),
		barrier("barrier.cluster.{op:arrive,wait}{aligned?}", "()", "barrier.cluster.{op}{aligned};"),
		Family{
			Name: "cluster.barrier", Sig: "(i32 flags imm =0/1/16)", Kind: nvvm.Barrier, Effects: synchronises,
			When: []When{{"flags", 16, since(90, 80)}}, PTX: "barrier.cluster.$flags(arrive|wait|arrive.relaxed);",
		},
		plain("fence.sc.cluster", fence, "fence.sc.cluster"),
	), needing(since(90, 80),
		barrier("barrier.cluster.arrive.relaxed{aligned?}", "()", "barrier.cluster.arrive.relaxed{aligned};"),
		plain("fence.mbarrier_init.release.cluster", fence, "fence.mbarrier_init.release.cluster"),
		plain("fence.proxy.async{space:,.global,.shared_cta,.shared_cluster}", fence,
			"fence.proxy.async{space:,.global,.shared::cta,.shared::cluster}"),
	), needing(since(90, 83),
		plain("fence.proxy.tensormap_generic.release."+scope, fence, "fence.proxy.tensormap::generic.release.{scope}"),
		Family{
			Name: "fence.proxy.tensormap_generic.acquire." + scope, Sig: "(p0 map read, i32 size imm =128)", Effects: fence,
			PTX: "fence.proxy.tensormap::generic.acquire.{scope} [$map], $size;",
		},
	), needing(since(90, 86),
		plain("fence{proxy:,.proxy.async_generic}.{order:acquire.sync_restrict.space.cluster,release.sync_restrict.space.cta}.scope.cluster",
			fence, "fence{proxy:,.proxy.async::generic}.{order:acquire,release}.sync_restrict::shared::{order:cluster,cta}.cluster"),
	))
}

func mbarrier(name, sig, ptx string) Family {
	return Family{Name: name, Sig: sig, Effects: synchronises, PTX: ptx}
}

// scopedMbarriers returns the arrivals and waits of one memory order and scope,
// given the modifiers for each and what those need.
func scopedMbarriers(scope, release, acquire string, least nvvm.Requirement) []Family {
	// A barrier in another block of the cluster returns no state.
	arrive := func(name, modifier, space string) Family {
		result, sink, pointer := "i64 ", "$result", "p3"
		if space == "cluster" {
			result, sink, pointer = "", "_", "p7"
		}
		return mbarrier("mbarrier.arrive{drop?}"+name+scope+".space."+space, result+"("+pointer+" object, i32 count)",
			"mbarrier.arrive{drop:,_drop}"+modifier+release+"$space.b64 "+sink+", [$object], #count;")
	}
	wait := func(op, parity, limit, limits string) Family {
		state := "i64 state"
		if parity != "" {
			state = "i32 state =0..1"
		}
		return mbarrier("mbarrier."+op+".wait"+parity+limit+scope+".space.cta", "i1 (p3 object, "+state+", i32 limit*"+limits+")",
			"mbarrier."+op+"_wait"+parity+acquire+".shared.b64 $result, [$object], $state, $limit;")
	}
	atLeast := func(sm nvvm.SM, ptx nvvm.Version, families ...Family) []Family {
		return needing(since(max(sm, least.SM), max(ptx, least.PTX)), families...)
	}
	return slices.Concat(
		atLeast(80, 70, wait("test", "", "", "0")),
		atLeast(80, 71, wait("test", ".parity", "", "0")),
		atLeast(90, 78, arrive("", "", "cta"), wait("try", "", "{tl?}", "{tl:0,1}"), wait("try", ".parity", "{tl?}", "{tl:0,1}")),
		atLeast(90, 80, arrive("", "", "cluster"), arrive(".expect.tx", ".expect_tx", "cta"), arrive(".expect.tx", ".expect_tx", "cluster")))
}

func mbarrierFamilies() []Family {
	const (
		shared = "{shared?}"
		object = "{shared:p0,p3} object"
		scope  = ".scope.{scope:cta,cluster}"
	)
	return slices.Concat(needing(since(80, 70),
		mbarrier("mbarrier.init"+shared, "("+object+", i32 count)", "mbarrier.init{shared}.b64 [$object], #count;"),
		mbarrier("mbarrier.inval"+shared, "("+object+")", "mbarrier.inval{shared}.b64 [$object];"),
		mbarrier("mbarrier.arrive{drop?}{noComplete?}"+shared, "i64 ("+object+", i32 count*{noComplete:0,1})",
			"mbarrier.arrive{drop:,_drop}{noComplete}{shared}.b64 $result, [$object], #count;"),
		mbarrier("mbarrier.test.wait"+shared, "i1 ("+object+", i64 state)",
			"mbarrier.test_wait{shared}.b64 $result, [$object], #state;"),
		Family{Name: "mbarrier.pending.count", Sig: "i32 (i64 state)", PTX: "mbarrier.pending_count.b64 $result, #state;"},
		mbarrier("cp.async.mbarrier.arrive{noinc?}"+shared, "("+object+")", "cp.async.mbarrier.arrive{noinc}{shared}.b64 [$object];"),
	), needing(since(90, 80),
		mbarrier("mbarrier.{op:expect,complete}.tx"+scope+".space.{space:cta,cluster}", "({space:p3,p7} object, i32 count)",
			"mbarrier.{op}_tx.relaxed.{scope}$space.b64 [$object], #count;"),
	),
		scopedMbarriers(".scope.cta", "", "", nvvm.Requirement{}),
		scopedMbarriers(".scope.cluster", ".release.cluster", ".acquire.cluster", since(90, 80)),
		scopedMbarriers(".relaxed"+scope, ".relaxed.{scope}", ".relaxed.{scope}", since(90, 86)))
}
