// Package metrics reports a queue manager to Prometheus. It reads status when it
// is scraped, so it costs nothing per message.
package metrics

import (
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"

	"github.com/waybillmq/waybill/internal/doctor"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/replica"
)

// Source is what one scrape reads. It is zero on a standby.
type Source struct {
	Core     *qmgr.Manager
	Channels doctor.Channels
	Members  []replica.Member
}

// Exporter answers scrapes. It is safe for concurrent use.
type Exporter struct {
	qmgr, version string
	process       *prometheus.Registry
}

// New returns the exporter of a queue manager's process.
func New(qmgr, version string) *Exporter {
	e := &Exporter{qmgr, version, prometheus.NewRegistry()}
	e.process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return e
}

// Serve answers one scrape.
func (e *Exporter) Serve(w http.ResponseWriter, r *http.Request, source Source) {
	gather := func() ([]*dto.MetricFamily, error) {
		s := &scrape{Source: source, qmgr: e.qmgr}
		s.measure(e.version)
		process, err := e.process.Gather()
		return append(slices.DeleteFunc(s.families, func(f *dto.MetricFamily) bool { return len(f.Metric) == 0 }), process...), err
	}
	promhttp.HandlerFor(prometheus.GathererFunc(gather), promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}).ServeHTTP(w, r)
}

// scrape builds families itself. A registry would copy, hash and sort the labels
// of each sample, which is most of the work when there are many queues.
type scrape struct {
	Source
	qmgr     string
	families []*dto.MetricFamily
}

type labels = []*dto.LabelPair

// labels takes names and values in turn.
func (s *scrape) labels(pairs ...string) labels {
	all := labels{{Name: new("qmgr"), Value: &s.qmgr}}
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, &dto.LabelPair{Name: &pair[0], Value: &pair[1]})
	}
	return all
}

type family struct{ *dto.MetricFamily }

func (s *scrape) family(kind dto.MetricType, name, help string) family {
	f := &dto.MetricFamily{Name: new("waybill_" + name), Help: &help, Type: &kind}
	s.families = append(s.families, f)
	return family{f}
}

func (s *scrape) gauge(name, help string) family { return s.family(dto.MetricType_GAUGE, name, help) }
func (s *scrape) counter(name, help string) family {
	return s.family(dto.MetricType_COUNTER, name, help)
}

func (f family) add(l labels, value float64) {
	sample := &dto.Metric{Label: l}
	if f.GetType() == dto.MetricType_COUNTER {
		sample.Counter = &dto.Counter{Value: &value}
	} else {
		sample.Gauge = &dto.Gauge{Value: &value}
	}
	f.Metric = append(f.Metric, sample)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
