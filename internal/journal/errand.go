package journal

import (
	"slices"
	"sync"
)

// Errand is a short job, such as answering a client, that a record's Durable
// call gives rise to. It must not wait for the network or for a commit.
type Errand interface{ Run() }

// Defer reports whether a commit is being applied. If so, the errand will be
// run right after that, with no lock held, which spares waking a goroutine for it.
func (j *Journal) Defer(e Errand) bool { return j.errands.add(e) }

type errandList struct {
	mu      sync.Mutex
	isOpen  bool
	errands []Errand
}

func (l *errandList) open() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isOpen = true
}

func (l *errandList) add(e Errand) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isOpen {
		l.errands = append(l.errands, e)
	}
	return l.isOpen
}

// close appends the errands to dst.
func (l *errandList) close(dst []Errand) []Errand {
	l.mu.Lock()
	defer l.mu.Unlock()
	dst = append(dst, l.errands...)
	clear(l.errands)
	l.errands, l.isOpen = l.errands[:0], false
	return dst
}

// runErrands shares a long list with other cores.
func runErrands(errands []Errand) {
	const share = 16
	for ; len(errands) > share; errands = errands[share:] {
		go runErrands(slices.Clone(errands[:share]))
	}
	for _, e := range errands {
		e.Run()
	}
}
