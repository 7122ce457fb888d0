package waybill_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/waybillmq/waybill"
)

// In a test, the home is simply t.TempDir(). Give qm.MQAddr() or
// qm.OpenWireAddr() to the program under test.
func Example() {
	home, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)

	qm, err := waybill.Start(waybill.Config{Home: home})
	if err != nil {
		log.Fatal(err)
	}
	defer qm.Close()

	report, err := qm.MQSC("DEFINE QLOCAL(ORDERS)\nDISPLAY QLOCAL(ORDERS) CURDEPTH")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(qm.Name(), strings.Contains(report, "CURDEPTH(0)"))
	// Output: QM1 true
}
