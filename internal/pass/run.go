package pass

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/llptx/llptx/diag"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/ir"
)

// Run is one compile's settings and workers.
type Run struct {
	*nvvm.Config
	Diags *diag.List
	Pool  par.Pool
	// Timed turns on the measurements behind [Run.Timings].
	Timed bool
	// After, if set, is called with each function that a pass has finished, from any worker.
	After func(pass string, f *ir.Func)

	workers []*Context
}

// Worker returns the context of one of the pool's workers, with no analyses cached. The
// first call must not be concurrent with others; worker 0 serves serial code.
func (r *Run) Worker(worker int) *Context {
	if r.workers == nil {
		r.workers = make([]*Context, r.Pool.Workers())
	}
	if r.workers[worker] == nil {
		r.workers[worker] = &Context{Config: r.Config, Diags: r.Diags, run: r}
		if spare, ok := spareScratch.Get().(*[]any); ok {
			r.workers[worker].scratch = *spare
		}
	}
	r.workers[worker].Invalidate()
	return r.workers[worker]
}

// spareScratch holds the lasting scratch of workers whose runs have finished.
var spareScratch sync.Pool // of *[]any

// Finish ends a run that has succeeded, and leaves what is [Lasting] of its scratch to later ones.
func (r *Run) Finish() {
	for _, c := range slices.Backward(r.workers) { // the pool gives back the latest first
		if c == nil {
			continue
		}
		kept := slices.DeleteFunc(c.scratch, func(s any) bool {
			lasting, ok := s.(Lasting)
			if ok {
				lasting.ForgetModule()
			}
			return !ok
		})
		spareScratch.Put(&kept)
	}
	r.workers = nil
}

// Stopped reports whether there has been an error, or the run has been cancelled.
func (r *Run) Stopped() bool { return r.Diags.Failed() || r.Pool.Err() != nil }

// The instructions, apart from the largest function's, below which a second worker costs more
// than it saves: for work on the scale of a pass, and for a glance at each.
const (
	parallelWork = 800
	parallelScan = 10000
)

// Each calls do for each index of bodies, in parallel and the largest first.
func (r *Run) Each(bodies []*ir.Func, do func(c *Context, i int)) { r.each(bodies, parallelWork, do) }

// Scan is [Run.Each] for work that only glances at each instruction.
func (r *Run) Scan(bodies []*ir.Func, do func(c *Context, i int)) { r.each(bodies, parallelScan, do) }

func (r *Run) each(bodies []*ir.Func, leastShared int, do func(c *Context, i int)) {
	order, total, largest := make([]int32, len(bodies)), 0, 0
	for i, f := range bodies {
		order[i], total, largest = int32(i), total+f.NumValues(), max(largest, f.NumValues())
	}
	pool := r.Pool
	if total-largest < leastShared {
		pool = pool.Serial()
	} else {
		slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(bodies[b].NumValues(), bodies[a].NumValues()) })
	}
	r.Worker(0)
	pool.For(len(order), func(worker, i int) { do(r.Worker(worker), int(order[i])) })
}

// Apply runs passes over a module. Each function goes through a stretch of function passes
// while it is in the cache. Apply stops after a stretch, or a module pass, that reports an error.
func (r *Run) Apply(m *ir.Module, passes ...Pass) {
	for len(passes) > 0 && !r.Stopped() {
		stretch := slices.IndexFunc(passes, func(p Pass) bool { return p.Module != nil })
		if stretch == 0 {
			r.applyToModule(m, passes[0])
			passes = passes[1:]
			continue
		}
		if stretch < 0 {
			stretch = len(passes)
		}
		bodies, some := m.Bodies(), passes[:stretch]
		r.Each(bodies, func(c *Context, i int) { c.Apply(bodies[i], some...) })
		passes = passes[stretch:]
	}
}

func (r *Run) applyToModule(m *ir.Module, p Pass) {
	r.Step(p.Name, func() { p.Module(r, m) })
	if r.After != nil {
		for _, f := range m.Bodies() {
			r.After(p.Name, f)
		}
	}
}

// Step times and blames serial work that is no pass.
func (r *Run) Step(name string, do func()) {
	defer par.Blame(name, "")
	if r.Timed {
		times := &r.Worker(0).times
		defer times.end(name, times.begin())
	}
	do()
}

// Timing is the time spent in one pass, less that of the passes that it ran itself.
type Timing struct {
	Name string
	// Time is summed over the workers.
	Time time.Duration
	Runs int
}

// Timings returns the time of each pass and step, the longest first.
func (r *Run) Timings() []Timing {
	var all timings
	for _, c := range r.workers {
		if c != nil {
			for _, t := range c.times.rows {
				all.add(t)
			}
		}
	}
	slices.SortFunc(all.rows, func(a, b Timing) int { return cmp.Compare(b.Time, a.Time) })
	return all.rows
}

type timings struct {
	rows    []Timing
	counted time.Duration // taking this off the clock leaves nested passes out of the outer one
}

func (t *timings) begin() time.Time { return time.Now().Add(-t.counted) }

func (t *timings) end(name string, start time.Time) {
	own := t.begin().Sub(start)
	t.counted += own
	t.add(Timing{name, own, 1})
}

func (t *timings) add(row Timing) {
	i := slices.IndexFunc(t.rows, func(r Timing) bool { return r.Name == row.Name })
	if i < 0 {
		t.rows = append(t.rows, row)
		return
	}
	t.rows[i].Time += row.Time
	t.rows[i].Runs += row.Runs
}
