package difftest

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/llptx/llptx/internal/irtext"
	"github.com/llptx/llptx/internal/opt/cfg"
	"github.com/llptx/llptx/internal/opt/loop"
	"github.com/llptx/llptx/internal/pass"
)

// Random programs seldom hold the loops and switches that have closed forms, so those are made
// on purpose, on a byte, and tried on all its values.

func TestBitLoopsKeepCounts(t *testing.T) {
	keepsResults(t, loop.Optimise, func(g *generator) {
		step := g.pick("lshr i8 %x, 1", "ashr i8 %x, 1", "shl i8 %x, 1", "and i8 %x, %less", "and i8 %less, %x", "lshr i8 %x, 2")
		g.jump("loop", "loop")
		g.line("%%x = phi i8 [ %%a, %%entry ], [ %%next, %%loop ]")
		g.line("%%n = phi i32 [ 5, %%entry ], [ %%more, %%loop ]")
		g.line("%%less = add i8 %%x, -1\n  %%next = %s\n  %%more = add i32 %%n, 3", step)
		test := g.value("icmp %s i8 %s, %s", g.pick("eq", "ne", "ugt", "ult", "sgt", "slt", "uge", "sge"), g.pick("%x", "%next"),
			g.pick("0", "0", "0", "1", "2", "3", "4", "127", "-128", "-1"))
		g.start("done", "br i1 %s, %s", test, g.pick("label %loop, label %done", "label %done, label %loop"))
		g.line("ret i32 %s", g.pick("%n", "%more"))
	})
}

func TestSwitchesKeepValues(t *testing.T) {
	keepsResults(t, cfg.Simplify, func(g *generator) {
		cases, arms, incoming := "", "", ""
		at, base, slope, spread := g.IntN(256), g.IntN(40)-20, g.IntN(3), 1+g.IntN(2)*g.IntN(40)
		for i := range 1 + g.IntN(12) {
			at += 1 + g.IntN(8)/7
			cases += fmt.Sprintf(" i8 %d, label %%case%d", int8(at), i)
			arms += fmt.Sprintf("case%d:\n  br label %%join\n", i)
			incoming += fmt.Sprintf(", [ %d, %%case%d ]", base+slope*i+g.IntN(spread), i)
		}
		g.line("%%wide = sext i8 %%a to i32")
		g.start("join", "switch i8 %%a, label %%other [%s ]\n%sother:\n  br i1 %s, label %%join, label %%never", cases, arms, g.pick("true", "true", "false"))
		g.start("never", "ret i32 %s", g.value("phi i32 [ %s, %%other ]%s", g.pick("0", "-1", "%wide"), incoming))
		g.line("unreachable")
	})
}

// keepsResults applies a pass to random bodies of a function of the byte %a.
func keepsResults(t *testing.T, p pass.Pass, writeBody func(*generator)) {
	run := newRun()
	for seed := *first; seed < *first+*programs/3; seed++ {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 3))}
		writeBody(g)
		text := fmt.Sprintf("define i32 @f(i8 %%a, i8 %%b, i8 %%c, ptr %%m, ptr %%p, ptr %%q) {\nentry:\n%s}\n", &g.body)
		f := parse(t, text)
		if problem := check(run, f, p, callsOn(f, everyByte(), maxBitTrips)); problem != "" {
			t.Fatalf("seed %d: %s\nbefore:\n%s\nafter:\n%s", seed, problem, text, irtext.PrintFunc(f))
		}
	}
}

// maxBitTrips is more blocks than any loop over the bits of a byte runs, if it ends.
const maxBitTrips = 16
