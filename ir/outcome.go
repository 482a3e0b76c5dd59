package ir

// Outcomes is a set of the ways in which two integers can be ordered.
type Outcomes uint8

// The outcomes of a comparison.
const (
	Less Outcomes = 1 << iota
	Equal
	Greater

	AnyOutcome = Less | Equal | Greater
)

// Outcomes returns the orders for which an integer predicate holds.
func (p Predicate) Outcomes() Outcomes {
	return [...]Outcomes{
		Equal, Less | Greater,
		Greater, Greater | Equal, Less, Less | Equal,
		Greater, Greater | Equal, Less, Less | Equal,
	}[p-EQ]
}

// Predicate returns the integer predicate that holds for o, which is neither empty nor full.
func (o Outcomes) Predicate(signed bool) Predicate {
	p := [...]Predicate{Less: ULT, Equal: EQ, Less | Equal: ULE, Greater: UGT, Less | Greater: NE, Greater | Equal: UGE}[o]
	if signed && !p.IsEquality() {
		p += SGT - UGT
	}
	return p
}
