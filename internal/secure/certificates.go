package secure

import (
	"crypto/x509"
	"maps"
	"slices"
)

// Certificates returns the queue manager's own certificates, soonest to expire
// first: those in the files, and any older ones that are still being presented.
func (k *Keys) Certificates() (all []*x509.Certificate, err error) {
	inFiles, err := k.loadAll()
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, m := range slices.AppendSeq(slices.Collect(maps.Values(inFiles)), maps.Values(k.loaded)) {
		if c := m.certificate; c != nil && !slices.ContainsFunc(all, c.Leaf.Equal) {
			all = append(all, c.Leaf)
		}
	}
	slices.SortFunc(all, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	return all, err
}
