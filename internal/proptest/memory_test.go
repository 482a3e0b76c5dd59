package proptest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// objectBytes is the size of each of a thread's objects. They lie side by side in its area at
// the start and the end, and in between the last two live in shared memory and on the stack.
const objectBytes = areaBytes / 4

// TestMemory checks random loads, stores, copies and calls, under branches and in loops, through
// pointers that may or may not alias. It is aimed at what forwards, merges and moves accesses.
func TestMemory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &script{t: t, program: program{block: "entry"}}
		s.objects = pick(t, []string{"%first"}, []string{"%stack"}, []string{"%first", "%second", "%shared", "%stack"})
		s.indices = []string{"%low", "%high"}
		steps := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
			s.t = t
			return s.statement()
		}), 2, 24).Draw(t, "statements")

		areas, biases := randomBytes(t, threads*areaBytes), make([]byte, 4*len(indexBiases))
		want := slices.Clone(areas)
		for i, bias := range indexBiases {
			putBytes(biases[4*i:][:4], i32.int(bias).raw)
		}
		for thread := range threads {
			m := machine{memory: want[thread*areaBytes:][:areaBytes], data: map[string][]byte{}, numbers: map[string]int{
				"%low": thread & 7, "%high": thread >> 3, "%first": 0, "%second": objectBytes, "%shared": 2 * objectBytes, "%stack": 3 * objectBytes,
			}}
			m.run(steps)
		}
		text := fmt.Sprintf(scriptFrame, objectBytes, pick(t, "", "noalias"), pick(t, "", "noinline"), &s.body)
		execute(t, drawCPU(t), text, [][]byte{areas, biases}, func(results [][]byte) error { return equalBytes(results[0], want) })
	})
}

const scriptFrame = `target triple = "nvptx64-nvidia-cuda"
@tiles = internal addrspace(3) global [32 x [%[1]d x i8]] undef, align 16
define internal void @bump(ptr %%to, ptr %%from) %[3]s {
  %%x = load i8, ptr %%from
  %%y = add i8 %%x, 1
  store i8 %%y, ptr %%to
  ret void
}
define ptx_kernel void @k(ptr %[2]s %%areas, ptr %[2]s %%biases) {
entry:
  %%stack = alloca [%[1]d x i8], align 16
  %%thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %%low = and i32 %%thread, 7
  %%high = lshr i32 %%thread, 3
  %%first = getelementptr inbounds [4 x [%[1]d x i8]], ptr %%areas, i32 %%thread
  %%second = getelementptr inbounds [%[1]d x i8], ptr %%first, i32 1
  %%third = getelementptr inbounds [%[1]d x i8], ptr %%first, i32 2
  %%fourth = getelementptr inbounds [%[1]d x i8], ptr %%first, i32 3
  %%shared = getelementptr inbounds [%[1]d x i8], ptr addrspacecast (ptr addrspace(3) @tiles to ptr), i32 %%thread
  call void @llvm.memcpy(ptr align 16 %%shared, ptr align 16 %%third, i64 %[1]d, i1 false)
  call void @llvm.memcpy(ptr align 16 %%stack, ptr align 16 %%fourth, i64 %[1]d, i1 false)
%[4]s  call void @llvm.memcpy(ptr align 16 %%third, ptr align 16 %%shared, i64 %[1]d, i1 false)
  call void @llvm.memcpy(ptr align 16 %%fourth, ptr align 16 %%stack, i64 %[1]d, i1 false)
  ret void
}
`

// indexBiases are added to an index at run time and taken off again as constants, so the sum wraps.
var indexBiases = [...]int{0, -4, 1<<31 - 4, 124}

// machine is one thread of the reference.
type machine struct {
	memory  []byte
	numbers map[string]int // indices, and pointers as offsets into memory
	data    map[string][]byte
}

// A step does to a machine what a statement does to a thread.
type step func(*machine)

func (m *machine) run(steps []step) {
	for _, do := range steps {
		do(m)
	}
}

// script is a kernel of statements that is being drawn.
type script struct {
	program
	t       *rapid.T
	objects []string
	indices []string // i32 values from 0 to 7
	places  []place
	loaded  []*node
}

// place is a pointer that has at least 128 bytes after it.
type place struct {
	name   string
	align  int
	offset func(*machine) int
}

func (s *script) statement() step {
	if s.depth < 2 && rarely(s.t, 5) {
		return pick(s.t, s.loop, s.loop, s.branch)()
	}
	return pick(s.t, s.loads, s.loads, s.stores, s.stores, s.stores, s.copy, s.call, s.loadIndex)()
}

