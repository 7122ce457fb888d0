package local

import (
	"time"

	"github.com/waybillmq/waybill/internal/doctor"
)

var doctorCall = define("doctor", func(s *session, _ nothing) (doctor.Report, error) {
	return doctor.Examine(s.Core, s.Admin.MessageChannels, time.Now()), nil
})

// Doctor runs the queue manager's checks.
func (c *Client) Doctor() (doctor.Report, error) { return doctorCall.do(c, nothing{}) }
