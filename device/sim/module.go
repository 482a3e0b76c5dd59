package sim

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"sync"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/internal/ptx"
)

const (
	maxConstBytes = 64 << 10
	redZone       = 256 // unmapped bytes between the variables of a bank
	functionSize  = 16  // the distance between function addresses
)

type module struct {
	device    *Device
	kernels   []device.Kernel
	funcs     []*ptx.Func // by address
	funcIndex map[string]int
	vars      map[string]*ptx.Variable
	storage   map[*ptx.Variable]*segment // of .global and .const variables
	constants bank
	constAddr map[*ptx.Variable]uint64

	mu       sync.Mutex
	programs map[string]*program
}

// Load parses PTX and initialises its variables. An instruction that the
// executor lacks is an error only when a kernel that can reach it is launched.
func (d *Device) Load(text []byte) (device.Module, error) {
	syntax, err := ptx.Parse(text)
	if err != nil {
		return nil, err
	}
	if syntax.AddressSize != 64 {
		return nil, errors.New("the CPU executor needs PTX with .address_size 64")
	}
	m := &module{
		device:    d,
		kernels:   syntax.Kernels(),
		funcIndex: map[string]int{},
		vars:      map[string]*ptx.Variable{},
		storage:   map[*ptx.Variable]*segment{},
		constAddr: map[*ptx.Variable]uint64{},
		programs:  map[string]*program{},
	}
	if err := m.define(syntax); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// refuse rejects the PTX. Each entry to loading and decoding defers ptx.Recover.
func refuse(line int, format string, args ...any) {
	panic(&ptx.Error{Line: line, Msg: fmt.Sprintf(format, args...)})
}

func (m *module) define(syntax *ptx.Module) (err error) {
	defer ptx.Recover(&err)
	variables := syntax.Vars
	for _, f := range syntax.Funcs {
		m.defineFunc(f)
		for _, s := range f.Body {
			if s.Kind == ptx.Declaration {
				variables = append(variables, s.Var)
			}
		}
	}
	for _, alias := range syntax.Aliases {
		if i, ok := m.funcIndex[alias.Target]; ok {
			m.funcIndex[alias.Name] = i
		}
	}
	for _, v := range syntax.Vars {
		if earlier := m.vars[v.Name]; earlier == nil || earlier.Extern {
			m.vars[v.Name] = v
		} else if !v.Extern {
			refuse(v.Line, "%s is defined twice", v.Name)
		}
	}
	m.allocate(variables)
	for _, v := range variables {
		for _, d := range v.Init {
			if s := m.storage[v]; s != nil {
				putUint(s.data[d.Offset:], min(v.Type.Size(), 8), m.evaluate(v, d))
			}
		}
	}
	return nil
}

func (m *module) defineFunc(f *ptx.Func) {
	switch i, seen := m.funcIndex[f.Name]; {
	case !seen:
		m.funcIndex[f.Name] = len(m.funcs)
		m.funcs = append(m.funcs, f)
	case f.Defined && m.funcs[i].Defined:
		refuse(f.Line, "%s is defined twice", f.Name)
	case f.Defined:
		m.funcs[i] = f
	}
}

func (m *module) allocate(variables []*ptx.Variable) {
	var constBytes, constEnd int64
	for _, v := range variables {
		if v.Extern || v.Space != ptx.Global && v.Space != ptx.Const {
			continue
		}
		owner := moduleVariable
		if v.Space == ptx.Const {
			if owner, constBytes = moduleConstant, constBytes+v.Size; constBytes > maxConstBytes {
				refuse(v.Line, "%s takes constant memory past its limit of %d bytes", v.Name, maxConstBytes)
			}
		}
		s, err := m.device.memory.alloc(v.Size, v.Align, owner, v.Name)
		if err != nil {
			refuse(v.Line, "%v", err)
		}
		m.storage[v] = s
		if v.Space == ptx.Const {
			offset := place(constEnd+redZone, v.Align)
			constEnd = offset + v.Size
			m.constAddr[v] = constBase + uint64(offset)
			m.constants = append(m.constants, object{v.Name, m.constAddr[v], s.data})
		}
	}
}

// evaluate returns the value of one element of v's initialiser.
func (m *module) evaluate(v *ptx.Variable, d ptx.Datum) uint64 {
	value := d.Bits
	if i, ok := m.funcIndex[d.Symbol]; ok {
		value += functionAddress(i)
	} else if d.Symbol != "" {
		target := m.vars[d.Symbol]
		if m.storage[target] == nil {
			refuse(v.Line, "the initialiser of %s needs %s, which is not defined in global or constant memory", v.Name, d.Symbol)
		}
		value += m.addressOf(target)
		if d.Generic {
			value += windowOf(target.Space)
		}
	}
	if d.Mask != 0 {
		return value & d.Mask >> bits.TrailingZeros64(d.Mask)
	}
	return value
}

// addressOf returns the address, in its own space, of a variable that has storage.
func (m *module) addressOf(v *ptx.Variable) uint64 {
	if v.Space == ptx.Const {
		return m.constAddr[v]
	}
	return m.storage[v].base
}

func functionAddress(index int) uint64 { return functionWindow + uint64(index)*functionSize }

func (m *module) Kernels() []device.Kernel { return m.kernels }

func (m *module) Global(name string) (device.Buffer, error) {
	s := m.storage[m.vars[name]]
	if s == nil {
		return device.Buffer{}, fmt.Errorf("the module defines no .global or .const variable named %q", name)
	}
	return device.Buffer{Addr: s.base, Size: len(s.data)}, nil
}

func (m *module) Launch(ctx context.Context, l device.Launch) (device.Stats, error) {
	kernel, err := device.FindKernel(m.kernels, l.Kernel)
	if err != nil {
		return device.Stats{}, err
	}
	if l, err = kernel.Resolve(l); err != nil {
		return device.Stats{}, err
	}
	p, err := m.program(kernel)
	if err != nil {
		return device.Stats{}, fmt.Errorf("cannot launch %s: %w", kernel.Name, err)
	}
	return p.launch(ctx, l)
}

// program returns the decoded form of a kernel.
func (m *module) program(k device.Kernel) (p *program, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p = m.programs[k.Name]; p == nil {
		if p, err = newProgram(m, k); err == nil {
			m.programs[k.Name] = p
		}
	}
	return p, err
}

func (m *module) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.storage {
		_ = m.device.memory.free(s.base, s.owner) // fails only if the module or the device is already closed
	}
	return nil
}
