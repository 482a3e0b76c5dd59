package kernel

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// The attributes that limit a launch, besides those that package nvvm names.
const (
	attrMinBlocks         = "nvvm.minctasm"
	attrMaxRegisters      = "nvvm.maxnreg"
	attrCluster           = "nvvm.cluster_dim"
	attrMaxClusterRank    = "nvvm.maxclusterrank"
	attrBlocksAreClusters = "nvvm.blocksareclusters"
)

// Shape is the extents along x, y and z, as many as were stated. It is nil if none was.
type Shape []uint32

// volume returns the product of the extents, saturated.
func (s Shape) volume() uint64 {
	product := uint64(1)
	for _, extent := range s {
		product = min(product*uint64(extent), math.MaxUint32)
	}
	return product
}

// First returns the extent along x, or 0 if none was stated.
func (s Shape) First() uint32 {
	if s == nil {
		return 0
	}
	return s[0]
}

func (s Shape) String() string { return string(s.appendTo(nil)) }

func (s Shape) appendTo(dst []byte) []byte {
	for i, extent := range s {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = strconv.AppendUint(dst, uint64(extent), 10)
	}
	return dst
}

// Limits is what a kernel requires of its launches.
type Limits struct {
	MaxThreads, RequiredThreads Shape
	// Cluster is all zeros if the kernel needs a cluster whose shape the launch chooses.
	Cluster Shape
	// These are one number each.
	MinBlocks, MaxRegisters, MaxClusterRank Shape
	BlocksAreClusters                       bool
}

type limitRow struct {
	attr, directive string
	axes            int
	shape           *Shape
}

func (l *Limits) rows() [6]limitRow {
	return [...]limitRow{
		{nvvm.AttrMaxThreads, ".maxntid", 3, &l.MaxThreads},
		{nvvm.AttrRequiredThreads, ".reqntid", 3, &l.RequiredThreads},
		{attrMinBlocks, ".minnctapersm", 1, &l.MinBlocks},
		{attrMaxRegisters, ".maxnreg", 1, &l.MaxRegisters},
		{attrCluster, ".reqnctapercluster", 3, &l.Cluster},
		{attrMaxClusterRank, ".maxclusterrank", 1, &l.MaxClusterRank},
	}
}

// Launch returns the limits of a kernel that has been through [CheckLimits].
func Launch(g *ir.Global) Limits {
	l, _ := readLimits(g) // CheckLimits has reported any error
	return l
}

func readLimits(g *ir.Global) (Limits, error) {
	var l Limits
	for _, row := range l.rows() {
		text, ok := g.StringAttr(row.attr)
		if !ok {
			continue
		}
		for word := range strings.SplitSeq(text, ",") {
			extent, err := strconv.ParseUint(strings.TrimSpace(word), 10, 31)
			*row.shape = append(*row.shape, uint32(extent))
			if err != nil || len(*row.shape) > row.axes {
				wanted := "a number"
				if row.axes > 1 {
					wanted = "one to three numbers separated by commas"
				}
				return Limits{}, fmt.Errorf("%q is %q, which is not %s", row.attr, text, wanted)
			}
		}
	}
	_, l.BlocksAreClusters = g.StringAttr(attrBlocksAreClusters)
	return l, nil
}

// AppendDirectives appends the directives that go between a kernel's parameters and its
// body, each ending in a newline.
func (l Limits) AppendDirectives(dst []byte) []byte {
	for _, row := range l.rows() {
		if row.attr == attrCluster && l.Cluster != nil {
			dst = append(dst, ".explicitcluster\n"...)
		}
		if *row.shape != nil && row.shape.volume() != 0 {
			dst = append(row.shape.appendTo(append(append(dst, row.directive...), ' ')), '\n')
		}
	}
	if l.BlocksAreClusters {
		dst = append(dst, ".blocksareclusters\n"...)
	}
	return dst
}

