package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// maxPasswordBytes bounds a line that is read as a password.
const maxPasswordBytes = 4096

// readPassword asks at a terminal, and otherwise takes the first line of
// standard input. It reads no further, as a script may follow.
func readPassword(prompt string) (string, error) {
	if isTerminal(os.Stdin) {
		fmt.Fprint(os.Stderr, prompt)
		defer fmt.Fprintln(os.Stderr)
		password, err := term.ReadPassword(int(os.Stdin.Fd()))
		return string(password), err
	}
	line, err := bufio.NewReaderSize(byteAtATime{os.Stdin}, maxPasswordBytes).ReadSlice('\n')
	if err != nil && (!errors.Is(err, io.EOF) || len(line) == 0) {
		return "", fmt.Errorf("the first line of standard input must be the password: %w", err)
	}
	return trimPassword(string(line)), nil
}

// trimPassword drops what an editor or echo adds to a password.
func trimPassword(text string) string {
	return strings.TrimRight(strings.TrimPrefix(text, "\ufeff"), "\r\n")
}

type byteAtATime struct{ io.Reader }

func (r byteAtATime) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }
