package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"
)

const columns = "%-26s %-6s %-6s %-8s"

// A table prints rows as they come, and counts their verdicts. err is the first failure to write.
type table struct {
	w                           io.Writer
	err                         error
	rows, wrong, differs, timed int
	logRatios                   float64
}

func (t *table) printf(format string, args ...any) {
	if t.err == nil {
		_, t.err = fmt.Fprintf(t.w, format, args...)
	}
}

func (t *table) add(r row) {
	verdict := func(problem, good, bad string, count *int) string {
		if problem == "" {
			return good
		}
		*count++
		return bad
	}
	t.rows++
	t.printf(columns, r.Name, verdict(r.Ours, "right", "WRONG", &t.wrong), verdict(r.LLVM, "right", "wrong", new(int)),
		verdict(r.Executor, "agrees", "DIFFERS", &t.differs))
	if r.OurTime > 0 && r.LLVMTime > 0 {
		ratio := float64(r.OurTime) / float64(r.LLVMTime)
		t.timed++
		t.logRatios += math.Log(ratio)
		t.printf("  %v / %v = %.3f", r.OurTime.Round(time.Microsecond), r.LLVMTime.Round(time.Microsecond), ratio)
	}
	t.printf("\n")
	for _, note := range [][2]string{{"llptx", r.Ours}, {"LLVM", r.LLVM}, {"executor", r.Executor}} {
		if note[1] != "" {
			t.printf("    %s: %s\n", note[0], note[1])
		}
	}
}

func (t *table) finish() error {
	t.printf("\n%d of %d right; the CPU executor agrees on %d\n", t.rows-t.wrong, t.rows, t.rows-t.differs)
	if t.timed > 0 {
		t.printf("llptx time / LLVM time, geometric mean of %d: %.3f\n", t.timed, math.Exp(t.logRatios/float64(t.timed)))
	}
	if t.wrong+t.differs > 0 || t.rows == 0 {
		return errors.New("the check failed")
	}
	return t.err
}
