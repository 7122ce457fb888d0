//go:build !linux

package vfs

func (f diskFile) Allocate(size int64) error { return f.Truncate(size) }
