// Package proptest looks for wrong results. Its tests draw random programs, compile them at
// several levels for several GPUs, run them on the CPU executor and compare what they compute
// with plain Go, which shares no arithmetic with the compiler.
//
// The default run is short and has a fixed seed. For a long one:
//
//	go test ./internal/proptest -rapid.checks 20000 -rapid.seed 7 -timeout 0
//
// A failure is shrunk, and prints the IR with the inputs that show it.
package proptest
