package sim

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/llptx/llptx/device"
)

const (
	// A cluster that polls in this many rounds may be waiting for one that has
	// not started, so it starts another worker, up to maxResident in all.
	roundsBeforeHelp = 64
	maxResident      = 256
)

// A launch is the state that all the clusters of a running kernel share.
type launch struct {
	device.Launch
	program   *program
	memory    *globalMemory
	clusters  device.Dim // the grid, in clusters
	width     int        // of each warp's rows
	params    bank
	constants [][]uint64 // rows, for each rank in a cluster
	threadIDs [3][]uint64

	ctx          context.Context
	stop         context.CancelCauseFunc
	running      sync.WaitGroup
	workers      atomic.Int64
	nextCluster  atomic.Uint64
	instructions atomic.Uint64
	incomplete   atomic.Bool
}

func (p *program) launch(ctx context.Context, request device.Launch) (device.Stats, error) {
	size := request.Cluster.Filled()
	l := &launch{
		Launch:   request,
		program:  p,
		memory:   &p.module.device.memory,
		clusters: device.Dim{X: request.Grid.X / size.X, Y: request.Grid.Y / size.Y, Z: request.Grid.Z / size.Z},
		width:    int(min(request.Block.Count(), warpSize)),
	}
	if l.Shared > maxSharedBytes || l.sharedBytes() > maxSharedBytes {
		return device.Stats{}, fmt.Errorf("cannot launch %s: %d bytes of static and %d of dynamic shared memory exceed the limit of %d",
			l.Kernel, p.sharedBytes, l.Shared, maxSharedBytes)
	}
	l.prepare()
	l.ctx, l.stop = context.WithCancelCause(ctx)
	defer l.stop(nil)

	start := time.Now()
	for range min(uint64(p.module.device.options.Workers), l.clusters.Count()) {
		l.startWorker()
	}
	l.running.Wait()
	stats := device.Stats{Time: time.Since(start), Instructions: l.instructions.Load()}
	if !l.incomplete.Load() {
		return stats, nil
	}
	if fault, ok := errors.AsType[*Fault](context.Cause(l.ctx)); ok {
		return stats, fault
	}
	return stats, fmt.Errorf("kernel %s was stopped: %w", l.Kernel, context.Cause(l.ctx))
}

func (l *launch) sharedBytes() int64 { return l.program.sharedBytes + int64(l.Shared) }

// prepare makes the values that are the same for every cluster.
func (l *launch) prepare() {
	for i, param := range l.program.kernel.Params {
		l.params = append(l.params, object{param.Name, paramBase + uint64(param.Offset), l.Args[i]})
	}
	for thread := range l.Block.Count() {
		for axis, n := range axes(coordinates(thread, l.Block)) {
			l.threadIDs[axis] = append(l.threadIDs[axis], uint64(n))
		}
	}
	for rank := range l.Cluster.Count() {
		origins := [...]uint64{blockShared: rank << rankShift, dynamicShared: rank<<rankShift + l.program.dynamicSharedAddress()}
		rows := make([]uint64, len(l.program.constants)*l.width)
		for i, c := range l.program.constants {
			fill(rows[i*l.width:][:l.width], c.bits+origins[c.origin])
		}
		l.constants = append(l.constants, rows)
	}
}

// coordinates returns the position of the element with the given index, X varying fastest.
func coordinates(index uint64, size device.Dim) device.Dim {
	x, y := uint64(size.Filled().X), uint64(size.Filled().Y)
	return device.Dim{X: uint32(index % x), Y: uint32(index / x % y), Z: uint32(index / x / y)}
}

// startWorker starts a goroutine that runs clusters, in order, until none is left.
func (l *launch) startWorker() {
	l.workers.Add(1)
	l.running.Go(func() {
		c := newCluster(l)
		defer func() {
			l.instructions.Add(c.instructions)
			switch fault := recover().(type) {
			case nil:
			case *Fault:
				l.incomplete.Store(true)
				l.stop(fault)
			default:
				panic(fault)
			}
		}()
		for index := l.nextCluster.Add(1) - 1; index < l.clusters.Count(); index = l.nextCluster.Add(1) - 1 {
			c.reset(index)
			if !c.run() {
				l.incomplete.Store(true)
				return
			}
		}
	})
}
