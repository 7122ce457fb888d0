package qmgr

import (
	"context"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/selector"
	"github.com/waybillmq/waybill/internal/store"
)

// Match picks messages by their ids or token. The zero value matches anything.
type Match = store.Match

// Token names a message on its queue for as long as the process runs.
type Token = store.Token

// ConsumeOptions says what a consumer gets.
type ConsumeOptions struct {
	Selector string
	// Browse gives copies, in order, and leaves the messages on the queue.
	Browse bool
	// While a queue has Exclusive consumers, the first of highest priority gets everything.
	Exclusive bool
	// Priority decides which of the waiting consumers gets a new message.
	Priority int
	// StickyGroups keeps each JMS group with the consumer that got its first message.
	StickyGroups bool
	// Wake asks for a call of Take. Leave it nil to use Get instead.
	Wake func()
}

// Consumer reads one queue. One goroutine at a time may call Take or Get.
//
// A front end grants credit, and calls Take whenever Wake has been called or Take
// said there is more. Grant itself calls Wake if a message may be waiting. To
// learn that there is no message now, call Take after Grant until more is false.
type Consumer struct {
	handle *Handle
	reader *store.Reader
	browse bool
	woken  chan struct{} // only for Get
	claims []store.Claim // scratch for Take
	// deferred came with the last batch, and is the answer to the next call.
	deferred error
}

// ParseSelector returns nil for an empty selector.
func ParseSelector(text string) (*selector.Selector, error) {
	if text == "" {
		return nil, nil
	}
	parsed, err := selector.Parse(text)
	if err != nil {
		return nil, object.Errorf(object.SelectorSyntaxError, "%v", err)
	}
	return parsed, nil
}

// Consume starts a consumer, without credit.
func (h *Handle) Consume(options ConsumeOptions) (*Consumer, error) {
	access, refusal := anyInput, object.NotOpenForInput
	if options.Browse {
		access, refusal = Browse, object.NotOpenForBrowse
	}
	if err := h.require(access, refusal); err != nil {
		return nil, err
	}
	parsed, err := ParseSelector(options.Selector)
	if err != nil {
		return nil, err
	}

	c := &Consumer{handle: h, browse: options.Browse}
	reading := store.ReaderOptions{
		Browse: options.Browse, Exclusive: options.Exclusive, Priority: options.Priority,
		StickyGroups: options.StickyGroups, Wake: options.Wake,
	}
	if parsed != nil {
		reading.Selector = parsed
	}
	reading.Selector = h.screened(reading.Selector)
	if reading.Wake == nil {
		c.woken = make(chan struct{}, 1)
		reading.Wake = c.wake
	}
	c.reader = h.queue.messages.NewReader(reading)

	h.conn.mu.Lock()
	h.consumers = append(h.consumers, c)
	h.conn.mu.Unlock()
	if h.closed.Load() {
		c.Close()
		return nil, object.ObjectHandleError
	}
	return c, nil
}

