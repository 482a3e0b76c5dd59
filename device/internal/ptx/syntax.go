// Package ptx parses PTX text into a syntax tree.
//
// It knows the shape of declarations and operands, but not what instructions
// mean, so it reads any instruction of any PTX version.
package ptx

import (
	"fmt"

	"github.com/llptx/llptx/device"
)

// An Error is a fault in PTX text.
type Error struct {
	Line int
	Msg  string
}

func (e *Error) Error() string { return fmt.Sprintf("PTX line %d: %s", e.Line, e.Msg) }

// A Module is one PTX file. Debug sections are skipped.
type Module struct {
	AddressSize int
	Vars        []*Variable // declarations and definitions, in order
	Funcs       []*Func     // likewise
	Aliases     []Alias
}

// An Alias gives a function a second name.
type Alias struct{ Name, Target string }

// A Func is a kernel or a device function.
type Func struct {
	Name    string
	Line    int
	Entry   bool
	Defined bool
	Params  []*Variable
	Results []*Variable
	Body    []Stmt        // ends with the Close of the outermost scope
	limits  device.Kernel // the launch directives
}

// Space is a state space.
type Space uint8

// The state spaces. Generic is the absence of one.
const (
	Generic Space = iota
	Reg
	Global
	Const
	Shared
	Local
	Param
	Texture
)

var spaceNames = [...]string{"generic", "reg", "global", "const", "shared", "local", "param", "tex"}

func (s Space) String() string { return spaceNames[s] }

// A Variable is a register, a parameter or an object in memory.
type Variable struct {
	Name    string
	Line    int
	Space   Space
	Type    Type
	Lanes   int   // 1, or N for .vN
	Size    int64 // in bytes; 0 for an unsized array
	Align   int64
	Range   int64 // N for name<N>, which declares name0 to nameN-1
	Array   bool
	Extern  bool
	Pointer bool // has the .ptr attribute
	Init    []Datum
}

// A Datum is one element of an initialiser.
type Datum struct {
	Offset  int64  // in bytes, from the start of the variable
	Bits    uint64 // the value, or what to add to Symbol's address
	Symbol  string
	Generic bool   // Symbol's address is generic
	Mask    uint64 // if not zero, the byte of the value to take
}

// StmtKind tells statements apart.
type StmtKind uint8

// The kinds of statement.
const (
	Instruction   StmtKind = iota
	Label                  // Name:
	BranchTargets          // Name: .branchtargets Operands
	Declaration            // Var
	Open                   // {
	Close                  // }
)

// A Stmt is one statement of a function's body.
type Stmt struct {
	Kind     StmtKind
	Negated  bool // the guard is @!Guard
	Line     int
	Name     string // an opcode with its modifiers, or a label
	Guard    string
	Operands []Operand
	Var      *Variable
}

// OperandKind tells operands apart.
type OperandKind uint8

// The kinds of operand.
const (
	Symbol  OperandKind = iota // Name, Name+Bits or !Name
	Integer                    // Bits
	Single                     // Bits of a float32
	Double                     // Bits of a float64
	Address                    // [Elems]
	Vector                     // {Elems}
	List                       // (Elems)
	Pair                       // Elems[0]|Elems[1]
)

// An Operand is an argument of an instruction.
type Operand struct {
	Kind    OperandKind
	Negated bool
	Name    string
	Bits    uint64
	Elems   []Operand
}

// Kernels describes the kernels that m defines.
func (m *Module) Kernels() []device.Kernel {
	var kernels []device.Kernel
	for _, f := range m.Funcs {
		if f.Entry && f.Defined {
			kernels = append(kernels, f.kernel())
		}
	}
	return kernels
}

// kernel describes the interface of f, which is an entry.
func (f *Func) kernel() device.Kernel {
	k := f.limits
	k.Name = f.Name
	var offset int64
	for _, v := range f.Params {
		offset = AlignUp(offset, v.Align)
		typ := v.Type.String()
		if n := v.Size / int64(v.Type.Size()); v.Array || n > 1 {
			typ = fmt.Sprintf("%s[%d]", typ, n)
		}
		k.Params = append(k.Params, device.Param{
			Name: v.Name, Type: typ, Size: int(v.Size), Align: int(v.Align), Offset: int(offset), Pointer: v.Pointer,
		})
		offset += v.Size
	}
	return k
}

// AlignUp rounds n up to a multiple of align, a power of two.
func AlignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }
