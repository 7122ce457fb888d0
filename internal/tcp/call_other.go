//go:build !unix

package tcp

import "errors"

const supported = false

func receive(uintptr, []byte) (int, error) { return 0, errors.ErrUnsupported }

func send(uintptr, []byte) (int, error) { return 0, errors.ErrUnsupported }
