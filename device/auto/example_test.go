package auto_test

import (
	"fmt"
	"log"
	"os"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/auto"
)

// The same code serves a GPU and the CPU executor.
func ExampleOpen() {
	d, err := auto.Open(auto.Any, os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
	buffer, err := device.Upload(d, []float32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	values, err := device.Download[float32](d, buffer)
	fmt.Println(values, err, d.Close())
	// Output: [1 2 3] <nil> <nil>
}
