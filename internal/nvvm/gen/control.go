package main

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
)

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
