package link

import (
	"cmp"
	"slices"

	"github.com/llptx/llptx/internal/par"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// body is a function to load, and what loading it finds.
type body struct {
	g     *ir.Global
	names []*ir.Global // the globals that it names
	late  []ir.Value   // the instructions that a library function may stand in for
}

// sizer is a source that knows how much work each of its bodies is, in bytes of text.
type sizer interface{ BodySize(*ir.Global) int }

const (
	typicalBody       = 4 << 10  // the size taken for a body whose source cannot tell
	decodedInst       = 16       // what is left to do for an instruction that is already decoded
	leastParallelWork = 32 << 10 // less is done before another thread has woken
)

// reach marks what g means as live. Its user is nil for a root.
func (l *linker) reach(g, user *ir.Global) *ir.Global {
	g = l.ir.Global(g.Addr())
	if _, ok := l.live[g]; ok {
		return g
	}
	g = l.resolve(g)
	if _, ok := l.live[g]; !ok {
		l.live[g] = user
		l.queue = append(l.queue, g)
	}
	return g
}

// walk visits all that the roots lead to, in waves. The bodies of one wave are loaded in
// parallel, and then the names in them are resolved in order, which makes the next wave.
func (l *linker) walk() error {
	var wave []body
	var s scanner
	for len(l.queue) > 0 && !l.diags.Failed() {
		wave = wave[:0]
		for i := 0; i < len(l.queue); i++ {
			g := l.queue[i]
			l.reachCompanions(g)
			if g.Kind == ir.Function && !g.IsDeclaration() {
				wave = append(wave, body{g: g})
				continue
			}
			l.checkLayout(g)
			l.reachAll(s.names(g), g)
		}
		l.queue = l.queue[:0]
		l.decodeLazyBodies(wave)
		if l.diags.Failed() {
			break
		}
		if err := l.eachBody(wave, l.prepare); err != nil {
			return err
		}
		if l.diags.Failed() {
			break
		}
		for _, b := range wave {
			l.checkLayout(b.g)
			changed := len(b.late) > 0 && l.callLibraries(b.g.Body, b.late)
			if slices.ContainsFunc(b.names, isSetting) && l.applySettings(b.g.Body) || changed {
				b.names = s.names(b.g)
			}
			l.reachAll(b.names, b.g)
		}
	}
	return l.diags.Err()
}

func (l *linker) reachAll(globals []*ir.Global, user *ir.Global) {
	for _, g := range globals {
		l.reach(g, user)
	}
}

// reachCompanions reaches what is kept along with g: the rest of its comdat, and what
// its library asks for whenever it is used.
func (l *linker) reachCompanions(g *ir.Global) {
	if members := l.groups[g.Comdat]; members != nil && !l.beaten[g.Comdat] {
		delete(l.groups, g.Comdat)
		l.reachAll(members, g)
	}
	if len(l.libraries) == 0 {
		return
	}
	if u := l.unitOf(g); u.Role != Input && !u.used {
		u.used = true
		for _, list := range u.module.Globals() {
			if list.Linkage == ir.Appending && list.Name() != annotationsList {
				l.addList(list)
			}
		}
	}
}

// prepare loads one body and finds what it names, while it is in the cache.
func (l *linker) prepare(worker int, b *body) {
	if !l.loadBody(b.g) {
		return
	}
	f, s := b.g.Body, &l.scanners[worker]
	names := s.names(b.g)
	if l.target.SM != 0 && !l.amdgpu && slices.ContainsFunc(names, isReflect) {
		l.resolveReflect(f)
		names = s.names(b.g)
	}
	b.names = slices.Clone(names)
	b.late = lateOperations(f)
}

// eachBody runs work on the bodies in parallel, starting with the largest.
func (l *linker) eachBody(bodies []body, work func(worker int, b *body)) error {
	type job struct {
		body *body
		size int
	}
	jobs := make([]job, len(bodies))
	total, largest := 0, 0
	for i := range bodies {
		jobs[i] = job{&bodies[i], typicalBody}
		if source, ok := bodies[i].g.Source.(sizer); ok {
			jobs[i].size = source.BodySize(bodies[i].g)
		} else if f := bodies[i].g.Body; f != nil {
			jobs[i].size = f.NumValues() * decodedInst
		}
		total, largest = total+jobs[i].size, max(largest, jobs[i].size)
	}
	pool := l.pool
	if total-largest < leastParallelWork {
		pool = pool.Serial()
	}
	slices.SortFunc(jobs, func(a, b job) int { return cmp.Compare(b.size, a.size) })
	l.scanners = scratch.Extended(l.scanners, min(pool.Workers(), len(jobs)))
	pool.For(len(jobs), func(worker, i int) {
		defer par.Blame("link", jobs[i].body.g.Name())
		work(worker, jobs[i].body)
	})
	return pool.Err()
}
