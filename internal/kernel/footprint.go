package kernel

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// Footprint is the memory that a kernel and all that it names declare, in bytes.
type Footprint struct {
	Shared        int64
	DynamicShared bool
	// Local is the stack slots along the deepest chain of calls. Each function of a recursion counts once.
	Local int64
}

// Footprints measures the kernels of one module. It sums up each global once, after those that it names.
type Footprints struct {
	globals  []*ir.Global
	ids      scratch.Map[uint32, globalID] // by the table index of an address
	names    [][]globalID                  // by global
	reaches  []*reach                      // by global
	mentions analysis.Mentions
	seen     scratch.Set[globalID]
}

// globalID is one more than a global's place in its module.
type globalID uint32

// reach is what the globals of one cycle lead to.
type reach struct {
	local int64
	// shared is the shared variables, and the globals whose own lists were too long to copy.
	shared []globalID
}

// maxCopiedList bounds the work of summing up one mention. Longer lists are walked for each kernel.
const maxCopiedList = 32

// NewFootprints surveys the kernels of a module.
func NewFootprints(m *ir.Module) *Footprints {
	limit := 1 + len(m.Globals())
	fs := &Footprints{globals: m.Globals(), names: make([][]globalID, limit), reaches: make([]*reach, limit)}
	for i, g := range fs.globals {
		fs.ids.Set(g.Addr().TableIndex(), globalID(1+i))
	}
	for _, g := range fs.globals {
		fs.listNames(g)
	}
	cycles := analysis.NewCycles(limit, func(from globalID, i int) (globalID, bool) {
		if i == len(fs.names[from]) {
			return 0, false
		}
		return fs.names[from][i], true
	})
	for id := range globalID(limit) {
		cycles.Visit(id)
	}
	for _, group := range cycles.Groups {
		fs.sumUp(group)
	}
	return fs
}

func (fs *Footprints) idOf(g *ir.Global) globalID    { return fs.ids.Get(g.Addr().TableIndex()) }
func (fs *Footprints) global(id globalID) *ir.Global { return fs.globals[id-1] }

// listNames notes what a global names. Another kernel does not count, since it has a launch of its own.
func (fs *Footprints) listNames(g *ir.Global) {
	names := &fs.names[fs.idOf(g)]
	add := func(named *ir.Global) {
		if id := fs.idOf(named); id != 0 && !named.IsKernel() && fs.seen.Add(id) {
			*names = append(*names, id)
		}
	}
	fs.seen.Clear()
	fs.mentions.Reset()
	fs.mentions.InDefinition(g, add)
	if g.Body != nil {
		fs.mentions.InBody(g.Body, add)
	}
}

func (fs *Footprints) sumUp(group []globalID) {
	var sum reach
	var frames int64
	fs.seen.Clear()
	add := func(ids ...globalID) {
		for _, id := range ids {
			if fs.seen.Add(id) {
				sum.shared = append(sum.shared, id)
			}
		}
	}
	for _, id := range group {
		if g := fs.global(id); g.Body != nil {
			frames += frameSize(g.Body)
		} else if isShared(g) {
			add(id)
		}
		for _, named := range fs.names[id] {
			below := fs.reaches[named]
			if below == nil { // it is in this group
				continue
			}
			if sum.local = max(sum.local, below.local); len(below.shared) > maxCopiedList {
				add(named)
			} else {
				add(below.shared...)
			}
		}
	}
	sum.local += frames
	for _, id := range group {
		fs.reaches[id] = &sum
	}
}

func isShared(g *ir.Global) bool { return g.Kind == ir.Variable && g.Space() == nvvm.Shared }

func frameSize(f *ir.Func) (size int64) {
	for v := range f.Insts() {
		if in := f.Inst(v); in.Op == ir.Alloca {
			count, _ := f.IntValue(f.Arg(v, 0))
			size = in.Align.RoundUp(size) + count*f.SizeOf(in.Elem)
		}
	}
	return size
}

// Of returns the footprint of a kernel.
func (fs *Footprints) Of(kernel *ir.Global) Footprint {
	fs.seen.Clear()
	found := []globalID{fs.idOf(kernel)}
	for i := 0; i < len(found); i++ {
		for _, id := range fs.reaches[found[i]].shared {
			if fs.seen.Add(id) {
				found = append(found, id)
			}
		}
	}
	total := Footprint{Local: fs.reaches[found[0]].local}
	slices.Sort(found) // ptxas lays variables out in order
	for _, id := range found {
		switch g, m := fs.global(id), kernel.Module(); {
		case !isShared(g):
		case g.IsDeclaration():
			total.DynamicShared = true
		default:
			total.Shared = max(g.Align, m.AlignOf(g.ValueType)).RoundUp(total.Shared) + m.SizeOf(g.ValueType)
		}
	}
	return total
}
