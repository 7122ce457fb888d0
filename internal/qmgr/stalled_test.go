package qmgr_test

import (
	"testing"
	"testing/synctest"

	"github.com/waybillmq/waybill/internal/qmgr"
)

func TestAStalledSubscriberIsDroppedBeforeItFillsTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.disk.SetCapacity(16 << 20)
		r.killAndRestart()
		dropped := false
		stalled, err := r.manager.Connect(qmgr.Client{Protocol: qmgr.Local, Stop: func() { dropped = true }})
		r.must(err)
		_, err = stalled.Subscribe(qmgr.SubscribeRequest{TopicString: "t"})
		r.must(err)

		publication := string(make([]byte, 64<<10))
		for range 1000 {
			r.publish("t", publication)
			synctest.Wait()
		}
		equal(t, "whether the subscriber was dropped", dropped, true)
		r.put(queue1, publication)
	})
}
