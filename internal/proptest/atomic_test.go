package proptest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// update returns what an atomic operation leaves in memory that held old. A cmpxchg expects
// the value that its cell starts with.
func update(op string, old, x, first lane) lane {
	above := old.raw.Cmp(x.raw)
	switch op {
	case "xchg":
		return x
	case "cmpxchg":
		return chosen(truth(old.allows(first)), x, old)
	case "nand":
		return old.wrap(new(big.Int).Not(exactly("and", old, x, false)))
	case "min", "max", "umin", "umax":
		return old.wrap(exactly(strings.TrimPrefix(op, "u"), old, x, op[0] != 'u'))
	case "uinc_wrap":
		return chosen(truth(above >= 0), old.int(0), old.wrap(plus(old.raw, 1)))
	case "udec_wrap":
		return chosen(truth(old.isZero() || above > 0), x, old.wrap(plus(old.raw, -1)))
	case "usub_cond":
		return chosen(truth(above >= 0), old.wrap(exactly("sub", old, x, false)), old)
	case "usub_sat":
		return old.wrap(old.clamp(exactly("sub", old, x, false), false))
	case "fadd", "fsub":
		return old.round(floatOps[op](old.float(), x.float()))
	case "fmin", "fmax", "fminimum", "fmaximum":
		return extremeOf(op[1:4], "imum")(old, x)
	}
	return old.wrap(exactly(op, old, x, false))
}

// TestAtomics has four threads at a time update each of some neighbouring cells, and looks for
// an order of the four that explains both what they read and what they left.
func TestAtomics(t *testing.T) {
	const cells = threads / 4
	rapid.Check(t, func(t *rapid.T) {
		cpu, s := drawCPU(t), scalar{bits: 8 << below(t, 4)}
		op := pick(t, "add", "sub", "and", "or", "xor", "nand", "xchg", "min", "max", "umin", "umax",
			"uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "cmpxchg", "cmpxchg", "cmpxchg")
		if rarely(t, 3) {
			s, op = pick(t, single, double, half, bfloat), pick(t, "fadd", "fsub", "fmin", "fmax", "fminimum", "fmaximum", "xchg")
		} else if cpu == "sm_90" && rarely(t, 3) {
			s.bits = 128
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "values"), 0))
		values := make([]lane, cells+threads)
		for i := range values {
			values[i] = s.edge(random)
			if s.isFloat() {
				values[i] = s.round(float64(2*random.IntN(400)-399) / 8)
			}
		}
		memory := pick(t, "global", "shared", "generic", "stack")
		buffer := make([]byte, len(values)*s.bits/8)
		putBytes(buffer, join(values))

		execute(t, cpu, atomicKernel(t, s, op, memory, cells), [][]byte{buffer, make([]byte, 2*threads*s.bits/8)}, func(results [][]byte) error {
			got := shape{s, 2 * threads}.split(getBytes(results[1]))
			for cell, first := range values[:cells] {
				groups := [][]int{{cell, cell + cells, cell + 2*cells, cell + 3*cells}}
				if memory == "stack" {
					groups = slices.Collect(slices.Chunk(groups[0], 1))
				}
				for _, group := range groups {
					var explains func(now lane, waiting []int) bool
					explains = func(now lane, waiting []int) bool {
						for i, thread := range waiting {
							if now.allows(got[thread]) && explains(update(op, now, values[cells+thread], first), slices.Concat(waiting[:i], waiting[i+1:])) {
								return true
							}
						}
						return len(waiting) == 0 && now.allows(got[threads+group[0]])
					}
					if !explains(first, group) {
						return fmt.Errorf("no order of threads %v explains cell %d\ncells and operands: %v\nread and left: %v", group, cell, values, got)
					}
				}
			}
			return nil
		})
	})
}

// atomicKernel returns a kernel whose first buffer has the cells and then each thread's operand,
// and whose second gets what each thread read and then what it found in its cell at the end.
func atomicKernel(t *rapid.T, s scalar, op, memory string, cells int) string {
	order := pick(t, "", `syncscope("block") `, `syncscope("device") `) + pick(t, "monotonic", "acquire", "release", "acq_rel", "seq_cst")
	operation := fmt.Sprintf("%%old = atomicrmw %s ptr %%cell, T %%x %s", op, order)
	if op == "cmpxchg" {
		operation = fmt.Sprintf("%%pair = cmpxchg ptr %%cell, T %%first, T %%x %s monotonic\n  %%old = extractvalue { T, i1 } %%pair, 0", order)
	}
	base := map[string]string{
		"global":  "getelementptr i8, ptr %in, i64 0",
		"shared":  "addrspacecast ptr addrspace(3) @cells to ptr",
		"stack":   "getelementptr i8, ptr %slot, i64 0",
		"generic": "select i1 %never, ptr %slot, ptr %in",
	}[memory]
	return strings.NewReplacer("T", s.String(), "CELLS", fmt.Sprint(cells), "BASE", base, "UPDATE", strings.ReplaceAll(operation, "T", s.String())).Replace(
		`target triple = "nvptx64-nvidia-cuda"
@cells = internal addrspace(3) global [CELLS x T] undef, align 16
define ptx_kernel void @k(ptr %in, ptr %out) {
  %slot = alloca [CELLS x T], align 16
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %never = icmp eq i32 %thread, 99
  %index = urem i32 %thread, CELLS
  %first.at = getelementptr T, ptr %in, i32 %index
  %first = load T, ptr %first.at
  %x.at = getelementptr [CELLS x T], ptr %in, i32 1, i32 %thread
  %x = load T, ptr %x.at
  %base = BASE
  %cell = getelementptr T, ptr %base, i32 %index
  store T %first, ptr %cell
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  UPDATE
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %last = load T, ptr %cell
  %old.at = getelementptr T, ptr %out, i32 %thread
  store T %old, ptr %old.at
  %last.at = getelementptr T, ptr %old.at, i32 32
  store T %last, ptr %last.at
  ret void
}
`)
}
