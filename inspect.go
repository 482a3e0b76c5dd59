package llptx

import (
	"context"
	"strconv"

	"github.com/ianlancetaylor/demangle"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/codegen/abi"
	"github.com/llptx/llptx/internal/kernel"
	"github.com/llptx/llptx/internal/pipeline"
	"github.com/llptx/llptx/ir"
)

// Report describes the kernels of a module.
type Report struct {
	// CPU is the GPU that the report holds for.
	CPU     string   `json:"cpu"`
	Kernels []Kernel `json:"kernels"`
	// Warnings is the messages that did not stop the call.
	Warnings diag.Diagnostics `json:"-"`
	// Trace and Timings are as in a [Result].
	Trace   []byte   `json:"-"`
	Timings []Timing `json:"-"`
}

// KernelKind is the programming model that launches a kernel.
type KernelKind string

// The kinds of kernel.
const (
	CUDAKernel   KernelKind = "cuda"
	OpenMPRegion KernelKind = "openmp"
	AMDGPUKernel KernelKind = "amdgpu"
	SPIRKernel   KernelKind = "spir"
)

// Kernel is what a launcher needs to know of one entry point.
type Kernel struct {
	// Name is the name in the IR, and Demangled that in the source.
	Name      string     `json:"name"`
	Demangled string     `json:"demangled"`
	Kind      KernelKind `json:"kind"`

	// MaxThreads and RequiredThreads limit the shape of a block, along x, y and z.
	MaxThreads      []uint32 `json:"maxThreads,omitempty"`
	RequiredThreads []uint32 `json:"requiredThreads,omitempty"`
	// MinBlocks is how many blocks should fit on a multiprocessor at once.
	MinBlocks    uint32 `json:"minBlocks,omitempty"`
	MaxRegisters uint32 `json:"maxRegisters,omitempty"`
	// Cluster is the blocks in a cluster along each axis. It is all zeros if the launch chooses.
	Cluster        []uint32 `json:"cluster,omitempty"`
	MaxClusterRank uint32   `json:"maxClusterRank,omitempty"`

	// SharedBytes is the shared memory that is declared. DynamicShared says that the launch adds more.
	SharedBytes   int64 `json:"sharedBytes"`
	DynamicShared bool  `json:"dynamicShared"`
	// LocalBytes is each thread's stack slots, before ptxas spills any registers.
	LocalBytes int64 `json:"localBytes"`

	// ParamBytes is the size of the buffer that holds the parameters.
	ParamBytes int64   `json:"paramBytes"`
	Params     []Param `json:"params"`
}

// Lowering says how a kernel gets at a parameter.
type Lowering string

// The lowerings.
const (
	// Value is not passed through a pointer.
	Value Lowering = "value"
	// InPlace is only read, from the parameter space.
	InPlace Lowering = "in-place"
	// GridConstant has its address in the parameter space passed on.
	GridConstant Lowering = "grid-constant"
	// PartialCopy has the bytes that may be written copied by each thread.
	PartialCopy Lowering = "partial-copy"
	// Copy is copied whole by each thread.
	Copy Lowering = "copy"
)

// Param is one parameter of a kernel. Sizes are in bytes.
type Param struct {
	Name     string   `json:"name,omitempty"`
	Type     string   `json:"type"`
	Offset   int64    `json:"offset"`
	Size     int64    `json:"size"`
	Align    int64    `json:"align"`
	Lowering Lowering `json:"lowering"`

	// Copied is how much each thread copies, Reason what forces that and Advice what would avoid it.
	Copied int64  `json:"copied,omitempty"`
	Reason string `json:"reason"`
	Advice string `json:"advice,omitempty"`
	// Instruction is the place in the IR that forces the copy, and SourceLine its FILE:LINE in
	// the program, if the IR has debug information.
	Instruction diag.Location `json:"instruction,omitzero"`
	SourceLine  string        `json:"sourceLine,omitempty"`
}

// Inspect describes the kernels that [Compile] would make of the inputs. Kernels for AMDGPU
// and SPIR are described as they would be for NVPTX.
func Inspect(ctx context.Context, opts Options, inputs ...Source) (*Report, error) {
	report := &Report{Kernels: []Kernel{}}
	result, err := do(ctx, opts, toReport, func(j *job) []byte {
		m := j.link(inputs)
		if m == nil {
			return nil
		}
		lowerings := make(kernel.Report)
		pipeline.Optimize(&j.run, m, opts.BackendOnly, lowerings)
		if j.run.Stopped() {
			return nil
		}
		report.CPU = j.config.CPU()
		footprints := kernel.NewFootprints(m)
		for _, g := range m.Globals() {
			if g.IsKernel() && g.Body != nil && ctx.Err() == nil {
				report.Kernels = append(report.Kernels, j.describe(g, footprints.Of(g), lowerings[g]))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	report.Warnings, report.Trace, report.Timings = result.Warnings, result.Trace, result.Timings
	return report, nil
}

func (j *job) describe(g *ir.Global, memory kernel.Footprint, lowerings []kernel.Lowering) Kernel {
	limits := kernel.Launch(g)
	layout, size := abi.KernelParams(g)
	k := Kernel{
		Name: g.Name(), Demangled: demangle.Filter(g.Name()), Kind: kindOf(g),
		MaxThreads: limits.MaxThreads, RequiredThreads: limits.RequiredThreads, Cluster: limits.Cluster,
		MinBlocks: limits.MinBlocks.First(), MaxRegisters: limits.MaxRegisters.First(), MaxClusterRank: limits.MaxClusterRank.First(),
		SharedBytes: memory.Shared, DynamicShared: memory.DynamicShared, LocalBytes: memory.Local,
		ParamBytes: size, Params: make([]Param, g.Body.NumParams()),
	}
	for i := range k.Params {
		f, place := g.Body, layout[i]
		var how kernel.Lowering
		if lowerings != nil {
			how = lowerings[i]
		}
		k.Params[i] = Param{
			Name: f.Name(f.Param(i)), Type: f.TypeString(place.Type),
			Offset: place.Offset, Size: place.Size, Align: place.Align.Bytes(),
			Lowering: Lowering(how.Kind.String()), Copied: how.Copied, Reason: how.Reason, Advice: how.Advice,
			Instruction: j.diags.Locate(how.Pos), SourceLine: sourceLine(f.Context, how.Loc),
		}
	}
	return k
}

func kindOf(g *ir.Global) KernelKind {
	switch {
	case kernel.IsOpenMPRegion(g):
		return OpenMPRegion
	case g.Conv == ir.AMDGPUKernel:
		return AMDGPUKernel
	case g.Conv == ir.SPIRKernel:
		return SPIRKernel
	}
	return CUDAKernel
}

// sourceLine returns FILE:LINE for a debug location, or "" if it has none.
func sourceLine(c *ir.Context, loc ir.MD) string {
	line := c.MDField(loc, ir.KeyLine).Int
	if line == 0 {
		return ""
	}
	file := c.MDField(c.MDField(loc, ir.KeyScope).Ref, ir.KeyFile).Ref
	return c.MDText(c.MDField(file, ir.KeyFilename).Ref) + ":" + strconv.FormatUint(line, 10)
}
