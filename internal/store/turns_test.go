package store

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing/synctest"
)

// turns lets the goroutines of a bubble run one at a time, in an order that comes from a seed.
type turns struct {
	random   *rand.Rand
	arrivals chan waiter
	// current is the job that was last let run.
	current string
}

type waiter struct {
	job     string
	proceed chan struct{}
}

// takeTurns runs main, and the jobs that call await meanwhile.
func takeTurns(random *rand.Rand, main func(*turns)) {
	const mostJobs = 16
	t := &turns{random: random, arrivals: make(chan waiter, mostJobs)}
	go func() {
		defer close(t.arrivals)
		main(t)
	}()
	var waiting []waiter
	// Time moves only while this waits for an arrival, so never past a job that could run.
	for first := range t.arrivals {
		for waiting = append(waiting, first); len(waiting) > 0; {
			for synctest.Wait(); len(t.arrivals) > 0; {
				waiting = append(waiting, <-t.arrivals)
			}
			waiting = t.releaseOne(waiting)
		}
	}
}

func (t *turns) releaseOne(waiting []waiter) []waiter {
	slices.SortFunc(waiting, func(a, b waiter) int { return cmp.Compare(a.job, b.job) })
	i := t.random.IntN(len(waiting))
	t.current = waiting[i].job
	close(waiting[i].proceed)
	return slices.Delete(waiting, i, i+1)
}

// await returns when it is the job's turn. The caller must hold no lock that another job may want.
func (t *turns) await(job string) {
	w := waiter{job, make(chan struct{})}
	t.arrivals <- w
	<-w.proceed
}
