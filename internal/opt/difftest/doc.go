// Package difftest holds only tests. They make random programs full of branches and loops, and
// interpret each before and after some passes. The interpreter tracks poison, so it also catches
// a pass that makes a defined program undefined, which running the PTX would not show.
//
// To try more programs, or to print one that fails:
//
//	go test ./internal/opt/difftest -first 1 -programs 100000
package difftest
