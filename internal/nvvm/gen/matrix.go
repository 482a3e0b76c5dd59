package main

import (
	"fmt"

	"github.com/llptx/llptx/internal/nvvm"
)

// shape is the size of a product: A is m by k, B is k by n, and C and D are m by n.
type shape struct{ m, n, k int }

func (s shape) String() string { return fmt.Sprintf("m%dn%dk%d", s.m, s.n, s.k) }

// element is the type of a matrix's elements, and of the registers that they are packed into.
type element struct {
	register    string
	perRegister int
}

var (
	f16  = element{"v2f16", 2}
	f32  = element{"f32", 1}
	f64  = element{"f64", 1}
	b32  = element{"i32", 1}
	b16  = element{"i32", 2}
	b8   = element{"i32", 4}
	b4   = element{"i32", 8}
	bit  = element{"i32", 32}
	wide = fragment{"v2f16", 8} // wmma's f16 A and B, whatever the shape
)

// fragment is the part of a matrix that one thread holds.
type fragment struct {
	register string
	count    int
}

// share returns a thread's share of so many elements spread over a warp.
func (e element) share(elements int) fragment {
	const warpSize = 32
	return fragment{e.register, elements / warpSize / e.perRegister}
}

func (s shape) a(e element) fragment { return e.share(s.m * s.k) }
func (s shape) b(e element) fragment { return e.share(s.k * s.n) }
func (s shape) c(e element) fragment { return e.share(s.m * s.n) }

func (f fragment) String() string { return fmt.Sprintf("%s*%d", f.register, f.count) }

func (f fragment) arg(name string) string { return fmt.Sprintf("%s %s*%d", f.register, name, f.count) }

// product makes a family that computes D = A*B + C across a warp.
func product(name, opcode string, d, a, b, c fragment) Family {
	return Family{
		Name: name, Sig: fmt.Sprintf("%v (%s, %s, %s)", d, a.arg("a"), b.arg("b"), c.arg("c")), Effects: nvvm.Convergent,
		PTX: opcode + " {$result}, {$a}, {$b}, {$c};",
	}
}

const (
	anyLayout  = "{layout:row,col}"
	anyLayouts = "{layouts:row.row,row.col,col.row,col.col}"

	readsWarpWide  = nvvm.ReadsArgs | nvvm.Convergent
	writesWarpWide = nvvm.WritesArgs | nvvm.Convergent
)
