package diag_test

import (
	"fmt"

	"github.com/llptx/llptx/diag"
)

func ExampleList() {
	var messages diag.List
	file := messages.AddFile("sum.ll", []byte("entry:\n  %s = plus i32 1, 2\n"))
	messages.Errorf(file.Pos(14), "there is no instruction %q", "plus").Help("write add")
	fmt.Println(messages.Err())
	// Output:
	// sum.ll:2:8: error: there is no instruction "plus"
	//   %s = plus i32 1, 2
	//        ^
	// help: write add
}
