// Package llptx compiles LLVM IR to NVIDIA PTX.
//
// [Compile] is the main job. [Link], [Upgrade], [Optimize], [Verify] and [Inspect] each do
// a part of it. All take text or bitcode from LLVM 7 to 22, or a module built with package
// [github.com/llptx/llptx/ir].
//
// Refused input gives an error of type [diag.Diagnostics], which lists each message with
// its position. Calls share nothing but a pool of scratch memory, never print, stop when their
// context is done, and may run concurrently. The same input and options give the same bytes.
package llptx
