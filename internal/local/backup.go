package local

import "github.com/waybillmq/waybill/internal/rescue"

var backupCall = define("backup", func(s *session, path string) (rescue.Report, error) {
	return rescue.Backup(s.ctx, s.Core, path, func(done int64) { s.progress(int(done >> 20)) })
})

// Backup has the queue manager copy its store to a new directory, whose path is absolute.
func (c *Client) Backup(path string, progress func(megabytes int)) (rescue.Report, error) {
	c.progress = progress
	return backupCall.do(c, path)
}
