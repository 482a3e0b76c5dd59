package libnvvm

// Result is an nvvmResult.
type Result int

// The results, numbered as in nvvm.h.
const (
	Success Result = iota
	OutOfMemory
	ProgramCreationFailure
	IRVersionMismatch
	InvalidInput
	InvalidProgram
	InvalidIR
	InvalidOption
	NoModuleInProgram
	Compilation
	Cancelled
)

// The versions that the library gives: those of CUDA 12's, which clients copy into their IR.
const (
	Major, Minor           = 2, 0
	IRMajor, IRMinor       = 2, 0
	DebugMajor, DebugMinor = 3, 2
)

// String returns the result's name in nvvm.h.
func (r Result) String() string {
	if r < Success || r > Cancelled {
		return "NVVM_ERROR not found"
	}
	return [...]string{
		"NVVM_SUCCESS", "NVVM_ERROR_OUT_OF_MEMORY", "NVVM_ERROR_PROGRAM_CREATION_FAILURE", "NVVM_ERROR_IR_VERSION_MISMATCH",
		"NVVM_ERROR_INVALID_INPUT", "NVVM_ERROR_INVALID_PROGRAM", "NVVM_ERROR_INVALID_IR", "NVVM_ERROR_INVALID_OPTION",
		"NVVM_ERROR_NO_MODULE_IN_PROGRAM", "NVVM_ERROR_COMPILATION", "NVVM_ERROR_CANCELLED",
	}[r]
}
