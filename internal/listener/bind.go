package listener

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// windowsAddressInUse is WSAEADDRINUSE, which syscall does not map to EADDRINUSE.
const windowsAddressInUse = syscall.Errno(10048)

// Bind opens a TCP socket; port 0 picks a free port.
// setting names the place where the user can choose another port.
func Bind(host string, port int, setting string) (*net.TCPListener, error) {
	addr, err := Resolve(host, port)
	if err != nil {
		return nil, err
	}
	network := "tcp"
	if addr.IP.To4() != nil {
		network = "tcp4" // or 0.0.0.0 would open IPv6 as well
	}
	socket, err := net.ListenTCP(network, addr)
	switch {
	case errors.Is(err, syscall.EADDRINUSE), errors.Is(err, windowsAddressInUse):
		return nil, fmt.Errorf("%s is in use: stop the program that listens there, or choose another port with %s", addr, setting)
	case errors.Is(err, os.ErrPermission):
		return nil, fmt.Errorf("this user may not listen on %s: choose a port above 1023 with %s", addr, setting)
	}
	return socket, err
}

// Resolve returns the address that Bind would listen on.
func Resolve(host string, port int) (*net.TCPAddr, error) {
	addr, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", host, err)
	}
	return addr, nil
}
