package journal

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"time"
)

// No goroutine is set aside for commits, since waking one costs about as much
// as a quick sync. One at a time has the turn: a caller of Hasten, or one that
// is started for the purpose. It gives the turn up before it runs any errands.

const (
	// lazyDelay is how long a record that nobody waits for may stay unsynced, or
	// twice that if it follows closely on a commit.
	lazyDelay = 5 * time.Millisecond
	// sealDelay is the quiet time after which the log records its last sync.
	sealDelay = 200 * time.Millisecond

	// Within these limits a commit should be over at once.
	briefSync  = 500 * time.Microsecond
	briefBytes = 64 << 10
)

// turns says who commits next. Journal.mu guards it.
type turns struct {
	taken  bool
	wanted bool // another commit must follow the one under way

	lastCaller any       // of Hasten
	streak     int       // its calls in a row
	lastEnd    time.Time // of a turn

	lazy, seal alarm
}

// alarm is a timer that is set once and then left to fire, which keeps timer
// work off the path of a busy journal.
type alarm struct {
	timer *time.Timer
	delay time.Duration
	isSet bool
	// overtaken says that a commit has ended since it was set.
	overtaken bool
}

func (a *alarm) set() {
	if !a.isSet {
		a.isSet, a.overtaken = true, false
		a.timer.Reset(a.delay)
	}
}

// startTurns lets commits begin.
func (j *Journal) startTurns() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.turns = turns{
		lazy: alarm{timer: time.AfterFunc(lazyDelay, j.onLazyAlarm), delay: lazyDelay, isSet: true},
		seal: alarm{timer: time.AfterFunc(sealDelay, j.onSealAlarm), delay: sealDelay, isSet: true},
	}
}

// endTurns takes the turn for good, and commits what is left.
func (j *Journal) endTurns() {
	j.mu.Lock()
	for j.turns.taken {
		j.progress.Wait()
	}
	j.turns.taken = true
	j.turns.lazy.timer.Stop()
	j.turns.seal.timer.Stop()
	j.mu.Unlock()
	runErrands(j.commit(false, nil))
	j.commit(true, nil)
}

// takeTurn reports whether the caller, who holds mu, now has the turn. If not,
// whoever has it will see to another commit.
func (j *Journal) takeTurn() bool {
	t := &j.turns
	if t.taken {
		t.wanted = true
		return false
	}
	t.taken = true
	return true
}

// Hasten makes urgent all that has been appended. A caller that has a quick disk
// to itself commits, and runs errands, before this returns; so it must hold no
// lock. caller is any comparable value that tells callers apart.
func (j *Journal) Hasten(caller any) {
	j.mu.Lock()
	if j.armed && (!j.turns.seemsAlone(caller) || !j.isBrief(j.unsynced.Load())) {
		j.requestCommit()
		j.mu.Unlock()
		return
	}
	mine := j.armed && j.takeTurn()
	j.mu.Unlock()
	if mine {
		defer endProcessOnPanic()
		j.useTurn(false)
	}
}

// seemsAlone is false where others are about, who had better join the commit.
func (t *turns) seemsAlone(caller any) bool {
	if caller != t.lastCaller {
		t.lastCaller, t.streak = caller, 0
	}
	t.streak++
	// A caller that never had to wait could keep the others from being noticed.
	const provingCalls, longestStreak = 2, 32
	return t.streak > provingCalls && t.streak%longestStreak != 0 || time.Since(t.lastEnd) > briefSync
}

// requestCommit has another goroutine commit. The caller holds mu.
func (j *Journal) requestCommit() {
	if j.takeTurn() {
		go j.commitForOthers()
	}
}

// isBrief reports whether writing and syncing that many bytes should be over at once.
func (j *Journal) isBrief(size int64) bool {
	return size <= briefBytes && time.Duration(j.syncTime.Load()) < briefSync
}

// endProcessOnPanic keeps a caller that recovers from leaving a commit half applied.
func endProcessOnPanic() {
	if fault := recover(); fault != nil {
		go panic(fmt.Sprintf("%v\n\n%s", fault, debug.Stack()))
		select {}
	}
}

// useTurn commits, passes the turn on and runs the errands of the commit.
func (j *Journal) useTurn(seal bool) {
	var few [8]Errand
	errands := j.commit(seal, few[:0])
	if j.endTurn() {
		go j.commitForOthers()
	}
	runErrands(errands)
}

// commitForOthers is a goroutine that has been given the turn.
func (j *Journal) commitForOthers() {
	runtime.Gosched() // those with a record at hand go first
	j.useTurn(false)
}

// endTurn gives the turn up, unless it reports that another commit is wanted.
func (j *Journal) endTurn() (again bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	t := &j.turns
	if t.lazy.overtaken, t.seal.overtaken = true, true; j.needsSeal {
		t.seal.set()
	}
	t.lastEnd = time.Now()
	again = t.wanted && j.armed
	if t.taken, t.wanted = again, false; !again && j.refusal != nil {
		j.progress.Broadcast()
	}
	return again
}

func (j *Journal) onLazyAlarm() {
	j.mu.Lock()
	a := &j.turns.lazy
	a.isSet = false
	// While others commit, they take the lazy records along.
	if j.armed && a.overtaken {
		a.set()
	}
	mine := j.armed && !a.isSet && j.takeTurn()
	j.mu.Unlock()
	if mine {
		j.useTurn(false)
	}
}

func (j *Journal) onSealAlarm() {
	j.mu.Lock()
	a := &j.turns.seal
	if a.isSet = false; a.overtaken {
		a.set()
	}
	mine := !a.isSet && j.takeTurn()
	j.mu.Unlock()
	if mine {
		j.useTurn(true)
	}
}
