package mqsc

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// Exit codes of runmqsc.
const (
	ExitOK         = 0
	ExitSomeFailed = 10
	ExitCannotRun  = 20
)

// Options are runmqsc's.
type Options struct {
	QMgr   string
	NoEcho bool // -e
	Verify bool // -v: check each command but run none
}

// Executor runs commands as Execute does, perhaps in another process.
type Executor func(commands []string) ([]Response, error)

// readAhead is how much of a script is read, and so run, at once.
const readAhead = 64 << 10

// Run reads a script, has execute run it, writes runmqsc's report and returns
// the exit code. It answers all that it has read before it waits for more, so
// it serves a terminal or a pipe too. With Verify, execute may be nil.
func Run(in io.Reader, out io.Writer, execute Executor, options Options) int {
	r := &report{in: in, out: bufio.NewWriter(out), execute: execute, Options: options}
	r.writeHeading()
	err := cmp.Or(r.readScript(), r.flush())
	if err != nil {
		fmt.Fprint(r.out, failure(errors.New("the script stopped early: "+err.Error())).Text)
	}
	r.writeCounts()
	switch {
	case r.out.Flush() != nil || err != nil:
		return ExitCannotRun
	case r.outcomes[Succeeded] < r.read:
		return ExitSomeFailed
	default:
		return ExitOK
	}
}

type report struct {
	Options
	in      io.Reader
	out     *bufio.Writer
	execute Executor

	pending  []entry // read but not yet answered
	read     int     // commands answered
	outcomes [Failed + 1]int
}

type entry struct {
	statement
	response *Response // nil until there is one
}

func (r *report) readScript() error {
	script := newScanner(bufio.NewReaderSize(r, readAhead))
	for {
		s, err := script.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		r.pending = append(r.pending, entry{s, r.check(s)})
		if s.isEnd() {
			return nil
		}
	}
}

// check returns the response to a statement that need not be sent.
func (r *report) check(s statement) *Response {
	if s.text == "" || s.isEnd() {
		return &Response{}
	}
	if _, fault := s.parse(); fault != nil {
		return new(fault.response())
	}
	if r.Verify {
		return &Response{}
	}
	return nil
}

// Read answers what is pending, then reads more of the script.
func (r *report) Read(p []byte) (int, error) {
	if err := r.flush(); err != nil {
		return 0, err
	}
	return r.in.Read(p)
}

func (r *report) flush() error {
	pending := r.pending
	r.pending = nil
	var commands []string
	var waiting []*entry
	for i := range pending {
		if e := &pending[i]; e.response == nil {
			commands, waiting = append(commands, e.text), append(waiting, e)
		}
	}
	if len(commands) > 0 {
		responses, err := r.execute(commands)
		if err != nil {
			return fmt.Errorf("the commands from line %d on may not have run: %w", waiting[0].pieces[0].line, err)
		}
		for i := range responses {
			waiting[i].response = &responses[i]
		}
	}
	for _, e := range pending {
		r.writeEntry(e)
	}
	return r.out.Flush()
}

func (r *report) writeHeading() {
	fmt.Fprint(r.out, "Waybill MQSC interpreter.\n")
	if r.Verify {
		fmt.Fprint(r.out, "Starting MQSC verification.\n\n\n")
		return
	}
	fmt.Fprintf(r.out, "Starting MQSC for queue manager %s.\n\n\n", r.QMgr)
}

func (r *report) writeEntry(e entry) {
	number := ""
	if e.text != "" {
		number = strconv.Itoa(r.read + 1)
	}
	if !r.NoEcho {
		for _, line := range e.lines {
			fmt.Fprintf(r.out, "%6s : %s\n", number, line)
			number = ""
		}
	}
	if e.text != "" && !e.isEnd() {
		r.read++
		r.outcomes[e.response.Outcome]++
		fmt.Fprint(r.out, e.response.Text)
	}
}

func (r *report) writeCounts() {
	fmt.Fprintf(r.out, "%s read.\n", count(r.read, "MQSC command", "MQSC commands"))
	fmt.Fprintf(r.out, "%s a syntax error.\n", count(r.outcomes[SyntaxError], "command has", "commands have"))
	if failed := r.outcomes[Failed]; failed > 0 {
		fmt.Fprintf(r.out, "%s could not be processed.\n", count(failed, "valid MQSC command", "valid MQSC commands"))
	} else {
		fmt.Fprint(r.out, "All valid MQSC commands were processed.\n")
	}
}

func count(n int, one, many string) string {
	switch n {
	case 0:
		return "No " + many
	case 1:
		return "One " + one
	default:
		return strconv.Itoa(n) + " " + many
	}
}
