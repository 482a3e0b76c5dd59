// Package llptx compiles LLVM IR to NVIDIA PTX.
//
// [Compile] is the main job. [Link], [Upgrade], [Optimize], [Verify] and [Inspect] each do
// a part of it. All take text or bitcode from LLVM 7 to 22, or a module built with package
// [github.com/llptx/llptx/ir].
//
// Refused input gives an error of type [diag.Diagnostics], which lists each message with
// its position. The package has no global state, never prints, stops when its context is
// done, and may be called concurrently. The same input and options give the same bytes.
package llptx