// CheckLimits leaves each kernel with launch attributes that ptxas accepts together. Of two
// that PTX forbids side by side, the weaker goes if the other implies it:
//
//	"nvvm.maxntid"="256" "nvvm.reqntid"="128"  ; becomes the second alone
//
// Two that contradict each other are an error.
var CheckLimits = pass.Pass{Name: "check-limits", Func: checkLimits}

const (
	firstClusterSM       nvvm.SM      = 90
	blocksAreClustersPTX nvvm.Version = 90
)

func checkLimits(c *pass.Context, f *ir.Func) pass.Changed {
	g := f.Owner
	if !g.IsKernel() {
		return pass.Nothing
	}
	refuse := func(help, format string, args ...any) {
		c.Errorf(f, ir.NoValue, "kernel @%s: %s", g.Name(), fmt.Sprintf(format, args...)).Help("%s", help)
	}
	l, err := readLimits(g)
	if err != nil {
		refuse(`write it as in "nvvm.maxntid"="32,8" or "nvvm.maxnreg"="64"`, "%v", err)
		return pass.Nothing
	}
	for _, row := range l.rows() {
		switch {
		case row.shape.volume() != 0:
		case row.axes == 1:
			dropAttrs(g, row.attr) // 0 is how front ends say "no limit"
			*row.shape = nil
		case row.attr != attrCluster:
			refuse("give each axis at least 1", "%q is %v, which allows no threads", row.attr, *row.shape)
		case slices.Max(l.Cluster) != 0:
			refuse("give every axis a size, or make all three 0 to leave the shape to the launch",
				"the cluster shape %v is zero on some axes only", l.Cluster)
		}
	}

	if l.MaxThreads != nil && l.RequiredThreads != nil {
		if l.RequiredThreads.volume() > l.MaxThreads.volume() {
			refuse("raise maxntid or remove it", "reqntid requires %d threads in a block, but maxntid allows at most %d",
				l.RequiredThreads.volume(), l.MaxThreads.volume())
		}
		dropAttrs(g, nvvm.AttrMaxThreads)
	}
	fixedCluster := l.Cluster != nil && l.Cluster.volume() != 0
	if fixedCluster && l.MaxClusterRank != nil {
		if l.Cluster.volume() > l.MaxClusterRank.volume() {
			refuse("raise maxclusterrank or remove it", "the cluster shape has %d blocks, but maxclusterrank allows at most %d",
				l.Cluster.volume(), l.MaxClusterRank.volume())
		}
		dropAttrs(g, attrMaxClusterRank)
	}

	switch {
	case c.SM < firstClusterSM && (l.Cluster != nil || l.MaxClusterRank != nil) && !l.BlocksAreClusters:
		c.Diags.Warnf(g.Pos, "kernel @%s: the cluster directives are left out, because %s has no clusters", g.Name(), c.CPU()).
			In(g.Name()).Help("compile for %v or later to keep them", firstClusterSM)
		dropAttrs(g, attrCluster, attrMaxClusterRank)
	case l.BlocksAreClusters && (!fixedCluster || l.RequiredThreads == nil):
		refuse("add both attributes", "%q needs %q and a non-zero %q", attrBlocksAreClusters, nvvm.AttrRequiredThreads, attrCluster)
	case l.BlocksAreClusters && (c.SM < firstClusterSM || c.PTX < blocksAreClustersPTX):
		refuse("compile with --cpu sm_90 or later and --ptx 9.0", "%q needs sm_90 and PTX 9.0, but the target is %v",
			attrBlocksAreClusters, c.Target)
	}
	return pass.Nothing
}

func dropAttrs(g *ir.Global, keys ...string) {
	m := g.Module()
	kept := m.DropAttrs(g.AttrsAt(ir.FuncSlot), func(a ir.Attr) bool {
		return a.Kind == ir.AttrString && slices.Contains(keys, a.Key)
	})
	g.Attrs = m.WithAttrsAt(g.Attrs, ir.FuncSlot, kept)
}
