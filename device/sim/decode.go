package sim

import (
	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
)

// A decoder turns one function's statements into steps.
type decoder struct {
	program *program
	fn      *function
	scope   *scope
	labels  []*label

	stmt   *ptx.Stmt
	op     *ptx.Opcode
	next   int   // the first operand of stmt that has not been taken
	temps  []reg // reused by each instruction
	inUse  int   // of temps
	jumps  []pendingJump
	tables map[int32][]*label // the targets of each brx.idx, by step
}

type pendingJump struct {
	step  int32
	label *label
}

// decode fills in f, and has p reach the functions that it calls.
func decode(p *program, f *function) (err error) {
	defer ptx.Recover(&err)
	if !f.syntax.Defined {
		if f.builtin = builtinNamed(f.syntax.Name); f.builtin == nil {
			refuse(f.syntax.Line, "the function %s is declared but not defined; link the library that defines it", f.syntax.Name)
		}
		return nil
	}
	f.registers = int(fixedRegisters)
	d := &decoder{program: p, fn: f, tables: map[int32][]*label{}}
	d.openScope()
	d.declareParameters()
	scopes := findLabels(f.syntax.Body)
	for i := range f.syntax.Body {
		switch d.stmt = &f.syntax.Body[i]; d.stmt.Kind {
		case ptx.Open:
			d.openScope()
			d.scope.labels, scopes = scopes[0], scopes[1:]
		case ptx.Close:
			d.scope = d.scope.outer
		case ptx.Declaration:
			d.declare(d.stmt.Var)
		case ptx.Label:
			l := d.scope.labels[d.stmt.Name]
			l.step = int32(len(f.code))
			d.labels = append(d.labels, l)
		case ptx.Instruction:
			d.instruction()
		}
	}
	d.finalControl((*warp).ret) // for threads that run off the end
	d.link()
	return nil
}

// link resolves jumps, now that every label has a place.
func (d *decoder) link() {
	code := d.fn.code
	for _, j := range d.jumps {
		code[j.step].target = j.label.step
	}
	for _, l := range d.labels {
		code[l.step].leader = true
	}
	for i, s := range code[:len(code)-1] {
		if s.flow == jump || s.flow == control {
			code[i+1].leader = true
		}
	}
	rankSteps(code, d.tables)
}

func (d *decoder) fail(format string, args ...any) {
	line := d.fn.syntax.Line
	if d.stmt != nil {
		line = d.stmt.Line
	}
	refuse(line, format, args...)
}

func (d *decoder) unsupported() {
	d.fail("the CPU executor does not support the instruction %s", d.stmt.Name)
}

func (d *decoder) instruction() {
	d.op, d.next, d.inUse = ptx.SplitOpcode(d.stmt.Name), 0, 0
	d.dispatch()
	if !d.op.Consumed() {
		d.unsupported()
	}
	if d.remaining() > 0 {
		d.fail("%s has too many operands", d.stmt.Name)
	}
	d.fn.code[len(d.fn.code)-1].counts = 1
}

// dispatch emits at least one step for the instruction.
func (d *decoder) dispatch() {
	switch d.op.Name {
	case "mov":
		d.move()
	case "ld", "ldu":
		d.load()
	case "st":
		d.store()
	case "atom", "red":
		d.atomic()
	case "cvta", "isspacep", "mapa", "getctarank":
		d.addressOperation()
	case "alloca", "stacksave", "stackrestore":
		d.stackOperation()
	case "bra", "brx", "ret", "exit", "trap":
		d.branch()
	case "call":
		d.call()
	case "bar", "barrier":
		d.barrier()
	case "shfl", "vote", "match", "redux", "elect", "activemask":
		d.warpOperation()
	case "ldmatrix", "stmatrix":
		d.matrixMove()
	case "cp":
		d.asyncCopy()
	case "mbarrier":
		d.mbarrier()
	case "nanosleep":
		d.ignore()
		d.effect(func(w *warp, _ mask) { w.poll() })
	case "createpolicy":
		d.compute(copyLanes, d.destination(), zero, zero, zero)
		d.ignore()
	case "membar", "fence", "prefetch", "prefetchu", "applypriority", "discard", "pmevent", "setmaxnreg", "griddepcontrol":
		// Accesses already take effect in program order, and there are no caches.
		d.ignore()
		d.effect(func(*warp, mask) {})
	default:
		d.arithmetic()
	}
}

// ignore consumes the rest of the instruction.
func (d *decoder) ignore() {
	d.op.IgnoreRest()
	d.next = len(d.stmt.Operands)
}

// emit appends a step under the instruction's guard.
func (d *decoder) emit(s step) {
	s.line = int32(d.stmt.Line)
	if d.stmt.Guard != "" {
		s.guarded, s.negated, s.guard = true, d.stmt.Negated, d.register(d.stmt.Guard).reg
	}
	d.fn.code = append(d.fn.code, s)
}

func (d *decoder) compute(lanes alu.Lanes, dst, a, b, c reg) {
	d.emit(step{flow: compute, lanes: lanes, d: dst, a: a, b: b, c: c})
}

func (d *decoder) effect(run func(*warp, mask)) { d.emit(step{flow: effect, run: run}) }

// eachThread emits a step that calls run for every active thread in turn.
func (d *decoder) eachThread(run func(w *warp, lane int)) {
	d.effect(func(w *warp, active mask) {
		for lane := range active.lanes {
			run(w, lane)
		}
	})
}

func (d *decoder) control(run func(*warp, mask)) { d.emit(step{flow: control, run: run}) }

// finalControl emits a control step that threads do not fall through.
func (d *decoder) finalControl(run func(*warp, mask)) {
	d.emit(step{flow: control, run: run, stops: true})
}

func copyLanes(d, a, _, _ []uint64) { copy(d, a) }

func addLanes(d, a, b, _ []uint64) {
	for i := range d {
		d[i] = a[i] + b[i]
	}
}

// arithmetic decodes an instruction that package alu gives the meaning of.
func (d *decoder) arithmetic() {
	op := alu.Decode(d.op, d.remaining()-1)
	if !op.Valid() || !d.op.Consumed() {
		d.unsupported()
	}
	first, second := d.destinations()
	sources := [len(alu.Inputs{})]reg{zero, zero, zero, zero, zero}
	for i, t := range op.Types {
		sources[i] = d.source(t)
	}
	if op.ReadsCarry {
		sources[len(op.Types)] = carryFlag
	}
	if op.WritesCarry {
		second = carryFlag
	}
	switch general := op.General; {
	case second == sink && op.Lanes != nil:
		d.compute(op.Lanes, first, sources[0], sources[1], sources[2])
	case general == nil:
		d.fail("%s has only one result", d.stmt.Name)
	default:
		d.eachThread(func(w *warp, lane int) {
			var in alu.Inputs
			for i, r := range sources {
				in[i] = w.get(r, lane)
			}
			x, y := general(in)
			w.set(first, lane, x)
			w.set(second, lane, y)
		})
	}
}
