package store

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
	"github.com/waybillmq/waybill/message"
)

var (
	crashes   = flag.Int("crashes", 1500, "how many crashes to simulate")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first simulated store")
)

const crashesPerSeed = 25

func TestCrashesLoseNothingConfirmed(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+uint64(*crashes/crashesPerSeed); seed++ {
		if _, err := simulate(t, seed, simdisk.New(seed)); err != nil {
			t.Fatalf("%v\nreplay with -run %s -seed %d -crashes %d", err, t.Name(), seed, crashesPerSeed)
		}
	}
}

func TestASeedDeterminesItsRun(t *testing.T) {
	const share = 5 // of the seeds that the other test runs
	for seed := *firstSeed; seed <= *firstSeed+uint64(*crashes/crashesPerSeed/share); seed++ {
		first, _ := simulate(t, seed, simdisk.New(seed))
		second, _ := simulate(t, seed, simdisk.New(seed))
		if slices.Equal(first, second) {
			continue
		}
		i := 0
		for i < min(len(first), len(second)) && first[i] == second[i] {
			i++
		}
		t.Fatalf("seed %d: after %q one run went on with %q, and the other with %q",
			seed, first[max(i-8, 0):i], first[i:min(i+4, len(first))], second[i:min(i+4, len(second))])
	}
}

func TestSimulatorNoticesAMissingSync(t *testing.T) {
	for _, ignored := range []string{".log", ".side", "checkpoint.tmp", "."} {
		t.Run(ignored, func(t *testing.T) {
			for seed := range uint64(100) {
				disk := simdisk.New(seed)
				disk.IgnoreSync = func(name string) bool { return strings.HasSuffix(name, ignored) }
				if _, err := simulate(t, seed, disk); err != nil {
					return
				}
			}
			t.Fatal("no run failed")
		})
	}
}

// simulation drives a store through random work and crashes, beside a model.
type simulation struct {
	random *rand.Rand
	disk   *simdisk.Disk
	store  *Store
	turns  *turns
	// trace has each call that changed the disk, and the state after each start.
	trace []string
	// possible holds the last confirmed state, and the state after each commit started since.
	possible   []model
	lastNumber int
	lastSend   int64
	// open holds the claims of the prepared changes that this process made.
	open map[string][]Claim
}

// clientJob is the simulation's own goroutine.
const clientJob = "client"

// simulate runs in a bubble, where time is simulated and moves only when all is quiet.
// The journal's committer needs no turns: it runs only while the others wait.
func simulate(t *testing.T, seed uint64, disk *simdisk.Disk) (trace []string, err error) {
	cryptotest.SetGlobalRandom(t, seed)
	s := &simulation{random: rand.New(rand.NewPCG(seed, 1)), disk: disk, possible: []model{newModel()}}
	disk.Observe = s.observe
	synctest.Test(t, func(*testing.T) {
		takeTurns(rand.New(rand.NewPCG(seed, 2)), func(turns *turns) {
			s.turns = turns
			err = s.run(seed)
		})
	})
	return s.trace, err
}

func (s *simulation) run(seed uint64) error {
	for crash := 0; crash < crashesPerSeed; {
		crashed, err := s.live()
		if err != nil {
			return fmt.Errorf("seed %d, after %d crashes: %w", seed, crash, err)
		}
		if crashed {
			crash++
		}
	}
	defer s.stop()
	return s.start(false)
}

// observe also lets other jobs in between the writes of a background checkpoint.
func (s *simulation) observe(call, name string) {
	if (strings.HasSuffix(name, ".side") || strings.HasPrefix(name, "checkpoint")) && s.turns.current == journal.CheckpointJob {
		s.turns.await(journal.CheckpointJob)
	}
	s.trace = append(s.trace, call+" "+name)
}

// live runs one process from its start to its end.
func (s *simulation) live() (crashed bool, err error) {
	if err := s.start(s.random.IntN(5) == 0); err != nil {
		s.stop()
		return false, err
	}
	if s.store != nil {
		s.arrangeFault(120)
		for range 80 {
			if err = s.step(); err != nil {
				break
			}
			s.turns.await(clientJob)
		}
	}
	if err != nil && !isFault(err) {
		s.stop()
		return false, err
	}
	if crashed = err != nil || s.store == nil || s.random.IntN(4) > 0; crashed {
		s.disk.KillProcess()
	}
	s.stop()
	if s.random.IntN(3) > 0 {
		s.disk.CutPower()
	}
	return crashed, nil
}

