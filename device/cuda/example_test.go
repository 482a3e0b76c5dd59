package cuda_test

import (
	"errors"
	"fmt"

	"github.com/llptx/llptx/device/cuda"
)

// A machine without a driver or a GPU gives [cuda.ErrUnavailable], which a program can fall back from.
func ExampleOpen() {
	gpu, err := cuda.Open(0)
	if err == nil {
		err = gpu.Close()
	}
	fmt.Println(err == nil || errors.Is(err, cuda.ErrUnavailable))
	// Output: true
}
