//go:build nogpu || !(linux || windows) || !(amd64 || arm64)

package cuda

import "errors"

func loadLibrary() (library, error) {
	return nil, errors.New("this build has no GPU support: that needs 64-bit Linux or Windows, without the nogpu tag")
}
