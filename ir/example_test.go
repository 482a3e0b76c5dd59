package ir_test

import (
	"context"
	"fmt"
	"log"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/ir"
)

// A [ir.Builder] makes any IR, one instruction at a time. Package build is the shorter way to a kernel.
func ExampleBuilder() {
	m := ir.NewContext().NewModule()
	f := m.NewFunction("magnitude", ir.I32, ir.I32).Define()
	x, b := f.Param(0), f.AtEnd(f.NewBlock())
	b.Ret(b.Select(b.CompareInt(ir.SLT, x, 0), b.Binary(ir.Sub, f.Zero(ir.I32), x), x))

	result, err := llptx.Upgrade(context.Background(), llptx.Options{}, llptx.Source{Module: m})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Output)
	// Output:
	// define i32 @magnitude(i32 %0) {
	//   %2 = icmp slt i32 %0, 0
	//   %3 = sub i32 0, %0
	//   %4 = select i1 %2, i32 %3, i32 %0
	//   ret i32 %4
	// }
}

// Types are interned, so equal types have equal handles.
func ExampleContext() {
	c := ir.NewContext()
	pair := c.StructType(ir.I8, c.VectorType(ir.Float, 4))
	fmt.Println(c.TypeString(pair), c.SizeOf(pair), c.OffsetOf(pair, 1), pair == c.StructType(ir.I8, c.VectorType(ir.Float, 4)))
	// Output: { i8, <4 x float> } 32 16 true
}
