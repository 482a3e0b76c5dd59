package sim

import (
	"math"

	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/printf"
)

// A builtin is a function that the driver supplies on a GPU.
type builtin struct {
	params int
	run    func(t thread, args []uint64) uint64
}

func builtinNamed(name string) *builtin {
	switch name {
	case "vprintf":
		return &builtin{2, vprintf}
	case "malloc":
		return &builtin{1, malloc}
	case "free":
		return &builtin{1, free}
	case "__assertfail":
		return &builtin{5, assertFail}
	}
	return nil
}

func (w *warp) callBuiltin(p *path, callee *function, site *callSite) {
	if len(site.args) != callee.builtin.params {
		w.fault(p.lanes.first(), "%s takes %d arguments, not %d", callee.syntax.Name, callee.builtin.params, len(site.args))
	}
	args := make([]uint64, len(site.args))
	for lane := range p.lanes.lanes {
		for i, s := range site.args {
			args[i] = w.readSlot(p.frame, s, lane)
		}
		result := callee.builtin.run(thread{w, lane}, args)
		for _, s := range site.results {
			w.writeSlot(p.frame, s, lane, result)
		}
	}
	p.pc++
}

// A thread is the caller of a builtin.
type thread struct {
	*warp
	lane int
}

// Load reads an integer at a generic address.
func (t thread) Load(addr uint64, size int) uint64 {
	v := t.locate(&access{space: ptx.Generic, remote: true, size: uint64(size)}, t.lane, addr)
	return getUint(v.data[addr-v.base:], size)
}

func vprintf(t thread, args []uint64) uint64 {
	if args[0] == 0 {
		return math.MaxUint64
	}
	text, parsed := printf.Format(t, args[0], args[1])
	if err := t.block.cluster.launch.program.module.device.print(text); err != nil {
		t.fault(t.lane, "printf: %v", err)
	}
	return uint64(parsed)
}

func malloc(t thread, args []uint64) uint64 {
	s, err := t.block.cluster.launch.memory.alloc(int64(args[0]), 16, deviceHeap, "a block from malloc")
	if err != nil {
		return 0
	}
	fill(s.data, garbageByte)
	return s.base
}

func free(t thread, args []uint64) uint64 {
	if args[0] != 0 {
		if err := t.block.cluster.launch.memory.free(args[0], deviceHeap); err != nil {
			t.fault(t.lane, "%v", err)
		}
	}
	return 0
}

func assertFail(t thread, args []uint64) uint64 {
	text := func(i int) string { return printf.String(t, args[i], -1) }
	t.fault(t.lane, "%s:%d: %s: assertion `%s` failed", text(1), uint32(args[2]), text(3), text(0))
	return 0
}
