package proptest

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The variables of a maze, and the number of rooms that a thread walks through.
const (
	mazeVariables = 4
	mazeFuel      = 12
)

// room is a block with a phi for each variable. It computes one new value, and each of its doors
// shuffles those values into the variables of the next room.
type room struct {
	x, y  int  // the new value is 3x + y
	tied  bool // by inline assembly that overwrites x
	doors [2]door
}

type door struct {
	to int
	// passes has indices of variables, then one for the new value, and past that constants.
	passes [mazeVariables]int
}

// TestPhis walks through random graphs, reducible or not, whose phis copy, swap and outlive one another.
func TestPhis(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rooms := make([]room, 2+below(t, 4))
		for i := range rooms {
			r := &rooms[i]
			r.x, r.y, r.tied = below(t, mazeVariables), below(t, mazeVariables), rarely(t, 3)
			r.doors[0].to = below(t, len(rooms))
			r.doors[1].to = (r.doors[0].to + 1 + below(t, len(rooms)-1)) % len(rooms)
			for j := range 2 * mazeVariables {
				r.doors[j%2].passes[j/2] = below(t, mazeVariables+2)
			}
		}
		execute(t, "sm_80", mazeText(rooms), [][]byte{make([]byte, 4*threads)}, func(results [][]byte) error {
			for thread := range uint32(threads) {
				if got, want := binary.LittleEndian.Uint32(results[0][4*thread:]), walk(rooms, thread); got != want {
					return fmt.Errorf("thread %d has %d, want %d", thread, got, want)
				}
			}
			return nil
		})
	})
}

func walk(rooms []room, thread uint32) uint32 {
	at, values := 0, [mazeVariables + 2]uint32{thread, 1, 2, 3, 0, 77}
	for fuel := mazeFuel; ; fuel-- {
		r := &rooms[at]
		values[mazeVariables] = 3*values[r.x] + values[r.y]
		if fuel == 0 {
			return values[r.x] ^ values[mazeVariables]<<8
		}
		d, old := r.doors[(thread^values[mazeVariables])>>1&1], values
		for i, from := range d.passes {
			values[i] = old[from]
		}
		at = d.to
	}
}

func mazeText(rooms []room) string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	line("define ptx_kernel void @k(ptr %%out) {\nentry:")
	line("%%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n%%mine = getelementptr i32, ptr %%out, i32 %%t\nbr label %%room0")
	for i, r := range rooms {
		line("room%d:", i)
		for variable := range mazeVariables + 1 {
			line("%s", mazePhi(rooms, i, variable))
		}
		value := func(n int) string { return mazeValue(i, n) }
		if r.tied {
			line(`%s = call i32 asm "mad.lo.s32 $0, $0, 3, $2;", "=r,0,r"(i32 %s, i32 %s)`, value(mazeVariables), value(r.x), value(r.y))
		} else {
			line("%%thrice%d = mul i32 %s, 3\n%s = add i32 %%thrice%[1]d, %[4]s", i, value(r.x), value(mazeVariables), value(r.y))
		}
		line("%%left%d = sub i32 %%fuel%[1]d, 1\n%%done%[1]d = icmp eq i32 %%fuel%[1]d, 0", i)
		line("%%mixed%d = xor i32 %%t, %s\n%%bit%[1]d = and i32 %%mixed%[1]d, 2\n%%way%[1]d = select i1 %%done%[1]d, i32 9, i32 %%bit%[1]d", i, value(mazeVariables))
		line("switch i32 %%way%d, label %%exit%[1]d [ i32 0, label %%room%d i32 2, label %%room%d ]", i, r.doors[0].to, r.doors[1].to)
		line("exit%d:\n%%high%[1]d = shl i32 %s, 8\n%%result%[1]d = xor i32 %%high%[1]d, %[3]s", i, value(mazeVariables), value(r.x))
		line("store i32 %%result%d, ptr %%mine\nret void", i)
	}
	return text.String() + "}\n"
}

func mazeValue(room, n int) string {
	if n > mazeVariables {
		return "77"
	}
	return fmt.Sprintf("%%v%d.%d", room, n)
}

// mazePhi defines a variable of a room or, after the last, its fuel.
func mazePhi(rooms []room, to, variable int) string {
	name, edges := mazeValue(to, variable), []string(nil)
	if variable == mazeVariables {
		name = fmt.Sprintf("%%fuel%d", to)
	}
	if to == 0 {
		edges = append(edges, fmt.Sprintf("[ %v, %%entry ]", []any{"%t", 1, 2, 3, mazeFuel}[variable]))
	}
	for from, r := range rooms {
		for _, d := range r.doors {
			if d.to == to && variable == mazeVariables {
				edges = append(edges, fmt.Sprintf("[ %%left%d, %%room%[1]d ]", from))
			} else if d.to == to {
				edges = append(edges, fmt.Sprintf("[ %s, %%room%d ]", mazeValue(from, d.passes[variable]), from))
			}
		}
	}
	if edges == nil {
		return name + " = freeze i32 poison"
	}
	return name + " = phi i32 " + strings.Join(edges, ", ")
}