func (c *Consumer) wake() {
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

// Grant adds credit for n more messages. A negative n takes unused credit back.
func (c *Consumer) Grant(n int) { c.reader.Grant(n) }

// ReportPace says that the application has lately got through that many messages
// in that time. Waiting consumers take turns at new messages. A quick one gets
// those that arrive together as a run, which costs both ends less.
func (c *Consumer) ReportPace(messages int, elapsed time.Duration) {
	const runTime, longestRun = 10 * time.Millisecond, 64
	c.reader.SetRun(int(min(time.Duration(messages)*runTime/max(elapsed, 1), longestRun)))
}

// Withdraw takes all credit back. Nothing more comes from Take until the next Grant.
func (c *Consumer) Withdraw() { c.reader.Withdraw() }

// SetMatch narrows what the consumer gets from now on, and withdraws its credit.
// A browser goes on from where it is.
func (c *Consumer) SetMatch(match Match) { c.reader.SetMatch(match) }

// Rewind sends a browser back to the first message, and withdraws its credit.
func (c *Consumer) Rewind() { c.reader.Rewind() }

// Close ends the consumer. Its deliveries stay with the connection. To hand them
// to the next consumer in order: Withdraw, Return them, and then Close.
func (c *Consumer) Close() {
	c.reader.Close()
	h := c.handle
	h.conn.mu.Lock()
	h.consumers = slices.DeleteFunc(h.consumers, func(other *Consumer) bool { return other == c })
	h.conn.mu.Unlock()
	c.wake()
}

// Take appends the deliveries that are ready, one for each credit. If more is
// true, call it again without waiting for Wake. It may read the disk.
//
// Deliveries returned with an error are good. After GetInhibited, Wake is called
// when that may have changed; after ObjectDamaged the consumer can go on, and after
// ResourceProblem it can try again later.
func (c *Consumer) Take(dst []*Delivery) (deliveries []*Delivery, more bool, err error) {
	h := c.handle
	if err := h.checkGet(); err != nil {
		return dst, false, err
	}
	claims, more, err := c.reader.Take(c.claims[:0])
	defer func() { clear(claims); c.claims = claims }()

	start := len(dst)
	for i := range claims {
		dst = append(dst, &Delivery{
			Message: claims[i].Message, BackoutCount: claims[i].Backouts, FirstInGroup: claims[i].FirstInGroup,
			claim: claims[i], handle: h,
		})
	}
	if len(claims) > 0 && !c.browse && !h.conn.hold(dst[start:]) {
		store.Release(claims, false)
		return dst[:start], false, object.ConnectionBroken
	}
	return dst, more, storeError(err)
}

func (h *Handle) checkGet() error {
	if h.closed.Load() {
		return object.ObjectHandleError
	}
	inhibited := h.queue.config.Load().getInhibited
	for _, o := range h.via {
		inhibited = inhibited || o.definition().Int(object.InhibitGet) == object.Inhibited
	}
	if inhibited {
		return object.Errorf(object.GetInhibited, "queue %s has GET(DISABLED)", h.Definition().Name)
	}
	return nil
}

// Forever is the wait of a Get that only its context ends.
const Forever time.Duration = -1

// Get returns the next message that matches, waiting for one that long. If none
// comes, the error is object.NoMessageAvailable. The consumer must have no Wake.
func (c *Consumer) Get(ctx context.Context, match Match, wait time.Duration) (*Delivery, error) {
	deliveries, err := c.GetBatch(ctx, match, wait, 1)
	if err != nil {
		return nil, err
	}
	return deliveries[0], nil
}

// takeBatch goes on taking while that yields messages, so that more of them can share a commit.
func (c *Consumer) takeBatch() (batch []*Delivery, more bool, err error) {
	const enoughBytes = 1 << 20
	for size := 0; ; {
		before := len(batch)
		batch, more, err = c.Take(batch)
		for _, d := range batch[before:] {
			size += len(d.Message.Body)
		}
		if !more || err != nil || len(batch) == before || size >= enoughBytes {
			return batch, more, err
		}
	}
}

// GetBatch is Get for up to limit messages. It waits only for the first, and may
// return fewer than are there.
func (c *Consumer) GetBatch(ctx context.Context, match Match, wait time.Duration, limit int) ([]*Delivery, error) {
	if err := c.deferred; err != nil {
		c.deferred = nil
		return nil, err
	}
	c.SetMatch(match)
	c.Grant(limit)
	defer c.Withdraw()

	var timeout <-chan time.Time
	for {
		deliveries, more, err := c.takeBatch()
		switch {
		case len(deliveries) > 0:
			c.deferred = err
			return deliveries, nil
		case err != nil:
			return nil, err
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case more:
			continue
		case wait == 0:
			return nil, object.NoMessageAvailable
		case wait > 0 && timeout == nil:
			timeout = time.After(wait)
		}
		select {
		case <-c.woken:
		case <-timeout:
			wait = 0
		case <-ctx.Done():
		}
	}
}
