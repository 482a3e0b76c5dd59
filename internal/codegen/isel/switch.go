package isel

import (
	"cmp"
	"slices"

	"github.com/llptx/llptx/internal/codegen/abi"
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/ir"
)

// caseRange is consecutive cases, both ends included, that have one target.
type caseRange struct {
	low, high int64
	to        ptx.Label
}

// The shapes of a switch: a few ranges are tested in turn, many close ones go through a
// table, and others are halved.
const (
	mostInTurn    = 3
	leastInTable  = 5
	entriesPerHit = 8 // the most entries of a table for each range in it
)

// decision is a switch being selected.
type decision struct {
	x         ptx.Operand
	otherwise ptx.Label
	// exhaustive says that the default is unreachable.
	exhaustive bool
}

func (s *selector) selectSwitch(args []ir.Value, targets []ir.Block) {
	sh := s.shapeOf(args[0])
	if sh.words > 1 {
		s.unsupported("switch", s.f.Type(args[0]), ir.Void)
		return
	}
	d := decision{otherwise: s.blocks[targets[0]].label, exhaustive: s.f.Op(s.f.First(targets[0])) == ir.Unreachable}
	class, x := max(sh.class, ptx.R32), s.scalar(args[0])
	signed := sh.bits == class.Bits() || s.width(x, true) <= sh.bits
	d.x, s.cases = s.extend(x, sh.bits, signed, class), s.cases[:0]
	for i, value := range args[1:] {
		n := s.extend(s.scalar(value), sh.bits, signed, class).Imm
		s.cases = append(s.cases, caseRange{n, n, s.blocks[targets[i+1]].label})
	}
	slices.SortFunc(s.cases, func(a, b caseRange) int { return cmp.Compare(a.low, b.low) })
	ranges := s.cases[:0]
	for _, c := range s.cases {
		if last := len(ranges) - 1; last >= 0 && ranges[last].to == c.to && ranges[last].high+1 == c.low {
			ranges[last].high = c.high
		} else if c.to != d.otherwise {
			ranges = append(ranges, c)
		}
	}
	s.decide(&d, ranges, true)
}

// decide branches to the target of one of some ranges. Only the last code of a block may fall through.
func (s *selector) decide(d *decision, ranges []caseRange, isLast bool) {
	n := len(ranges)
	switch {
	case n <= mostInTurn:
		s.testInTurn(d, ranges, isLast)
	case n >= leastInTable && uint64(ranges[n-1].high-ranges[0].low) < uint64(n*entriesPerHit) && s.Meets(jumpTables):
		s.jumpThroughTable(d, ranges)
	default:
		upper := s.newLabel("$L__upper")
		s.putGuard("\t@", s.test(".ge", d.x.Class.Int(true), d.x, ptx.Imm(d.x.Class, ranges[n/2].low)))
		s.b.Text = append(upper.AppendTo(s.b.Text), ';')
		s.b.End(ptx.Kept)
		s.decide(d, ranges[:n/2], false)
		s.b.Text = append(upper.AppendTo(s.b.Text), ':')
		s.b.End(ptx.Kept)
		s.decide(d, ranges[n/2:], isLast)
	}
}

func (s *selector) newLabel(stem string) abi.Name {
	s.labels++
	return s.localName(stem, s.labels)
}

func (s *selector) testInTurn(d *decision, ranges []caseRange, isLast bool) {
	final := d.otherwise
	if n := len(ranges); d.exhaustive && n > 0 {
		final, ranges = ranges[n-1].to, ranges[:n-1]
	}
	for i, r := range ranges {
		var hit ptx.Operand
		if r.low == r.high {
			hit = s.test(".eq", d.x.Class.Int(true), d.x, ptx.Imm(d.x.Class, r.low))
		} else {
			_, hit = s.inRange(d.x, r.low, r.high)
		}
		if isLast && i == len(ranges)-1 {
			s.branch(hit, r.to, final)
			return
		}
		s.jumpIf("\t@", hit, r.to)
	}
	if isLast {
		s.fallOrJump(final)
	} else {
		s.jump(final)
	}
}

// inRange returns how far x is past low, and whether it is from low to high.
func (s *selector) inRange(x ptx.Operand, low, high int64) (distance, inside ptx.Operand) {
	distance = s.subtract(x, ptx.Imm(x.Class, low))
	return distance, s.test(".le", x.Class.Int(false), distance, ptx.Imm(x.Class, high-low))
}

func (s *selector) jumpThroughTable(d *decision, ranges []caseRange) {
	b, low := &s.b, ranges[0].low
	distance, inside := s.inRange(d.x, low, ranges[len(ranges)-1].high)
	if !d.exhaustive {
		s.jumpIf("\t@!", inside, d.otherwise)
	}
	index, table := b.InReg(s.fit(distance, ptx.R32)), s.newLabel("$L__table")
	b.Text = table.AppendTo(b.Text)
	separator, entry := ": .branchtargets ", int64(0)
	for _, r := range ranges {
		for ; entry <= r.high-low; entry++ {
			b.Put(separator)
			if entry < r.low-low {
				b.PutLabel(d.otherwise)
			} else {
				b.PutLabel(r.to)
			}
			separator = ", "
		}
	}
	b.Put(";\n\tbrx.idx ")
	b.Use(index, ptx.U32)
	b.Put(", ")
	b.Text = append(table.AppendTo(b.Text), ';')
	b.End(ptx.Kept)
}
