package llptx_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"regexp"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/diag"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return v
}

func text(name, ir string) llptx.Source { return llptx.Source{Name: name, Data: []byte(ir)} }

func ExampleCompile() {
	source := must(llptx.ReadFile("examples/squares.ll"))
	result := must(llptx.Compile(context.Background(), llptx.Options{CPU: "sm_90"}, source))
	fmt.Printf("%q\n", regexp.MustCompile(`\.(target|entry) \w+`).FindAll(result.Output, -1))
	// Output: [".target sm_90" ".entry squares"]
}

// Refused input gives every message with its position.
func ExampleVerify() {
	_, err := llptx.Verify(context.Background(), llptx.Options{}, text("bad.ll", `
define i32 @f() {
  ret i32 %nothing
}`))
	if messages, ok := errors.AsType[diag.Diagnostics](err); ok {
		fmt.Println(messages[0].Location, messages[0].Severity)
	}
	// Output: bad.ll:3:11 error
}

func ExampleInspect() {
	report := must(llptx.Inspect(context.Background(), llptx.Options{CPU: "sm_90"}, text("k.ll", `
declare void @log(ptr)
define ptx_kernel void @_Z4step5Statei(ptr byval([8 x double]) %state, i32 %n) {
  call void @log(ptr %state)
  ret void
}`)))
	k := report.Kernels[0]
	fmt.Println(k.Demangled)
	for _, p := range k.Params {
		fmt.Println(p.Name, "at", p.Offset, "is", p.Lowering)
	}
	fmt.Println(k.Params[0].Reason)
	// Output:
	// step(State, int)
	// state at 0 is copy
	// n at 64 is value
	// the call to @log takes its address, and may write through it or keep it
}

// Of a library, only what is needed is taken.
func ExampleLink() {
	library := text("library.ll", `
define void @used() { ret void }
define void @unused() { ret void }`)
	result := must(llptx.Link(context.Background(), llptx.Options{Libs: []llptx.Source{library}, Internalize: true}, text("main.ll", `
declare void @used()
define ptx_kernel void @k() {
  call void @used()
  ret void
}`)))
	fmt.Printf("%q\n", regexp.MustCompile(`define .*\)`).FindAll(result.Output, -1))
	// Output: ["define ptx_kernel void @k()" "define internal void @used()"]
}

func ExampleUpgrade() {
	result := must(llptx.Upgrade(context.Background(), llptx.Options{}, text("old.ll", `
define void @k(float* %p) {
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{void (float*)* @k, !"kernel", i32 1}`)))
	fmt.Printf("%s\n", regexp.MustCompile(`define .*\)`).Find(result.Output))
	// Output: define ptx_kernel void @k(ptr %p)
}
