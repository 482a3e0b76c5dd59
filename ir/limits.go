package ir

// The limits past which input is refused. They bound recursion, and the memory that a
// few bytes of input can ask for.
const (
	// MaxNesting is how deeply types, constants and inline metadata may nest.
	MaxNesting = 1000
	// MaxIntBits is the width of the widest integer type.
	MaxIntBits = 1 << 16
	// MaxVectorLen is the length of the longest vector type.
	MaxVectorLen = 1 << 16
	// MaxArrayLen is the length of the longest array type.
	MaxArrayLen = MaxSize
	// MaxAddrSpace is the greatest address space.
	MaxAddrSpace = 1<<24 - 1
	// MaxAlign is the greatest alignment, in bytes.
	MaxAlign = 1 << 32
	// MaxNumber is the greatest number that names a value, block, attribute group or metadata node in text.
	MaxNumber = 1<<32 - 2
)
