package local

import (
	"time"

	"github.com/waybillmq/waybill/internal/doctor"
)

var doctorCall = defineForNode("doctor", func(s *session, _ nothing) (report doctor.Report, err error) {
	if err = s.visit(); err == nil {
		report = doctor.Examine(s.Core, s.Admin.MessageChannels, time.Now())
	}
	if s.Node != nil {
		return report.WithGroup(s.Node.Status(s.ctx)), nil // on a standby, that is all there is to examine
	}
	return report, err
})

// Doctor runs the queue manager's checks.
func (c *Client) Doctor() (doctor.Report, error) { return doctorCall.do(c, nothing{}) }
