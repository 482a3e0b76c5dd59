package cuda

import (
	"fmt"
	"unsafe"
)

// A library calls the named function of the driver and returns its CUresult.
type library func(name string, args ...uintptr) (int32, error)

// Constants of cuda.h.
const (
	errorNotReady = 600 // CUDA_ERROR_NOT_READY

	jitErrorLogBuffer     = 5 // CU_JIT_ERROR_LOG_BUFFER
	jitErrorLogBufferSize = 6 // CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES

	functionMaxDynamicShared   = 8  // CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
	functionNonPortableCluster = 14 // CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED

	launchClusterDimension = 4 // CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION
)

// launchConfig is CUlaunchConfig.
type launchConfig struct {
	grid, block [3]uint32
	sharedBytes uint32
	_           uintptr // the default stream
	attributes  *launchAttribute
	count       uint32
}

// launchAttribute is CUlaunchAttribute with its value as clusterDim.
type launchAttribute struct {
	_       [0]uint64
	id      uint32
	_       [4]byte
	cluster [3]uint32
	_       [64 - 12]byte
}

// An Error is a failed call of the driver.
type Error struct {
	Call    string // such as "cuModuleLoadDataEx"
	Code    int    // the CUresult
	Name    string // such as "CUDA_ERROR_INVALID_PTX"
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: %s (%s, %d)", e.Call, e.Message, e.Name, e.Code)
}

type driver struct{ library library }

// call calls a function of the driver and checks its result. An argument of the
// form uintptr(unsafe.Pointer(p)) stays valid throughout.
//
//go:uintptrescapes
func (d driver) call(name string, args ...uintptr) error {
	code, err := d.library(name, args...)
	if err != nil || code == 0 {
		return err
	}
	return &Error{name, int(code), d.describe("cuGetErrorName", code), d.describe("cuGetErrorString", code)}
}

func (d driver) describe(function string, code int32) string {
	var text *byte
	d.try(function, uintptr(code), uintptr(unsafe.Pointer(&text)))
	if text == nil {
		return "unknown error"
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}

// flushOutput empties the C library's buffers, where the driver leaves what kernels print and
// which a Go program's exit passes over. On Linux, a look-up in the driver reaches its C library.
func (d driver) flushOutput() { d.try("fflush", 0) }

// try is call for a function that may be missing, or whose failure shows in what it leaves unwritten.
//
//go:uintptrescapes
func (d driver) try(name string, args ...uintptr) { _, _ = d.library(name, args...) }