// scope draws some statements whose values later ones cannot use.
func (s *script) scope(indices ...string) (steps []step) {
	depth, outer, places, loaded := s.depth, s.indices, s.places, s.loaded
	s.depth, s.indices = s.depth+1, slices.Concat(indices, indices, s.indices)
	for range 1 + below(s.t, 4) {
		steps = append(steps, s.statement())
	}
	s.depth, s.indices, s.places, s.loaded = depth, outer, places, loaded
	return steps
}

func (s *script) branch() step {
	index, limit, then, join := pick(s.t, s.indices...), below(s.t, 8), s.newName(), s.newName()
	s.terminate(then, "br i1 %s, label %%%s, label %%%s", s.emit("icmp ult i32 %s, %d", index, limit), then, join)
	steps := s.scope()
	s.terminate(join, "br label %%%s", join)
	return func(m *machine) {
		if m.numbers[index] < limit {
			m.run(steps)
		}
	}
}

func (s *script) loop() step {
	fixed, stride := below(s.t, 9), pick(s.t, 1, 1, 2)
	limit := pick(s.t, fmt.Sprint(fixed), pick(s.t, s.indices...))
	before, head, body, latch, after := s.block, s.newName(), s.newName(), s.newName(), s.newName()
	s.terminate(head, "br label %%%s", head)
	i := s.emit("phi i32 [ 0, %%%s ], [ %%%s.next, %%%[2]s ]", before, latch)
	s.terminate(body, "br i1 %s, label %%%s, label %%%s", s.emit("icmp %s i32 %s, %s", pick(s.t, "slt", "ult"), i, limit), body, after)
	steps := s.scope(i)
	s.terminate(latch, "br label %%%s", latch)
	s.terminate(after, "%%%s.next = add %s i32 %s, %d\n  br label %%%s", latch, pick(s.t, "nsw", ""), i, stride, head)
	return func(m *machine) {
		count, varies := m.numbers[limit]
		if !varies {
			count = fixed
		}
		for m.numbers[i] = 0; m.numbers[i] < count; m.numbers[i] += stride {
			m.run(steps)
		}
	}
}

// place returns an earlier pointer, or one into an object at a fixed or varying offset.
func (s *script) place() place {
	if len(s.places) > 0 && rarely(s.t, 2) {
		return pick(s.t, s.places...)
	}
	object, other, chooser := pick(s.t, s.objects...), pick(s.t, s.objects...), pick(s.t, s.indices...)
	p := place{object, 16, func(m *machine) int { return m.numbers[object] }}
	if rarely(s.t, 6) {
		p.name = s.emit("select i1 %s, ptr %s, ptr %s", s.emit("trunc i32 %s to i1", chooser), other, object)
		p.offset = func(m *machine) int { return m.numbers[[]string{object, other}[m.numbers[chooser]&1]] }
	}
	if !rarely(s.t, 3) {
		index, extra, scale, base := pick(s.t, s.indices...), below(s.t, 4), pick(s.t, 4, 4, 16, 8, 2, 1, 12), p.offset
		p.name = s.emit("getelementptr %s[%d x i8], ptr %s, %s", pick(s.t, "inbounds ", ""), scale, p.name, s.sum(index, extra))
		p.align, p.offset = scale&-scale, func(m *machine) int { return base(m) + (m.numbers[index]+extra)*scale }
	}
	s.places = append(s.places, p)
	return p
}

// sum returns index + extra with its type, by way of sums that wrap wherever no flag forbids it.
func (s *script) sum(index string, extra int) string {
	t, which := pick(s.t, i32, i32, scalar{bits: 8}), pick(s.t, 0, 0, 1, 2, 3)
	bias := indexBiases[which]
	if which > 0 {
		index = s.emit("add i32 %s, %s", index, s.emit("load i32, ptr %s", s.emit("getelementptr i32, ptr %%biases, i32 %d", which)))
	}
	if t != i32 {
		index = s.emit("trunc i32 %s to %v", index, t)
	}
	flags := pick(s.t, "", "nsw ", "nuw ")
	for i := range 8 {
		if !wrapping("add", flags)(t.int(i+bias), t.int(extra-bias)).known() {
			flags = ""
		}
	}
	sum := fmt.Sprintf("%v %s", t, s.emit("add %s%v %s, %v", flags, t, index, t.int(extra-bias)))
	if extend := pick(s.t, "", "sext", "zext"); extend != "" {
		return "i64 " + s.emit("%s %s to i64", extend, sum)
	}
	return sum
}

