package main

import (
	"fmt"
	"net"
	"strings"

	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/replica"
)

// nativeHA is a group in dspmq's words. Node is empty for a single queue
// manager, and Members for a node that is not running.
type nativeHA struct{ replica.Status }

func findNativeHA(dir home.Dir) nativeHA {
	status, err := askGroup(dir, local.GroupRequest{})
	if err != nil {
		_, status.Node, _ = dir.Store() // the status already shows that it does not run
	}
	return nativeHA{status}
}

func (ha nativeHA) own() replica.Member {
	for _, member := range ha.Members {
		if member.Name == ha.Node {
			return member
		}
	}
	return replica.Member{Role: replica.Unreachable}
}

func (ha nativeHA) statusWord(status home.Status) string {
	if status == home.Running && ha.Node != "" && ha.own().Role != replica.Leader {
		return "Replica"
	}
	return statusWords[status]
}

func (ha nativeHA) summary() string {
	if ha.Node == "" {
		return "ROLE(Not configured)"
	}
	own := ha.own()
	return fmt.Sprintf("ROLE(%s) INSTANCE(%s) INSYNC(%s) QUORUM(%d/%d)", roleWord(own.Role), ha.Node, yesNo(own.InStep()), ha.Voters(), len(ha.Members))
}

func (ha nativeHA) instances() string {
	var text strings.Builder
	for _, m := range ha.Members {
		host, port, _ := net.SplitHostPort(m.Address) // serve has checked it
		fmt.Fprintf(&text, "\n INSTANCE(%s) ROLE(%s) REPLADDR(%s(%s)) CONNACTV(%s) INSYNC(%s) BACKLOG(%d)",
			m.Name, roleWord(m.Role), host, port, yesNo(m.Role != replica.Unreachable), yesNo(m.InStep()), m.Lag)
	}
	return text.String()
}

func roleWord(role replica.Role) string {
	switch role {
	case replica.Leader:
		return "Active"
	case replica.Standby, replica.Learner, replica.CatchingUp:
		return "Replica"
	}
	return "Unknown"
}

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
