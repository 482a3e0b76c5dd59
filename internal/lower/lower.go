// Package lower is the kit with which operations are rewritten into simpler ones: a driver
// that finds them, and a [Builder] for formulas, loops, vector lanes and the words of wide integers.
package lower

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// A Rule writes the code for v just before it, and returns what stands for its result. It
// returns NoValue if there is no result, and v itself to keep the instruction.
type Rule func(b *Builder, v ir.Value) ir.Value

// A Chooser returns the rule for an instruction, or nil if it needs none.
type Chooser func(c *pass.Context, f *ir.Func, v ir.Value) Rule

// maxGrowth is the most instructions that one [Apply] may add to a function. One line can ask for billions.
const maxGrowth = 1 << 22

type driver struct {
	pass.Forgetful
	builder Builder
	values  analysis.Values
	pending []ir.Value
}

// Apply rewrites each instruction that choose has a rule for. What a rule writes is rewritten
// in turn, so it may use any operation that is simpler than its own.
//
// The work goes from the end of the function to its start. A rule therefore sees its operands
// as they were written, and splitting one block many times takes linear time.
func Apply(c *pass.Context, f *ir.Func, choose Chooser) pass.Changed {
	d := pass.Scratch[driver](c)
	d.pending = d.pending[:0]
	for v := range f.Insts() {
		if choose(c, f, v) != nil {
			d.pending = append(d.pending, v)
		}
	}
	if len(d.pending) == 0 {
		return pass.Nothing
	}
	d.values.Reset(f)
	blocks, limit := f.NumBlocks(), f.NumValues()+maxGrowth
	for len(d.pending) > 0 && !c.Cancelled() {
		v := scratch.Pop(&d.pending)
		if f.NumValues() > limit {
			c.Errorf(f, v, "writing out the operations that PTX lacks takes more than %d instructions in this function", maxGrowth).
				Help("work on long vectors and wide integers in a loop")
			break
		}
		rule := choose(c, f, v)
		if rule == nil {
			continue
		}
		firstNew := f.NumValues()
		d.builder = Builder{Builder: f.Before(v), Context: c, Values: &d.values, at: v}
		if with := rule(&d.builder, v); with != v {
			replace(f, v, with)
		}
		for added := firstNew; added < f.NumValues(); added++ {
			d.pending = append(d.pending, ir.Value(added))
		}
	}
	if f.NumBlocks() != blocks {
		return pass.Edges
	}
	return pass.Insts
}

// replace puts with in the place of v. Users that take a [Builder.Pair] apart get its members.
func replace(f *ir.Func, v, with ir.Value) {
	if with == ir.NoValue {
		f.Remove(v)
		return
	}
	f.Replace(v, with)
	if with.IsConst() || f.Op(with) != ir.InsertValue {
		return
	}
	for user := range f.Uses(with) {
		if f.Op(user) == ir.ExtractValue && len(f.Args(user)) == 2 {
			index, _ := f.UintValue(f.Arg(user, 1))
			if member := knownMember(f, with, int(index)); member != ir.NoValue {
				f.Replace(user, member)
			}
		}
	}
	for with.IsLocal() && f.Op(with) == ir.InsertValue && !f.HasUses(with) {
		inner := f.Arg(with, 0)
		f.Remove(with)
		with = inner
	}
}
