// Package analysis answers questions about IR without changing it: dominance, loops, the bounds
// of values, aliasing, the uses of pointers and globals, and the one model of effects that all
// passes share.
package analysis
