//go:build !linux

package main

import "os"

// awaitReader returns at once: only Linux tells a pipe's writer how much is unread.
func awaitReader(*os.File) (unread int) { return 0 }
