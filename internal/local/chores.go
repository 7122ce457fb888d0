package local

import "github.com/waybillmq/waybill/internal/chores"

// choreRequest crosses the socket without its Job's Progress, which gob passes over.
type choreRequest struct {
	Job chores.Job
	To  string
}

func (s *session) reporting(job chores.Job) chores.Job {
	job.Progress = s.progress
	return job
}

func (c *Client) doChore(chore call[choreRequest, chores.Result], job chores.Job, to string) (chores.Result, error) {
	c.progress = job.Progress
	return chore.do(c, choreRequest{job, to})
}

var purgeCall = define("purge", func(s *session, r choreRequest) (chores.Result, error) {
	return chores.Purge(s.ctx, s.conn, s.reporting(r.Job))
})

// Purge runs chores.Purge in the queue manager.
func (c *Client) Purge(job chores.Job) (chores.Result, error) { return c.doChore(purgeCall, job, "") }

var moveCall = define("move", func(s *session, r choreRequest) (chores.Result, error) {
	return chores.Move(s.ctx, s.conn, s.reporting(r.Job), r.To)
})

// Move runs chores.Move in the queue manager.
func (c *Client) Move(job chores.Job, to string) (chores.Result, error) {
	return c.doChore(moveCall, job, to)
}

var replayCall = define("replay", func(s *session, r choreRequest) (chores.Result, error) {
	return chores.Replay(s.ctx, s.conn, s.reporting(r.Job), r.To)
})

// Replay runs chores.Replay in the queue manager.
func (c *Client) Replay(job chores.Job, to string) (chores.Result, error) {
	return c.doChore(replayCall, job, to)
}

var deadLetterQueuesCall = define("dead-letter queues", func(s *session, _ nothing) ([]string, error) {
	return chores.DeadLetterQueues(s.Core), nil
})

// DeadLetterQueues returns the names of the queues that dead letters go to.
func (c *Client) DeadLetterQueues() ([]string, error) { return deadLetterQueuesCall.do(c, nothing{}) }
