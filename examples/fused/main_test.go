package main

import (
	"context"
	"fmt"
	"os"

	"github.com/llptx/llptx/device/auto"
)

func Example() {
	for _, expression := range []string{"sqrt(x*x + y*y) / 2", "max(-x, y % 5 - 4)", "x + z"} {
		if err := run(context.Background(), os.Stdout, auto.CPU, []string{expression, "x=3,5,8", "y=4,12,15"}); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// [2.5 6.5 8.5]
	// [0 -2 -4]
	// column 5: this is no array, number, operator or function that is known
}
