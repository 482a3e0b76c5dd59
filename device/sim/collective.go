package sim

import (
	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/alu"
)

// A collective is an instruction that the threads in a member mask do together.
// They need not be at the same step, or in the same function: each leaves its
// operands in the warp's exchange and waits until the others have done so too.
type collective struct {
	name        string // threads meet at instructions with the same one
	operands    []reg
	members     reg
	unmasked    bool // the form without .sync, whose members are the active threads
	value, flag reg
	combine     func(x *exchange, group mask)
}

// An exchange holds each lane's operands and results.
type exchange struct {
	operands    [3][warpSize]uint64
	members     [warpSize]mask
	value, flag [warpSize]uint64
}

func (x *exchange) broadcast(group mask, value, flag uint64) {
	for lane := range group.lanes {
		x.value[lane], x.flag[lane] = value, flag
	}
}

// equalTo returns the lanes of the group whose first operand, read as n, is v.
func (x *exchange) equalTo(group mask, n alu.Int, v uint64) (equal mask) {
	for lane := range group.lanes {
		equal |= mask(alu.Bit(n.Extend(x.operands[0][lane]) == n.Extend(v))) << lane
	}
	return equal
}

// warpOperation decodes the instructions that pass values within a warp.
func (d *decoder) warpOperation() {
	t := d.op.Type()
	c := &collective{name: d.stmt.Name, unmasked: !d.op.Has("sync")}
	c.value, c.flag = d.destinations()
	operands := []ptx.Type{t}
	switch d.op.Name {
	case "activemask":
		d.effect(func(w *warp, active mask) {
			for lane := range active.lanes {
				w.set(c.value, lane, uint64(active))
			}
		})
		return
	case "shfl":
		operands, c.combine = []ptx.Type{t, ptx.U32, ptx.U32}, shuffle(d.op.OneOf("up", "down", "bfly", "idx"))
	case "vote":
		operands, c.combine = []ptx.Type{ptx.Pred}, vote(d.op.OneOf("all", "any", "uni", "ballot"))
	case "match":
		c.combine = match(d.op.OneOf("all", "any") == "all", alu.IntOf(t))
	case "redux":
		c.combine = reduce(alu.Combine(d.op, d.op.OneOf("add", "min", "max", "and", "or", "xor"), t))
	case "elect":
		operands, c.combine = nil, func(x *exchange, group mask) {
			x.broadcast(group, uint64(group.first()), 0)
			x.flag[group.first()] = 1
		}
	}
	if c.combine == nil {
		d.unsupported()
	}
	for _, t := range operands {
		c.operands = append(c.operands, d.source(t))
	}
	if !c.unmasked {
		c.members = d.source(ptx.B32)
	}
	d.collective(c)
}

// syncWarp emits a step at which the members only wait for one another.
func (d *decoder) syncWarp(members reg) {
	d.collective(&collective{name: d.stmt.Name, members: members, value: sink, flag: sink, combine: func(*exchange, mask) {}})
}

func (d *decoder) collective(c *collective) {
	d.control(func(w *warp, active mask) {
		for lane := range active.lanes {
			members := active
			if !c.unmasked {
				members = mask(w.get(c.members, lane))
			}
			if !members.has(lane) {
				w.fault(lane, "the thread, in lane %d, is not in the member mask %#08x of its %s", lane, uint32(members), c.name)
			}
			w.inbox.members[lane] = members
			for i, r := range c.operands {
				w.inbox.operands[i][lane] = w.get(r, lane)
			}
		}
		w.path.state, w.path.waits = atCollective, c
		w.settleCollectives()
	})
}

// settleCollectives completes each collective whose live members are all waiting.
func (w *warp) settleCollectives() {
	for i := range len(w.paths) {
		p := &w.paths[i]
		for unseen := p.lanes; p.state == atCollective && unseen != 0; {
			group := w.inbox.members[unseen.first()] & w.live
			unseen &^= group
			if c := p.waits; w.gathered(c, group) {
				c.combine(&w.inbox, group)
				w.deliver(group)
			}
		}
	}
}

// gathered reports whether the whole group waits at instructions like c, with that group as their members.
func (w *warp) gathered(c *collective, group mask) bool {
	var waiting mask
	for i := range w.paths {
		if p := &w.paths[i]; p.state == atCollective && p.waits.name == c.name {
			waiting |= p.lanes
		}
	}
	for lane := range group.lanes {
		if !waiting.has(lane) || w.inbox.members[lane]&w.live != group {
			return false
		}
	}
	return true
}

func (w *warp) deliver(group mask) {
	for i := range len(w.paths) {
		p := &w.paths[i]
		lanes := p.lanes & group
		for lane := range lanes.lanes {
			w.writeSlot(p.frame, slot{reg: p.waits.value}, lane, w.inbox.value[lane])
			w.writeSlot(p.frame, slot{reg: p.waits.flag}, lane, w.inbox.flag[lane])
		}
		w.send(p, lanes, p.pc+1)
	}
}

func shuffle(mode string) func(*exchange, mask) {
	if mode == "" {
		return nil
	}
	return func(x *exchange, group mask) {
		for lane := range group.lanes {
			b, c := int(x.operands[1][lane]&31), int(x.operands[2][lane]&0xFFFF)
			segment := c >> 8 & 31
			bound := lane&segment | c&31&^segment
			var from int
			switch mode {
			case "up":
				from = lane - b
			case "down":
				from = lane + b
			case "bfly":
				from = lane ^ b
			default:
				from = lane&segment | b&^segment
			}
			inRange := from <= bound
			if mode == "up" {
				inRange = from >= bound
			}
			if !inRange {
				from = lane
			}
			x.value[lane], x.flag[lane] = garbage, alu.Bit(inRange)
			if group.has(from) {
				x.value[lane] = x.operands[0][from]
			}
		}
	}
}

func vote(mode string) func(*exchange, mask) {
	if mode == "" {
		return nil
	}
	return func(x *exchange, group mask) {
		var ballot mask
		for lane := range group.lanes {
			ballot |= mask(x.operands[0][lane]&1) << lane
		}
		result := uint64(ballot)
		switch mode {
		case "all":
			result = alu.Bit(ballot == group)
		case "any":
			result = alu.Bit(ballot != 0)
		case "uni":
			result = alu.Bit(ballot == 0 || ballot == group)
		}
		x.broadcast(group, result, 0)
	}
}

func match(all bool, n alu.Int) func(*exchange, mask) {
	return func(x *exchange, group mask) {
		for left := group; left != 0; {
			equal := x.equalTo(left, n, x.operands[0][left.first()])
			left &^= equal
			if all && equal != group {
				x.broadcast(equal, 0, 0)
			} else {
				x.broadcast(equal, uint64(equal), 1)
			}
		}
	}
}

func reduce(combine func(a, b, _ uint64) uint64) func(*exchange, mask) {
	if combine == nil {
		return nil
	}
	return func(x *exchange, group mask) {
		total := x.operands[0][group.first()]
		for lane := range (group & (group - 1)).lanes {
			total = combine(total, x.operands[0][lane], 0)
		}
		x.broadcast(group, total, 0)
	}
}
