package irtext

import "github.com/llptx/llptx/internal/par"

// chunkSize is about how many bytes one worker prints at a time: enough to be worth waking
// it for, and few enough to stay in its cache.
const chunkSize = 64 << 10

const leastChunks, chunksPerWorker = 4, 3

// chunk is a run of items.
type chunk struct{ first, end, bytes int }

// each prints the items below n in order. size guesses the bytes of one. All symbols must
// have been noted, since the workers share them.
func (w *writer) each(pool par.Pool, n int, size func(i int) int, item func(w *writer, i int)) {
	var chunks []chunk
	for next := (chunk{}); next.end < n; {
		next.bytes += size(next.end)
		if next.end++; next.bytes >= chunkSize || next.end == n {
			chunks, next = append(chunks, next), chunk{first: next.end, end: next.end}
		}
	}
	if pool.Workers() <= 1 || len(chunks) < leastChunks {
		for i := range n {
			item(w, i)
		}
		return
	}
	// Chunks go in rounds, so that their buffers are used again. The first of a round needs none.
	writers, buffers := make([]writer, pool.Workers()), make([][]byte, chunksPerWorker*pool.Workers())
	for len(chunks) > 0 {
		round := chunks[:min(len(buffers), len(chunks))]
		buffers[0] = w.buf
		pool.For(len(round), func(worker, i int) {
			out, c := &writers[worker], round[i]
			if out.symbols, out.buf = w.symbols, buffers[i]; i > 0 && cap(out.buf) < c.bytes {
				out.buf = make([]byte, 0, 2*c.bytes)
			}
			for n := c.first; n < c.end; n++ {
				item(out, n)
			}
			buffers[i] = out.buf
		})
		w.buf = buffers[0]
		for i := 1; i < len(round); i++ {
			w.buf, buffers[i] = append(w.buf, buffers[i]...), buffers[i][:0]
		}
		chunks = chunks[len(round):]
	}
}
