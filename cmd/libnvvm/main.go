// Command libnvvm is llptx behind the C interface of NVIDIA's libNVVM. Build it with
//
//	go build -buildmode=c-shared -o libnvvm.so.4 ./cmd/libnvvm
//
// It only converts between C's values and Go's; the behaviour is package libnvvm's.
package main

// #include <stddef.h>
// #include <stdint.h>
import "C"

import (
	"math"
	"os"
	"runtime/debug"
	"sync"
	"unsafe"

	"github.com/llptx/llptx/internal/libnvvm"
)

var library libnvvm.Library

// gcPercent makes the collector wait for 8 MB, or several small compiles. The Go runtime is
// this library's own, so the setting touches nothing else in the process.
const gcPercent = 200

func init() {
	library.PTX = os.Getenv("LLPTX_PTX")
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}

func main() {}

// resultNames holds the C string of each result, and last that of an unknown one.
var resultNames = sync.OnceValue(func() (names [libnvvm.Cancelled + 2]*C.char) {
	for i := range names {
		names[i] = C.CString(libnvvm.Result(i).String())
	}
	return names
})

//export nvvmGetErrorString
func nvvmGetErrorString(result C.uint) *C.char {
	return resultNames()[min(result, C.uint(libnvvm.Cancelled+1))]
}

//export nvvmVersion
func nvvmVersion(major, minor *C.int) C.int {
	put(major, libnvvm.Major)
	put(minor, libnvvm.Minor)
	return C.int(libnvvm.Success)
}

//export nvvmIRVersion
func nvvmIRVersion(majorIR, minorIR, majorDebug, minorDebug *C.int) C.int {
	put(majorIR, libnvvm.IRMajor)
	put(minorIR, libnvvm.IRMinor)
	put(majorDebug, libnvvm.DebugMajor)
	put(minorDebug, libnvvm.DebugMinor)
	return C.int(libnvvm.Success)
}

//export nvvmCreateProgram
func nvvmCreateProgram(program *C.uintptr_t) C.int {
	if program == nil {
		return C.int(libnvvm.InvalidProgram)
	}
	*program = C.uintptr_t(library.Create())
	return C.int(libnvvm.Success)
}

//export nvvmDestroyProgram
func nvvmDestroyProgram(program *C.uintptr_t) C.int {
	if program == nil {
		return C.int(libnvvm.InvalidProgram)
	}
	handle := libnvvm.Handle(*program)
	*program = 0
	return C.int(library.Destroy(handle))
}

//export nvvmAddModuleToProgram
func nvvmAddModuleToProgram(program C.uintptr_t, buffer *C.char, size C.size_t, name *C.char) C.int {
	return addModule(program, buffer, size, name, (*libnvvm.Program).Add)
}

//export nvvmLazyAddModuleToProgram
func nvvmLazyAddModuleToProgram(program C.uintptr_t, buffer *C.char, size C.size_t, name *C.char) C.int {
	return addModule(program, buffer, size, name, (*libnvvm.Program).AddLazy)
}

//export nvvmVerifyProgram
func nvvmVerifyProgram(program C.uintptr_t, count C.int, options **C.char) C.int {
	return withOptions(program, count, options, (*libnvvm.Program).Verify)
}

//export nvvmCompileProgram
func nvvmCompileProgram(program C.uintptr_t, count C.int, options **C.char) C.int {
	return withOptions(program, count, options, (*libnvvm.Program).Compile)
}

//export nvvmGetCompiledResultSize
func nvvmGetCompiledResultSize(program C.uintptr_t, size *C.size_t) C.int {
	return with(program, func(p *libnvvm.Program) libnvvm.Result { return putSize(size, p.PTX()) })
}

//export nvvmGetCompiledResult
func nvvmGetCompiledResult(program C.uintptr_t, buffer *C.char) C.int {
	return with(program, func(p *libnvvm.Program) libnvvm.Result { return putText(buffer, p.PTX()) })
}

//export nvvmGetProgramLogSize
func nvvmGetProgramLogSize(program C.uintptr_t, size *C.size_t) C.int {
	return with(program, func(p *libnvvm.Program) libnvvm.Result { return putSize(size, p.Log()) })
}

//export nvvmGetProgramLog
func nvvmGetProgramLog(program C.uintptr_t, buffer *C.char) C.int {
	return with(program, func(p *libnvvm.Program) libnvvm.Result { return putText(buffer, p.Log()) })
}

func with(program C.uintptr_t, use func(*libnvvm.Program) libnvvm.Result) C.int {
	return C.int(library.With(libnvvm.Handle(program), use))
}

func addModule(program C.uintptr_t, buffer *C.char, size C.size_t, name *C.char, add func(*libnvvm.Program, []byte, string)) C.int {
	return with(program, func(p *libnvvm.Program) libnvvm.Result {
		if buffer == nil || size > math.MaxInt32 {
			return libnvvm.InvalidInput
		}
		add(p, bytesAt(buffer, int(size)), C.GoString(name))
		return libnvvm.Success
	})
}

func withOptions(program C.uintptr_t, count C.int, options **C.char, run func(*libnvvm.Program, []string) libnvvm.Result) C.int {
	return with(program, func(p *libnvvm.Program) libnvvm.Result {
		if count < 0 || count > 0 && options == nil {
			return libnvvm.InvalidOption
		}
		texts := make([]string, count)
		for i, option := range unsafe.Slice(options, count) {
			texts[i] = C.GoString(option)
		}
		return run(p, texts)
	})
}

func bytesAt(buffer *C.char, size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(buffer)), size)
}

// put sets a result that the caller may have declined with a null pointer.
func put(to *C.int, x C.int) {
	if to != nil {
		*to = x
	}
}

func putSize[Text string | []byte](size *C.size_t, text Text) libnvvm.Result {
	if size == nil {
		return libnvvm.InvalidInput
	}
	*size = C.size_t(len(text) + 1)
	return libnvvm.Success
}

// putText writes a C string to a buffer of the size that [putSize] gave.
func putText[Text string | []byte](buffer *C.char, text Text) libnvvm.Result {
	if buffer == nil {
		return libnvvm.InvalidInput
	}
	to := bytesAt(buffer, len(text)+1)
	to[copy(to, text)] = 0
	return libnvvm.Success
}