// after returns the place some bytes on.
func (s *script) after(p place, bytes int) place {
	name := s.emit("getelementptr inbounds i8, ptr %s, i64 %d", p.name, bytes)
	return place{name, (p.align | bytes) & -(p.align | bytes), func(m *machine) int { return p.offset(m) + bytes }}
}

// row draws a type and some neighbouring places for it, in any order.
func (s *script) row() (t shape, size int, places []place) {
	t = pick(s.t, shape{scalar: i32}, shape{scalar: i32}, shape{scalar: single}, shape{scalar: scalar{bits: 8}}, shape{scalar: half},
		shape{scalar: scalar{bits: 16}}, shape{scalar: scalar{bits: 64}}, shape{i32, 2}, shape{scalar{bits: 8}, 4}, shape{i32, 3})
	size = t.bits * t.count() / 8
	base, first := s.place(), pick(s.t, 0, 0, below(s.t, 4)*size, below(s.t, 8))
	for i := range pick(s.t, 1, 2, 4, 3, 6) {
		places = slices.Insert(places, pick(s.t, i, i, below(s.t, i+1)), s.after(base, first+i*size))
	}
	return t, size, places
}

func (s *script) loads() step {
	t, size, places := s.row()
	var names []string
	for _, p := range places {
		names = append(names, s.emit("load %v, ptr %s, align %d", t, p.name, p.align))
		s.loaded = append(s.loaded, &node{shape: t, name: names[len(names)-1]})
	}
	return func(m *machine) {
		for i, p := range places {
			m.data[names[i]] = slices.Clone(m.memory[p.offset(m):][:size])
		}
	}
}

// stores writes constants, or values that were loaded earlier, some of them just before each store.
func (s *script) stores() step {
	t, size, places := s.row()
	var steps []step
	for _, p := range places {
		data := slices.Repeat([]byte{byte(below(s.t, 100))}, size)
		value := constant(t, t.split(getBytes(data)))
		if fitting := slices.DeleteFunc(slices.Clone(s.loaded), func(n *node) bool { return n.shape != t }); len(fitting) > 0 && !rarely(s.t, 4) {
			value = pick(s.t, fitting...)
		} else if rarely(s.t, 2) {
			from := s.after(s.place(), size*below(s.t, 6))
			value = &node{shape: t, name: s.emit("load %v, ptr %s, align %d", t, from.name, from.align)}
			steps = append(steps, func(m *machine) { m.data[value.name] = slices.Clone(m.memory[from.offset(m):][:size]) })
		}
		fmt.Fprintf(&s.body, "  store %v, ptr %s, align %d\n", value, p.name, p.align)
		steps = append(steps, func(m *machine) {
			if strings.HasPrefix(value.name, "%") {
				data = m.data[value.name]
			}
			copy(m.memory[p.offset(m):], data)
		})
	}
	return func(m *machine) { m.run(steps) }
}

func (s *script) loadIndex() step {
	p := s.place()
	index := s.emit("and i32 %s, 7", s.emit("zext i8 %s to i32", s.emit("load i8, ptr %s", p.name)))
	s.indices = append(s.indices, index)
	return func(m *machine) { m.numbers[index] = int(m.memory[p.offset(m)] & 7) }
}

func (s *script) copy() step {
	to, from, size := s.after(s.place(), pick(s.t, 0, 16, 4)), s.place(), pick(s.t, 4, 16, 32, below(s.t, 64))
	if rarely(s.t, 3) {
		fmt.Fprintf(&s.body, "  call void @llvm.memset(ptr align %d %s, i8 0, i64 %d, i1 false)\n", to.align, to.name, size)
		return func(m *machine) { clear(m.memory[to.offset(m):][:size]) }
	}
	fmt.Fprintf(&s.body, "  call void @llvm.memmove(ptr align %d %s, ptr align %d %s, i64 %d, i1 false)\n", to.align, to.name, from.align, from.name, size)
	return func(m *machine) { copy(m.memory[to.offset(m):][:size], m.memory[from.offset(m):]) }
}

func (s *script) call() step {
	to, from := s.after(s.place(), below(s.t, 8)), s.place()
	fmt.Fprintf(&s.body, "  call void @bump(ptr %s, ptr %s)\n", to.name, from.name)
	return func(m *machine) { m.memory[to.offset(m)] = m.memory[from.offset(m)] + 1 }
}
