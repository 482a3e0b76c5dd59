module github.com/llptx/llptx

go 1.26
