package doctor

import (
	"fmt"
	"time"
)

const (
	recentRefusal = 15 * time.Minute
	renewalTime   = 30 * 24 * time.Hour
)

func (e *exam) refusals() {
	for _, r := range e.core.Refusals() {
		if e.since(r.Time) < recentRefusal {
			e.find(Finding{
				Severity: Warning, Object: r.Channel, Summary: fmt.Sprintf("A client at %s was refused %s ago.", r.Address, e.since(r.Time)),
				Explanation: fmt.Sprintf("%s. Refusals like it: %d.", r.Problem, r.Count), Action: r.Remedy,
			})
		}
	}
}

func (e *exam) certificates() {
	const renew = "Put a new certificate in the SSLKEYR folder, and run REFRESH SECURITY TYPE(SSL)."
	certificates, err := e.core.TLS().Certificates()
	if err != nil {
		e.find(Finding{Severity: Problem, Summary: "The certificates cannot be read.", Explanation: err.Error() + ".", Action: renew})
	}
	for _, c := range certificates {
		expired, verb := e.now.After(c.NotAfter), "expires"
		if expired {
			verb = "expired"
		}
		if e.now.Add(renewalTime).After(c.NotAfter) {
			e.find(Finding{
				Severity: problemIf(expired), Action: renew,
				Summary: fmt.Sprintf("The certificate of '%s' %s on %s.", c.Subject, verb, c.NotAfter.Format(time.DateOnly)),
			})
		}
	}
}
