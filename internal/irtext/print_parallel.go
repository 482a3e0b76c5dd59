package irtext

import "github.com/llptx/llptx/internal/par"

// chunkSize is about how many bytes one worker prints at a time: enough to be worth waking
// it for, and few enough to stay in its cache.
const chunkSize = 64 << 10

// each prints the items below n in order. size guesses the bytes of one. All symbols must
// have been noted, since the workers share them.
func (w *writer) each(pool par.Pool, n int, size func(i int) int, item func(w *writer, i int)) {
	starts := []int{0}
	for i, bytes := 0, 0; i < n; i++ {
		if bytes += size(i); bytes >= chunkSize || i == n-1 {
			starts, bytes = append(starts, i+1), 0
		}
	}
	if chunks := len(starts) - 1; pool.Workers() <= 1 || chunks < 4 {
		for i := range n {
			item(w, i)
		}
		return
	}
	// Chunks go in rounds, so that their buffers are used again. The first of a round needs no buffer.
	round := make([]*writer, 4*pool.Workers())
	round[0] = w
	for i := range round[1:] {
		round[1+i] = &writer{symbols: w.symbols}
	}
	for len(starts) > 1 {
		chunks := min(len(round), len(starts)-1)
		pool.For(chunks, func(_, chunk int) {
			out := round[chunk]
			if out.buf == nil {
				out.buf = make([]byte, 0, 2*chunkSize)
			}
			for i := starts[chunk]; i < starts[chunk+1]; i++ {
				item(out, i)
			}
		})
		for _, out := range round[1:chunks] {
			w.buf, out.buf = append(w.buf, out.buf...), out.buf[:0]
		}
		starts = starts[chunks:]
	}
}
