package codegen

import (
	"slices"

	"github.com/llptx/llptx/internal/codegen/abi"
	"github.com/llptx/llptx/internal/codegen/symbol"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// maxCode is the most bytes of PTX that a module's functions may take. It bounds the compiler's memory.
const maxCode = 512 << 20

// The most bytes of parameters that ptxas allows a kernel, before and from sm_70 with PTX 8.1.
const (
	maxParams      = 4352
	maxLargeParams = 32764
	largeParamsPTX = 81
)

func (w *writer) checkKernel(g *ir.Global) {
	if w.m.Result(g.ValueType) != ir.Void {
		w.Diags.Errorf(g.Pos, "kernel @%s returns a value", g.Name()).Help("make it void, and store the result through a pointer")
	}
	limit := int64(maxLargeParams)
	if w.SM < 70 {
		limit = maxParams
	}
	params, size := abi.KernelParams(g)
	if i := slices.IndexFunc(params, func(p abi.KernelParam) bool { return p.Align.Bytes() > limit }); i >= 0 {
		w.Diags.Errorf(g.Pos, "parameter %d of kernel @%s is aligned to %d bytes, but %s has only %d for all parameters",
			i+1, g.Name(), params[i].Align.Bytes(), w.CPU(), limit).Help("align it less")
	} else if size > limit {
		w.Diags.Errorf(g.Pos, "kernel @%s has %d bytes of parameters, but %s allows %d", g.Name(), size, w.CPU(), limit).
			Help("put the data in global memory, and pass a pointer")
	} else if size > maxParams {
		w.need(g, "a parameter list of this size", largeParamsPTX)
	}
}

// The most bytes of variables that ptxas allows: constant ones in a module, and shared ones in a
// kernel. Targets such as sm_90a allow more shared ones, up to what the GPU has.
const (
	maxConstant       = 64 << 10
	maxShared         = 48 << 10
	maxSpecificShared = 227 << 10
)

// endIn returns where a symbol ends in an address space, if those before it end at start. ptxas lays
// variables out in order.
func endIn(space ir.AddrSpace, s *symbol.Symbol, start int64) int64 {
	if g := s.Global; g.Kind != ir.Variable || s.Space() != space || g.IsDeclaration() {
		return start
	}
	size, align := s.Layout()
	return align.RoundUp(start) + min(size, 1<<32)
}

func (w *writer) checkMemory() {
	var constant, shared int64
	for i := range w.symbols.All {
		s := &w.symbols.All[i]
		if !w.named[i] && s.Global.Linkage.IsLocal() {
			continue
		}
		before := constant
		constant, shared = endIn(nvvm.Const, s, constant), endIn(nvvm.Shared, s, shared)
		if before <= maxConstant && constant > maxConstant {
			w.Diags.Errorf(s.Global.Pos, "@%s takes the module's constant memory past its %d bytes", s.Global.Name(), maxConstant).
				Help("put large tables in global memory, which is address space 1")
		}
	}
	limit := int64(maxShared)
	if w.Variant != nvvm.Portable {
		limit = maxSpecificShared
	}
	if shared > limit {
		w.checkSharedMemory(limit)
	}
}

// mentions returns what each symbol names, as ptxas sees it: an indirect call may reach any function
// whose address is taken. Those are listed last, as if one more symbol named them.
func (w *writer) mentions() [][]uint32 {
	anyCallee := uint32(len(w.symbols.All))
	named := make([][]uint32, anyCallee+1)
	add := func(user uint32, symbols ...*symbol.Symbol) {
		for _, s := range symbols {
			if !s.Global.IsKernel() {
				named[user] = append(named[user], uint32(s.Index))
			}
		}
	}
	for i, f := range w.bodies {
		user := uint32(w.symbols.Of(f.Owner).Index)
		add(user, w.code[i].Symbols...)
		add(anyCallee, w.code[i].Addressed...)
		if w.code[i].CallsIndirectly {
			named[user] = append(named[user], anyCallee)
		}
	}
	for _, address := range w.held {
		add(uint32(address.in.Index), address.of)
		if address.of.Global.Kind == ir.Function {
			add(anyCallee, address.of)
		}
	}
	return named
}

// checkSharedMemory adds up, for each kernel, the shared variables that it leads to.
func (w *writer) checkSharedMemory(limit int64) {
	named := w.mentions()
	var seen scratch.Set[uint32]
	for _, f := range w.bodies {
		if !f.Owner.IsKernel() {
			continue
		}
		seen.Clear()
		used := []uint32{uint32(w.symbols.Of(f.Owner).Index)}
		for i := 0; i < len(used); i++ {
			for _, index := range named[used[i]] {
				if seen.Add(index) {
					used = append(used, index)
				}
			}
		}
		slices.Sort(used)
		total := int64(0)
		for _, index := range used {
			if int(index) < len(w.symbols.All) {
				total = endIn(nvvm.Shared, &w.symbols.All[index], total)
			}
		}
		if total > limit {
			w.Diags.Errorf(f.Owner.Pos, "kernel @%s has %d bytes of shared variables, but %s allows %d", f.Owner.Name(), total, w.CPU(), limit).
				Help("declare an external array of length 0, and give its size at the launch")
		}
	}
}
