// Package par runs the independent pieces of one compile in parallel.
package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Pool runs parallel loops for one compile.
type Pool struct {
	ctx     context.Context
	workers int
}

// NewPool returns a pool of the given size, or for 0 of one worker for each processor.
// Its loops stop early once ctx is done.
func NewPool(ctx context.Context, workers int) Pool {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	return Pool{ctx, workers}
}

// Workers returns the most goroutines that a loop uses.
func (p Pool) Workers() int { return p.workers }

// Serial returns a pool that runs its loops on the caller's goroutine. Waking another
// thread costs more than compiling a small kernel does.
func (p Pool) Serial() Pool { return Pool{p.ctx, 1} }

// Err returns the context's error, after which loops leave their work unfinished.
func (p Pool) Err() error { return p.ctx.Err() }

// For calls do for each i below n, starting them in order. The caller's goroutine is
// worker 0. A panic in any worker is raised again in the caller, where it can be recovered.
func (p Pool) For(n int, do func(worker, i int)) {
	if n == 1 || p.workers == 1 {
		for i := 0; i < n && p.Err() == nil; i++ {
			do(0, i)
		}
		return
	}
	var next atomic.Int64
	p.spread(min(n, p.workers), func(worker int) {
		for i := int(next.Add(1)) - 1; i < n && p.Err() == nil; i = int(next.Add(1)) - 1 {
			do(worker, i)
		}
	}, func() { next.Store(int64(n)) })
}

// Drain calls do for each of items, and for each item that those calls add, latest first.
// Panics are as for [Pool.For].
func Drain[T any](p Pool, items []T, do func(worker int, item T, add func(T))) {
	var (
		mu      sync.Mutex
		changed = sync.NewCond(&mu)
		busy    int
		stopped bool
	)
	add := func(item T) {
		mu.Lock()
		items = append(items, item)
		mu.Unlock()
		changed.Signal()
	}
	stop := func() {
		mu.Lock()
		stopped = true
		mu.Unlock()
		changed.Broadcast()
	}
	p.spread(p.workers, func(worker int) {
		mu.Lock()
		for !stopped && p.Err() == nil && (len(items) > 0 || busy > 0) {
			if len(items) == 0 {
				changed.Wait()
				continue
			}
			item := items[len(items)-1]
			items = items[:len(items)-1]
			busy++
			mu.Unlock()
			do(worker, item, add)
			mu.Lock()
			busy--
		}
		mu.Unlock()
		stop()
	}, stop)
}

// spread runs work on n workers and waits for them. It calls abort when one panics.
func (p Pool) spread(n int, work func(worker int), abort func()) {
	var (
		running sync.WaitGroup
		fault   atomic.Pointer[any]
	)
	guarded := func(worker int) {
		defer func() {
			if cause := recover(); cause != nil {
				fault.CompareAndSwap(nil, &cause)
				abort()
			}
		}()
		work(worker)
	}
	for worker := 1; worker < n; worker++ {
		running.Go(func() { guarded(worker) })
	}
	guarded(0)
	running.Wait()
	if cause := fault.Load(); cause != nil {
		panic(*cause)
	}
}