func isFault(err error) bool {
	return errors.Is(err, simdisk.ErrKilled) || errors.Is(err, simdisk.ErrInjected)
}

func (s *simulation) arrangeFault(withinCalls int) {
	fault := simdisk.Kill
	if s.random.IntN(4) == 0 {
		fault = simdisk.FailOnce
	}
	s.disk.FaultAfter(1+s.random.IntN(withinCalls), fault)
}

// start opens the store and checks it, unless a fault in recovery leaves it nil.
func (s *simulation) start(withFault bool) (err error) {
	options := testOptions(s.disk.Mount())
	options.MemoryLimit = 16 << 10
	options.Journal.AwaitTurn = s.turns.await
	if withFault {
		s.arrangeFault(12)
	}
	s.store, err = Open(options)
	if s.turns.await(clientJob); err != nil {
		if withFault && isFault(err) {
			return nil
		}
		return err
	}
	s.open = map[string][]Claim{}
	got, err := viewOf(s.store, s.lastSend)
	if withFault && isFault(err) {
		s.stop()
		return nil
	}
	if err != nil {
		return err
	}
	i := slices.IndexFunc(s.possible, func(m model) bool { return m.view().equal(got) })
	if i < 0 {
		return fmt.Errorf("the store holds\n%v\nand had confirmed\n%v", got, s.possible[0].view())
	}
	// Going on from the wrong one of two states that look alike would report a loss where there is none.
	if slices.ContainsFunc(s.possible, func(m model) bool { return m.view().equal(got) && !reflect.DeepEqual(m, s.possible[i]) }) {
		return fmt.Errorf("the model has two states that look like\n%v", got)
	}
	s.possible, s.trace = s.possible[i:i+1], append(s.trace, fmt.Sprint("holding ", got))
	return nil
}

func (s *simulation) stop() {
	if s.store != nil {
		s.settle()
		_ = s.store.Close() // it fails after a fault
		s.store = nil
	}
}

func (s *simulation) latest() model { return s.possible[len(s.possible)-1] }

// attempt notes the state that a commit may lead to, and runs it.
func (s *simulation) attempt(change func(*model), commit func() error) error {
	next := s.latest().clone()
	change(&next)
	s.possible = append(s.possible, next)
	if commit == nil {
		return nil
	}
	err := commit()
	if s.turns.await(clientJob); err != nil {
		return err
	}
	s.possible = []model{next}
	return nil
}

func (s *simulation) step() error {
	switch dice := s.random.IntN(100); {
	case len(s.latest().Queues) < 2 || dice < 3:
		return s.changeQueues()
	case dice < 10:
		return s.checkpoint()
	case dice < 14:
		s.sleep(time.Duration(s.random.Int64N(int64(12 * time.Second))))
		return nil
	case dice < 24 && len(s.latest().Prepared) > 0:
		return s.resolve()
	}
	return s.transact()
}

// checkpoint makes one now, or else has one made among the steps that follow.
func (s *simulation) checkpoint() error {
	if s.random.IntN(2) == 0 {
		s.store.journal.RequestCheckpoint()
		s.turns.await(clientJob)
		return nil
	}
	s.settle()
	return s.store.journal.Checkpoint()
}

// sleep takes no round figure: timers that fire together do so in no fixed order.
func (s *simulation) sleep(d time.Duration) {
	time.Sleep(d | 1)
	s.turns.await(clientJob)
}

// settle lets the background jobs finish.
func (s *simulation) settle() { s.sleep(0) }

func (s *simulation) anyQueue() *Queue {
	if err := s.store.journal.Err(); err != nil {
		return nil
	}
	ids := slices.Sorted(maps.Keys(s.latest().Queues))
	return s.store.Queue(ids[s.random.IntN(len(ids))])
}

func (s *simulation) changeQueues() error {
	c := s.store.NewChange()
	commit := func() error { return c.CommitAndWait(nil) }
	if len(s.latest().Queues) < 3 {
		q := s.store.NewQueue()
		c.Create(q)
		return s.attempt(func(m *model) { m.Queues[q.id] = nil }, commit)
	}
	q := s.anyQueue()
	if q == nil {
		return s.store.journal.Err()
	}
	if s.random.IntN(2) == 0 {
		// Without the row, clearing a queue whose messages are all in doubt would not show.
		mark := fmt.Sprint(s.lastNumber, " ", q.id)
		c.Clear(q)
		c.SetRow(testTable, "cleared", []byte(mark))
		return s.attempt(func(m *model) { m.Queues[q.id], m.Rows["cleared"] = nil, mark }, commit)
	}
	c.Drop(q)
	return s.attempt(func(m *model) { delete(m.Queues, q.id) }, commit)
}

