package main

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
)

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
