package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
)

// register makes a family that reads a 32-bit special register whose value stays the same.
func register(name, ptx string) Family {
	return Family{Name: "read.ptx.sreg." + name, Sig: "i32 ()", Effects: pure, PTX: "mov.u32 $result, " + ptx + ";"}
}

// counter makes a family that reads a special register whose value changes.
func counter(name, bits, ptx string) Family {
	return Family{
		Name: "read.ptx.sreg." + name, Sig: "i" + bits + " ()", Effects: nvvm.HiddenState,
		PTX: "mov.u" + bits + " $result, " + ptx + ";",
	}
}

// upTo returns a choice among the numbers from 0 to last.
func upTo(name string, last int) string {
	numbers := make([]string, last+1)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	return "{" + name + ":" + strings.Join(numbers, ",") + "}"
}

func registerFamilies() []Family {
	return slices.Concat([]Family{
		register("tid.{axis:x,y,z}", "%tid.{axis}").kind(nvvm.ThreadID),
		register("ntid.{axis:x,y,z}", "%ntid.{axis}").kind(nvvm.BlockDim),
		register("ctaid.{axis:x,y,z}", "%ctaid.{axis}").kind(nvvm.BlockID),
		register("nctaid.{axis:x,y,z}", "%nctaid.{axis}").kind(nvvm.GridDim),
		register("{r:tid,ntid,ctaid,nctaid}.w", "%{r}.w"),
		register("laneid", "%laneid").kind(nvvm.LaneID),
		register("warpsize", "WARP_SZ").kind(nvvm.WarpSize),
		register("{r:nwarpid,nsmid,gridid}", "%{r}"),
		counter("{r:warpid,smid}", "32", "%{r}"), // a thread may be moved when it is preempted
		register("lanemask.{c:eq,le,lt,ge,gt}", "%lanemask_{c}"),
		register("envreg"+upTo("n", 31), "%envreg{n}"),
		counter("{r:clock,pm0,pm1,pm2,pm3}", "32", "%{r}"),
		counter("{r:clock64,globaltimer}", "64", "%{r}"),
		counter("globaltimer.lo", "32", "%globaltimer_lo"),
	}, needing(since(0, 41),
		register("{r:total,dynamic}_smem_size", "%{r}_smem_size"),
	), needing(since(90, 78),
		register("{r:clusterid,nclusterid}.{axis:x,y,z,w}", "%{r}.{axis}"),
		register("cluster.{r:ctaid,nctaid}.{axis:x,y,z,w}", "%cluster_{r}.{axis}"),
		register("cluster.{r:ctarank,nctarank}", "%cluster_{r}"),
		Family{Name: "is_explicit_cluster", Sig: "i1 ()", Effects: pure, PTX: "mov.pred $result, %is_explicit_cluster;"},
	), needing(since(90, 81),
		register("aggr_smem_size", "%aggr_smem_size"),
	))
}