func (s *simulation) transact() error {
	c := s.store.NewChange()
	effect := modelChange{Puts: map[QueueID][]modelMessage{}, Removes: map[QueueID][]int{}, Rows: map[string]string{}}
	claims, err := s.addRemoves(c, effect)
	if err != nil {
		return err
	}
	if err := s.addPuts(c, effect); err != nil {
		return err
	}
	// Every change sets a row of its own making, so that no two states look alike.
	s.lastNumber++
	key, value := fmt.Sprint("key", s.random.IntN(4)), fmt.Sprint(s.lastNumber)
	c.SetRow(testTable, key, []byte(value))
	effect.Rows[key] = value
	if s.random.IntN(8) == 0 {
		s.lastSend++
		c.RecordSend(Send{testProducer, s.lastSend})
		effect.Sends = []int64{s.lastSend}
	}
	if s.random.IntN(10) == 0 {
		if err := s.checkpoint(); err != nil {
			return err
		}
	}

	switch dice := s.random.IntN(10); {
	case dice == 0:
		c.Discard()
		Release(claims, s.random.IntN(2) == 0)
		return nil
	case dice == 1:
		xid := fmt.Sprint("xid", s.lastNumber)
		s.open[xid] = claims
		return s.attempt(func(m *model) { m.Prepared[xid] = effect }, func() error { return c.Prepare(xid) })
	case dice < 4:
		c.Commit(nil, journal.Lazy, nil)
		return s.attempt(func(m *model) { m.apply(effect) }, nil)
	case dice < 7:
		return s.attempt(func(m *model) { m.apply(effect) }, func() error {
			return await(func(done func(error)) { c.Commit(nil, journal.Lazy, done); c.store.journal.Hasten(s) })
		})
	}
	return s.attempt(func(m *model) { m.apply(effect) }, func() error { return c.CommitAndWait(nil) })
}

// batchSize is now and then large enough to span pages.
func (s *simulation) batchSize() int {
	if s.random.IntN(60) == 0 {
		return 300 + s.random.IntN(2*pageSlots)
	}
	return s.random.IntN(6)
}

func (s *simulation) addRemoves(c *Change, effect modelChange) ([]Claim, error) {
	q := s.anyQueue()
	if q == nil {
		return nil, s.store.journal.Err()
	}
	reader := newReader(q, ReaderOptions{}, s.batchSize())
	claims, err := takeAll(reader)
	reader.Close()

	// Leaving some behind makes the sparse files that reclaiming has to empty.
	var removed, left []Claim
	for _, claim := range claims {
		if s.random.IntN(8) == 0 {
			left = append(left, claim)
			continue
		}
		removed = append(removed, claim)
		c.Remove(&claim)
		effect.Removes[q.id] = append(effect.Removes[q.id], numberOf(claim.Message))
	}
	Release(left, false)
	return removed, err
}

func (s *simulation) addPuts(c *Change, effect modelChange) error {
	queues := []*Queue{s.anyQueue()}
	if second := s.anyQueue(); s.random.IntN(4) == 0 && second != queues[0] {
		queues = append(queues, second)
	}
	if slices.Contains(queues, nil) {
		return s.store.journal.Err()
	}
	count := s.batchSize()
	for range count {
		size := s.random.IntN(3000)
		if count > 10 {
			size = s.random.IntN(20)
		} else if s.random.IntN(150) == 0 {
			size = s.random.IntN(2 * testSegmentSize)
		}
		s.lastNumber++
		m, lasting := numbered(s.lastNumber, size), s.random.IntN(6) > 0
		m.Priority = message.Priority(4 * (s.random.IntN(5) / 4))
		if err := putOn(c, m, lasting, queues...); err != nil {
			return err
		}
		for _, q := range queues {
			if lasting {
				effect.Puts[q.id] = append(effect.Puts[q.id], modelMessage{s.lastNumber, int(m.Priority)})
			}
		}
	}
	return nil
}

func (s *simulation) resolve() error {
	xids := slices.Sorted(maps.Keys(s.latest().Prepared))
	xid, commit := xids[s.random.IntN(len(xids))], s.random.IntN(2) == 0
	err := s.attempt(func(m *model) {
		if commit {
			m.apply(m.Prepared[xid])
		}
		delete(m.Prepared, xid)
	}, func() error { return s.store.Resolve(xid, commit) })
	if err == nil && !commit {
		Release(s.open[xid], false)
	}
	return err
}
