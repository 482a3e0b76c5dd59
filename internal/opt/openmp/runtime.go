package openmp

import (
	"strings"

	"github.com/llptx/llptx/ir"
)

// The runtime's entry points.
const (
	entryPrefix    = "__kmpc_"
	targetInit     = "__kmpc_target_init"
	targetDeinit   = "__kmpc_target_deinit"
	distributeInit = "__kmpc_distribute_static_init_"
	allocShared    = "__kmpc_alloc_shared"
	freeShared     = "__kmpc_free_shared"
	setNumThreads  = "omp_set_num_threads"
)

func calls(f *ir.Func, v ir.Value, name string) bool {
	callee := f.CalledFunction(v)
	return callee != nil && callee.Name() == name
}

// isParallel reports whether an entry point starts a parallel region.
func isParallel(name string) bool {
	return name == "__kmpc_parallel_51" || name == "__kmpc_parallel_60"
}

// The arguments of a call that starts a parallel region.
const (
	conditionArg = 2
	threadsArg   = 3
	regionArg    = 5 // the outlined region
	wrapperArg   = 6 // what the workers of a generic kernel call to run it

	anyThreads = -1 // the threadsArg of a region without num_threads
)

// isUniformQuery reports whether a function of the runtime gives every thread in sequential
// code the same answer, and writes nothing.
func isUniformQuery(name string) bool {
	switch name {
	case "omp_get_team_num", "omp_get_num_teams", "omp_get_thread_num", "omp_get_num_threads", "omp_get_level", "omp_in_parallel",
		"__kmpc_global_thread_num", "__kmpc_distribute_static_fini", "__kmpc_for_static_fini":
		return true
	}
	return false
}

// neverWaits reports whether an entry point is known to have no barrier when a region calls it.
func neverWaits(name string) bool {
	return name == targetDeinit || name == allocShared || name == freeShared || isUniformQuery(name) ||
		strings.Contains(name, "_static_init_") || strings.HasPrefix(name, "__kmpc_get_")
}
