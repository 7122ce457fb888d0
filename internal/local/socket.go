package local

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// maxSocketPath is within what every system allows in a socket address.
const maxSocketPath = 100

// Listen opens the socket at path, in place of any that a dead process left.
// The caller holds the directory's lock, and removes the socket when done.
func Listen(path string) (net.Listener, error) {
	if err := os.RemoveAll(path); err != nil {
		return nil, err
	}
	socket, err := viaShortPath(path, func(addr *net.UnixAddr) (*net.UnixListener, error) {
		return net.ListenUnix("unix", addr)
	})
	if err != nil {
		return nil, fmt.Errorf("open the socket for local tools: %w", err)
	}
	socket.SetUnlinkOnClose(false) // it would use the short path, which is gone
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

func dialSocket(path string) (*net.UnixConn, error) {
	return viaShortPath(path, func(addr *net.UnixAddr) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, addr)
	})
}

// viaShortPath calls use with an address for path. A path too long for an
// address is reached through a link that lasts only as long as the call.
func viaShortPath[T any](path string, use func(*net.UnixAddr) (T, error)) (none T, err error) {
	if len(path) <= maxSocketPath {
		return use(&net.UnixAddr{Net: "unix", Name: path})
	}
	parent := "/tmp" // $TMPDIR may itself be too long
	if runtime.GOOS == "windows" {
		parent = os.TempDir()
	}
	private, err := os.MkdirTemp(parent, "waybill")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(private)
	link := filepath.Join(private, "d")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return none, err
	}
	return use(&net.UnixAddr{Net: "unix", Name: filepath.Join(link, filepath.Base(path))})
}
