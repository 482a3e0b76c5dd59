package difftest

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/irtext"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/internal/pipeline"
	"github.com/llptx/llptx/internal/verify"
	"github.com/llptx/llptx/ir"
)

var (
	first    = flag.Uint64("first", 1, "the seed of the first program")
	programs = flag.Uint64("programs", 400, "how many programs to try")
)

const (
	callsEach = 6
	maxBlocks = 1500 // that a call of the original may run
)

// orders is the sequences of passes that are tried. Some leave out what would usually come first.
var orders = []string{
	"sroa simplify-cfg loops unroll-full sroa simplify-cfg loops unroll simplify-cfg",
	"sroa unroll-full unroll loops simplify-cfg",
	"sroa loops induction unroll simplify-cfg loops",
	"sroa simplify simplify-cfg loops simplify unroll-full sroa simplify simplify-cfg loops induction unroll simplify simplify-cfg",
	"sroa simplify-loads simplify-cfg memory loops unroll-full simplify-loads simplify-cfg memory loops unroll simplify-loads",
	"simplify-loads sroa simplify simplify-cfg loops simplify unroll-full simplify-loads unroll simplify",
	"sroa simplify-loads unroll-full simplify simplify-cfg narrow dce",
}

// call is one way of calling a program, and what it must do.
type call struct {
	inputs  [3]int64
	aliased bool
	want    []word
}

func TestPassesKeepBehaviour(t *testing.T) {
	run := newRun()
	defined := uint64(0)
	for seed := *first; seed < *first+*programs; seed++ {
		passes, unknown := pipeline.Named(strings.Fields(orders[seed%uint64(len(orders))]))
		if unknown != "" {
			t.Fatalf("no pass is named %s", unknown)
		}
		f := parse(t, generate(seed))
		calls := definedCalls(f, seed)
		defined += uint64(len(calls))
		for i, p := range passes {
			if problem := check(run, f, p, calls); problem != "" {
				before := parse(t, generate(seed))
				run.Worker(0).Apply(before, passes[:i]...)
				t.Fatalf("seed %d: %s: %s\nbefore:\n%s\nafter:\n%s", seed, p.Name, problem, irtext.Print(before.Module()), irtext.PrintFunc(f))
			}
		}
	}
	if *programs > 100 && defined < *programs*callsEach/4 {
		t.Errorf("only %d calls had defined behaviour", defined)
	}
}

func newRun() *pass.Run {
	return &pass.Run{Config: &nvvm.Config{OptLevel: 3}, Diags: new(diag.List), Pool: par.NewPool(context.Background(), 1)}
}

func parse(t *testing.T, text string) *ir.Func {
	var diags diag.List
	m := irtext.Read(ir.NewContext(), diags.AddFile("random.ll", []byte(text)), &diags, irtext.Options{})
	if m == nil || !m.Lookup("f").Load() || !verify.Body(m.Lookup("f").Body, &diags) {
		t.Fatalf("%v\n%s", diags.Err(), text)
	}
	return m.Lookup("f").Body
}

func definedCalls(f *ir.Func, seed uint64) (calls []call) {
	random := rand.New(rand.NewPCG(seed, 1))
	inputs := []int64{0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 13, 17, 100, -1, -4, 1<<31 - 2, -1 << 31}
	for range callsEach {
		c := call{aliased: random.IntN(2) == 0}
		for i := range c.inputs {
			c.inputs[i] = inputs[random.IntN(len(inputs))]
		}
		var err error
		if c.want, err = interpret(f, c.inputs, c.aliased, maxBlocks); err == nil {
			calls = append(calls, c)
		}
	}
	return calls
}

// check applies a pass, and says what is wrong with the result, if anything.
func check(run *pass.Run, f *ir.Func, p pass.Pass, calls []call) (problem string) {
	defer func() {
		if cause := recover(); cause != nil {
			problem = par.AsFault(cause, p.Name, "").Cause
		}
	}()
	if run.Worker(0).Apply(f, p) == pass.Nothing {
		return ""
	}
	if !verify.Body(f, run.Diags) {
		return run.Diags.Err().Error()
	}
	for _, c := range calls {
		got, err := interpret(f, c.inputs, c.aliased, 3*maxBlocks)
		if err != nil {
			return fmt.Sprintf("given %v: %v", c.inputs, err)
		}
		if !slices.EqualFunc(c.want, got, func(want, got word) bool { return want.poison || want == got }) {
			return fmt.Sprintf("given %v, aliased %v:\nwant %v\ngot  %v", c.inputs, c.aliased, c.want, got)
		}
	}
	return ""
}
