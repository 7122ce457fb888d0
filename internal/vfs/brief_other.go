//go:build !linux || !(amd64 || arm64)

package vfs

// Brief returns file for a write or sync that should be over in microseconds.
func Brief(file File) File { return file }
