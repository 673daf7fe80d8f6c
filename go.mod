module github.com/sfpugen/sfpugen

go 1.26.8