func warpFamilies() []Family {
	const (
		shuffle        = "{mode:up,down,bfly,idx}.{t:i32,f32}{p:,p}"
		shuffleResults = "{t}, i1*{p:0,1}"
		shuffleTo      = " $result0{p:,|$result1}, #value, $lane, $clamp"
		vote           = "vote.{mode:all,any,uni,ballot}"
	)
	warp := func(name, sig, ptx string) Family { return Family{Name: name, Sig: sig, Effects: warpWide, PTX: ptx} }
	byMode := func(name, sig string, lines ...string) Family {
		return Family{Name: name, Sig: sig, Effects: warpWide, PTX: strings.Join(lines, "\n"), Emit: "emitByMode"}
	}
	shuffleLine := func(mode string) string {
		return "shfl.sync." + mode + ".b32 $result0|$result1, #value, $lane, $clamp, $mask;"
	}
	return slices.Concat(needing(since(0, 60),
		warp("shfl.sync."+shuffle, shuffleResults+" (i32 mask, {t} value, i32 lane, i32 clamp)",
			"shfl.sync.{mode}.b32"+shuffleTo+", $mask;"),
		warp(vote+".sync", "{mode:i1,i1,i1,i32} (i32 mask, i1 p)",
			"vote.sync.{mode}.{mode:pred,pred,pred,b32} $result, $p, $mask;"),
		byMode("shfl.sync.i32", "i32, i1 (i32 mask, i32 mode =0..3, i32 value, i32 lane, i32 clamp)",
			shuffleLine("idx"), shuffleLine("up"), shuffleLine("down"), shuffleLine("bfly")),
		byMode("vote.sync", "i32, i1 (i32 mask, i32 mode =0..3, i1 p)",
			"vote.sync.all.pred $result1, $p, $mask;", "vote.sync.any.pred $result1, $p, $mask;",
			"vote.sync.uni.pred $result1, $p, $mask;", "vote.sync.ballot.b32 $result0, $p, $mask;"),
	), needing(nvvm.Requirement{PreVolta: true},
		warp("shfl."+shuffle, shuffleResults+" ({t} value, i32 lane, i32 clamp)", "shfl.{mode}.b32"+shuffleTo+";"),
		warp(vote, "{mode:i1,i1,i1,i32} (i1 p)", "vote.{mode}.{mode:pred,pred,pred,b32} $result, $p;"),
	), needing(since(0, 62),
		warp("activemask", "i32 ()", "activemask.b32 $result;"),
	), needing(since(70, 60),
		warp("match.any.sync.i{w:32,64}", "i32 (i32 mask, i{w} value)", "match.any.sync.b{w} $result, $value, $mask;"),
		warp("match.all.sync.i{w:32,64}{p:,p}", "i32, i1 (i32 mask, i{w} value)",
			"match.all.sync.b{w} $result0|$result1, $value, $mask;"),
	), needing(since(80, 70),
		warp("redux.sync.{op:add,min,max,umin,umax,and,or,xor}", "i32 (i32 value, i32 mask)",
			"redux.sync.{op:add.s32,min.s32,max.s32,min.u32,max.u32,and.b32,or.b32,xor.b32} $result, $value, $mask;"),
	), needing(since(90, 80),
		warp("elect.sync", "i32, i1 (i32 mask)", "elect.sync $result0|$result1, $mask;"),
	), needing(only(nvvm.SM100f|nvvm.SM103f, 86),
		warp("redux.sync.f{op:min,max}{abs?}{NaN?}", "f32 (f32 value, i32 mask)",
			"redux.sync.{op}{abs}{NaN}.f32 $result, $value, $mask;"),
	))
}

// plain makes a family without operands.
func plain(name string, effects nvvm.Effects, opcode string) Family {
	return Family{Name: name, Sig: "()", Effects: effects, PTX: opcode + ";"}
}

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

func controlFamilies() []Family {
	// cancel asks a question of the 128-bit answer to try_cancel.
	cancel := func(name, result, question string) Family {
		return Family{
			Name: "clusterlaunchcontrol.query_cancel." + name, Sig: result + " (i128 answer)", Effects: pure,
			PTX: "{ .reg .b128 %answer; mov.b128 %answer, {$answer}; clusterlaunchcontrol.query_cancel." +
				question + ".b128 $result, %answer; }",
		}
	}
	tryCancel := func(multicast, modifier string) Family {
		return Family{
			Name: "clusterlaunchcontrol.try_cancel.async" + multicast + ".shared",
			Sig:  "(p3 answer escapes, p3 mbarrier escapes)", Effects: argMemory | nvvm.HiddenState,
			PTX: "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes" + modifier +
				".b128 [$answer], [$mbarrier];",
		}
	}
	return slices.Concat([]Family{
		plain("exit", synchronises|nvvm.NoReturn, "exit").kind(nvvm.Exit),
		{Name: "pm.event.mask", Sig: "(i16 mask imm)", Effects: warpWide, PTX: "pmevent.mask $mask;"},
		{Name: "reflect", Overloaded: true, Sig: "i32 (ptr question)", Kind: nvvm.Reflect, Effects: pure},
		{Name: "compiler.warn", Overloaded: true, Sig: "(ptr message)", Kind: nvvm.CompilerWarning, Effects: nvvm.HiddenState},
		{Name: "compiler.error", Overloaded: true, Sig: "(ptr message)", Kind: nvvm.CompilerError, Effects: nvvm.HiddenState},
	}, needing(since(70, 62),
		Family{Name: "nanosleep", Sig: "(i32 duration)", Effects: warpWide, PTX: "nanosleep.u32 $duration;"},
	), needing(since(90, 78),
		plain("griddepcontrol.{op:launch.dependents,wait}", fence, "griddepcontrol.{op:launch_dependents,wait}"),
	), needing(only(hopperOnward, 80),
		Family{
			Name: "setmaxnreg.{op:inc,dec}.sync.aligned.u32", Sig: "(i32 count imm =24..256*8)", Effects: warpWide,
			PTX: "setmaxnreg.{op}.sync.aligned.u32 $count;",
		},
	), needing(since(100, 86),
		tryCancel("", ""),
		cancel("is_canceled", "i1", "is_canceled.pred"),
		cancel("get_first_ctaid.{axis:x,y,z}", "i32", "get_first_ctaid::{axis}.b32"),
	), needing(only(blackwell, 86),
		tryCancel(".multicast", ".multicast::cluster::all"),
	))
}
