package sim

import (
	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
)

// The shared memory that a block may have on sm_90, and what CUDA's libraries have besides.
const (
	maxSharedBytes      = 227 << 10
	reservedSharedBytes = 1 << 10
)

// A program is a kernel and the functions that it can reach, decoded.
type program struct {
	module    *module
	kernel    device.Kernel
	entry     *function
	functions []*function // by index in module.funcs; nil where unreachable
	pending   []*function // reached, but not yet decoded
	indirect  bool        // some call goes through a pointer

	constants     []constant
	constantIndex map[constant]reg

	shared      []sharedVariable
	sharedAddr  map[*ptx.Variable]uint64
	reserved    *ptx.Variable
	sharedEnd   int64
	sharedBytes int64 // of the variables that the kernel certainly has
}

type sharedVariable struct {
	*ptx.Variable
	addr uint64
}

// A constant is an operand with the same value in every thread of a block.
type constant struct {
	bits   uint64
	origin origin // what to add at launch
}

type origin uint8

const (
	absolute      origin = iota
	blockShared          // the start of the block's shared memory
	dynamicShared        // the start of its dynamic shared memory
)

// A function is a decoded .entry or .func.
type function struct {
	syntax          *ptx.Func
	index           int
	code            []step
	registers       int
	frameSize       int64 // of its parameters and local variables
	frameAlign      int64
	params, results []slot
	builtin         *builtin
	err             error // why it could not be decoded
}

// A reg names a register of the current frame or, if negative, a constant.
type reg int32

// The registers that every frame has.
const (
	framePointer reg = iota // the local address of the frame
	carryFlag
	sink // takes results that nothing reads
	fixedRegisters

	zero = ^reg(0) // the first constant
)

// flow says what a step does to the program counter.
type flow uint8

const (
	compute flow = iota // d = lanes(a, b, c)
	effect              // calls run, then goes on
	jump                // goes to target
	control             // calls run, which says where the threads go
)

// A step is a decoded instruction, or a part of one.
type step struct {
	flow       flow
	counts     uint8 // 1 for the last step of an instruction
	guarded    bool
	negated    bool
	leader     bool // threads that have diverged may meet here
	stops      bool // threads that execute it do not go on to the next step
	guard      reg
	d, a, b, c reg
	target     int32
	rank       int32 // see rankSteps
	line       int32
	lanes      alu.Lanes
	run        func(w *warp, active mask)
}

func newProgram(m *module, k device.Kernel) (*program, error) {
	p := &program{
		module:        m,
		kernel:        k,
		functions:     make([]*function, len(m.funcs)),
		constantIndex: map[constant]reg{},
		sharedAddr:    map[*ptx.Variable]uint64{},
	}
	p.constant(0, absolute)
	p.entry = p.reach(m.funcIndex[k.Name])
	if err := p.decodePending(); err != nil {
		return nil, err
	}
	if p.indirect {
		// A pointer may come from anywhere, even from an earlier launch. A
		// function that cannot be decoded is reported if it is in fact called.
		certain := p.sharedBytes
		for i, f := range m.funcs {
			if !f.Entry {
				p.reach(i)
			}
		}
		for p.decodePending() != nil {
		}
		p.sharedBytes = certain
	}
	return p, nil
}

// reach returns the function with the given index, which will be decoded.
func (p *program) reach(index int) *function {
	if p.functions[index] == nil {
		p.functions[index] = &function{syntax: p.module.funcs[index], index: index, frameAlign: 1}
		p.pending = append(p.pending, p.functions[index])
	}
	return p.functions[index]
}

// decodePending stops at the first function that cannot be decoded.
func (p *program) decodePending() error {
	for len(p.pending) > 0 {
		f := p.pending[0]
		p.pending = p.pending[1:]
		if f.err = decode(p, f); f.err != nil {
			return f.err
		}
	}
	return nil
}

func (p *program) constant(bits uint64, from origin) reg {
	c := constant{bits, from}
	r, ok := p.constantIndex[c]
	if !ok {
		r = ^reg(len(p.constants))
		p.constants = append(p.constants, c)
		p.constantIndex[c] = r
	}
	return r
}

// sharedAddress returns the address of a shared variable, which gets memory at its first use.
func (p *program) sharedAddress(v *ptx.Variable) constant {
	if v.Extern {
		return constant{0, dynamicShared}
	}
	addr, ok := p.sharedAddr[v]
	if !ok {
		offset := place(p.sharedEnd+redZone, v.Align)
		if offset+v.Size > sharedOffset/2 {
			refuse(v.Line, "%s takes shared memory past its limit of %d bytes", v.Name, maxSharedBytes)
		}
		addr = sharedBase + uint64(offset)
		p.sharedEnd, p.sharedAddr[v] = offset+v.Size, addr
		p.sharedBytes += v.Size
		p.shared = append(p.shared, sharedVariable{v, addr})
	}
	return constant{addr, blockShared}
}

// reservedShared returns the memory that the %reserved_smem registers describe.
func (p *program) reservedShared() *ptx.Variable {
	if p.reserved == nil {
		p.reserved = &ptx.Variable{Name: "reserved shared memory", Space: ptx.Shared, Size: reservedSharedBytes, Align: 256}
		p.sharedBytes -= reservedSharedBytes // it does not count against the limit
	}
	return p.reserved
}

// dynamicSharedAddress is aligned well enough for any use, as on a GPU.
func (p *program) dynamicSharedAddress() uint64 {
	return uint64(ptx.AlignUp(sharedBase+p.sharedEnd+redZone, 1024))
}
