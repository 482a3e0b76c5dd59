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
	// MaxTypeParts is the greatest [Context.Parts] of a type.
	MaxTypeParts = 1 << 22
	// MaxValueScalars is the greatest [Context.Scalars] of a value that a function works on.
	MaxValueScalars = 1 << 20
	// MaxExprParts is how many operands a constant expression may have in all, counting each use of a shared one.
	MaxExprParts = 1 << 16
	// MaxInitSize is the most bytes that a module may have of variables whose initial values are not all zero or undefined.
	MaxInitSize = 1 << 28
	// MaxObjectSize is the size, in bytes, of the largest variable or stack slot.
	MaxObjectSize = 1 << 48
	// MaxByValSize is the size, in bytes, of the largest by-value parameter.
	MaxByValSize = 1 << 30
	// MaxAttrs is how many attributes a function, result or parameter may have.
	MaxAttrs = 1000
	// MaxAddrSpace is the greatest address space.
	MaxAddrSpace = 1<<24 - 1
	// MaxAlign is the greatest alignment, in bytes.
	MaxAlign = 1 << 32
	// MaxNumber is the greatest number that names a value, block, attribute group or metadata node in text.
	MaxNumber = 1<<32 - 2
)
