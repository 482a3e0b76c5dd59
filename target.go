package llptx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/link"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// Target is a GPU that llptx compiles for.
type Target struct {
	// CPU is the name that [Options.CPU] takes, and Architecture that of its generation.
	CPU          string `json:"cpu"`
	Architecture string `json:"architecture"`
	// PTX is the oldest version of PTX that knows the GPU.
	PTX string `json:"ptx"`
}

// Targets returns the GPUs, oldest first.
func Targets() []Target {
	var all []Target
	for t := range nvvm.Targets() {
		all = append(all, Target{t.CPU(), t.Architecture(), t.PTX.String()})
	}
	return all
}

// inlineAsmPTX is the least version for IR that has inline assembly and names no version.
const inlineAsmPTX nvvm.Version = 80

// configure settles the target from the options and the inputs, whose bodies have not
// been read yet, and gives the linker the answers to __nvvm_reflect.
func (j *job) configure(inputs []*ir.Module) link.Target {
	o, c, first := &j.opts, &j.config, inputs[0]
	*c = nvvm.Config{
		OptLevel: int(O0 - o.Level), FMA: o.FMA, FTZ: o.FTZ, MadWide: o.MadWide, RelaxedAtomics: o.RelaxedAtomics,
		Div: nvvm.Precision(o.Div), Sqrt: nvvm.Precision(o.Sqrt), MixedFetches: o.BackendOnly,
		ShortPointers: o.Pointers == ShortPointers ||
			o.Pointers == PointersAsStated && strings.Contains(first.DataLayout, "p3:32"),
	}
	if c.Sqrt != nvvm.IEEE {
		c.Sqrt = nvvm.Approx
	}
	if j.goal == toIR && first.IsAMDGPU() {
		return link.Target{}
	}
	cpu, ptx := statedTarget(inputs)
	j.statesPTX = ptx != 0 || o.PTX != ""
	if err := j.checkTriple(first); err != nil {
		j.diags.Errorf(first.Pos, "%v", err).Help("compile the source for %s; for AMDGPU, llptx only links", nvvm.Triple)
	} else if err := j.chooseTarget(cpu, ptx); err != nil {
		j.diags.Errorf(diag.NoPos, "%v", err).Help("`llptx targets` lists each GPU with the oldest PTX that knows it")
	}
	answers := link.Target{
		SM: int(c.SM), FTZ: c.FTZ,
		OverridesLayout: o.Pointers != PointersAsStated || o.AnyTriple || first.Arch() != "nvptx64",
	}
	if !o.BackendOnly { // llc answers no to both, and Triton's fast square root relies on that
		answers.PreciseSqrt, answers.PreciseDiv = c.Sqrt == nvvm.IEEE, c.Div == nvvm.IEEE
	}
	if j.goal == toIR && o.CPU == "" && cpu == "" {
		answers.SM = 0 // left for whoever compiles the result
	}
	if j.goal != toIR {
		_ = first.SetLayout(c.DataLayout()) // the target's own layout is well formed
	}
	return answers
}

func (j *job) checkTriple(m *ir.Module) error {
	switch arch := m.Arch(); {
	case j.goal == toIR || j.opts.AnyTriple || arch == "nvptx64":
		return nil
	case j.goal == toReport && (arch == "spir64" || arch == "spirv64" || m.IsAMDGPU()):
		return nil
	case arch == "nvptx":
		return fmt.Errorf("the target %q has 32-bit addresses, which CUDA 12 no longer runs", m.Triple)
	}
	return fmt.Errorf("the module is for the target %q, not for NVPTX", m.Triple)
}

func (j *job) chooseTarget(cpu string, ptx nvvm.Version) (err error) {
	c := &j.config
	if j.opts.CPU != "" {
		cpu = j.opts.CPU
	} else if !strings.HasPrefix(cpu, "sm_") {
		cpu = nvvm.DefaultCPU
	}
	if c.Target, err = nvvm.ParseCPU(cpu); err != nil {
		return err
	}
	if j.opts.PTX == "" {
		c.PTX = max(c.PTX, ptx)
		return nil
	}
	if c.PTX, err = nvvm.ParsePTX(j.opts.PTX); err != nil {
		return err
	}
	c.FixedPTX = true
	if c.PTX < c.LeastPTX() {
		return fmt.Errorf("%s needs PTX %v or later, but PTX %v was asked for", c.CPU(), c.LeastPTX(), c.PTX)
	}
	return nil
}

// statedTarget returns the GPU and the version of PTX that the inputs' functions name. The first
// kernel that names a GPU decides, since functions linked in from a library may name an older one.
func statedTarget(inputs []*ir.Module) (cpu string, ptx nvvm.Version) {
	decided := false
	for _, m := range inputs {
		var seen ir.AttrSet
		for _, g := range m.Globals() {
			attrs := g.AttrsAt(ir.FuncSlot)
			if g.IsDeclaration() || attrs == seen && (decided || !g.IsKernel()) {
				continue
			}
			if name, ok := m.FindString(attrs, "target-cpu"); ok && (cpu == "" || g.IsKernel() && !decided) {
				cpu, decided = name, g.IsKernel()
			}
			seen, ptx = attrs, max(ptx, statedPTX(g))
		}
	}
	return cpu, ptx
}

func statedPTX(g *ir.Global) (ptx nvvm.Version) {
	features, _ := g.StringAttr("target-features")
	for feature := range strings.SplitSeq(features, ",") {
		if strings.HasPrefix(feature, "+ptx") {
			version, _ := nvvm.ParsePTX(feature) // one that is unknown says nothing
			ptx = max(ptx, version)
		}
	}
	return ptx
}

// allowForInlineAsm raises an unstated version of PTX, since what assembly needs cannot be known.
func (j *job) allowForInlineAsm(m *ir.Module) {
	if !j.statesPTX && j.config.PTX < inlineAsmPTX && (m.ModuleAsm != "" || slices.ContainsFunc(m.Bodies(), hasInlineAsm)) {
		j.config.PTX = inlineAsmPTX
	}
}

func hasInlineAsm(f *ir.Func) bool {
	for v := range f.Insts() {
		if f.Op(v) == ir.Call && f.Asm(f.Callee(v)) != nil {
			return true
		}
	}
	return false
}
