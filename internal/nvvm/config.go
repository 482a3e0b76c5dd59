package nvvm

// Config is a target together with the options that shape the code for it.
// Apart from OptLevel, the zero value of each option is the default.
type Config struct {
	Target

	FixedPTX       bool      // the version of PTX was asked for, and may not be raised
	OptLevel       int       // 0 to 3
	FMA            bool      // fuse multiply and add everywhere, not only under the contract flag
	FTZ            bool      // flush f32 subnormals to zero
	Div            Precision // of f32 division
	Sqrt           Precision // of f32 square roots: IEEE or Approx
	ShortPointers  bool      // pointers to shared, constant and local memory have 32 bits
	MadWide        bool      // fuse a widening multiplication with an addition
	RelaxedAtomics bool      // a sequentially consistent, system-wide atomicrmw is a relaxed one of the device
	MixedFetches   bool      // it is only a warning if two functions need different texturing modes
}

// Precision selects among the instructions for an f32 operation.
type Precision uint8

const (
	// IEEE is correctly rounded, as div.rn is.
	IEEE Precision = iota
	// FullRange is within 2 ulp for all operands, as div.full is.
	FullRange
	// Approx is the fastest form, as div.approx is.
	Approx
)

// The attributes that limit the shape of a kernel's blocks.
const (
	AttrMaxThreads      = "nvvm.maxntid"
	AttrRequiredThreads = "nvvm.reqntid"
)

// Triple is the target triple of 64-bit CUDA code.
const Triple = "nvptx64-nvidia-cuda"

// DataLayout returns LLVM 22's data layout string for the configuration.
func (c *Config) DataLayout() string {
	const common = "-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
	if c.ShortPointers {
		return "e-p3:32:32-p4:32:32-p5:32:32-p6:32:32-p7:32:32" + common
	}
	return "e-p6:32:32" + common
}

// IsSystemCall reports whether the driver supplies a function of this name to every module.
func IsSystemCall(name string) bool {
	return name == "vprintf" || name == "vfprintf" || name == "malloc" || name == "free" || name == "__assertfail"
}
