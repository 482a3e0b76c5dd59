package openmp

import (
	"slices"

	"github.com/llptx/llptx/internal/opt/fold"
	"github.com/llptx/llptx/ir"
)

// kernel is a target region. Its environment is the constant that tells the host and the runtime how to run it.
type kernel struct {
	*function
	init        ir.Value
	environment *ir.Global
}

// The leading bytes of a kernel environment's configuration.
const (
	usesStateMachine = iota
	mayNest
	executionMode

	spmdMode = 2 // a bit of executionMode
)

func isEnvironment(g *ir.Global) bool {
	if !fold.HasFixedContent(g) {
		return false
	}
	c := g.Module().Context
	if !c.IsAggregate(g.ValueType) || c.Len(g.ValueType) == 0 {
		return false
	}
	fields := c.Fields(c.Member(g.ValueType, 0))
	return len(fields) > executionMode && slices.Equal(fields[:executionMode+1], []ir.Type{ir.I8, ir.I8, ir.I8})
}

func (k kernel) setting(i int) uint64 {
	value, _ := k.UintValue(k.ConstMember(k.ConstMember(k.environment.Init, 0), i))
	return value
}

func (k kernel) isGeneric() bool { return k.setting(executionMode)&spmdMode == 0 }

// set changes one of the kernel's settings.
func (k kernel) set(setting int, value uint64) {
	whole := k.environment.Init
	k.environment.Init = withMember(k.Context, whole, 0, withMember(k.Context, k.ConstMember(whole, 0), setting, k.FromBits(ir.I8, value)))
}

func withMember(c *ir.Context, whole ir.Value, i int, member ir.Value) ir.Value {
	members := make([]ir.Value, c.Len(c.Type(whole)))
	for j := range members {
		members[j] = c.ConstMember(whole, j)
	}
	members[i] = member
	return c.Aggregate(c.Type(whole), members)
}
