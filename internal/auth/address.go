package auth

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

// addressPattern holds a range for each part of an address: four for IPv4 and
// eight for IPv6. With none it matches every address.
type addressPattern []span

type span struct{ low, high uint64 }

// parseAddress reads *, an address, a CIDR prefix, or an address whose parts
// may be * or a range such as 1-20. A final * stands for all the remaining parts.
func parseAddress(text string) (addressPattern, error) {
	if text == "*" || text == "" {
		return nil, nil
	}
	if addr, err := netip.ParseAddr(text); err == nil {
		return prefixPattern(netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen())), nil
	}
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefixPattern(prefix), nil
	}
	separator, count, base, bits := ".", 4, 10, 8
	if strings.Contains(text, ":") {
		separator, count, base, bits = ":", 8, 16, 16
	}
	parts := strings.Split(text, separator)
	for len(parts) < count && parts[len(parts)-1] == "*" {
		parts = append(parts, "*")
	}
	var pattern addressPattern
	for _, part := range parts {
		s, ok := parseSpan(part, base, bits)
		if !ok || len(parts) != count {
			return nil, object.Errorf(object.AttrValueError,
				"%q is not an IP address or a pattern such as 10.1.*, 10.1.2.1-20 or 10.1.0.0/16; Waybill does not match host names", text)
		}
		pattern = append(pattern, s)
	}
	return pattern, nil
}

func parseSpan(part string, base, bits int) (span, bool) {
	if part == "*" {
		return span{0, 1<<bits - 1}, true
	}
	first, last, isRange := strings.Cut(part, "-")
	if !isRange {
		last = first
	}
	low, lowErr := strconv.ParseUint(first, base, bits)
	high, highErr := strconv.ParseUint(last, base, bits)
	return span{low, high}, lowErr == nil && highErr == nil && low <= high
}

func prefixPattern(prefix netip.Prefix) (pattern addressPattern) {
	parts := partsOf(prefix.Masked().Addr())
	bits := prefix.Addr().BitLen() / len(parts)
	for i, part := range parts {
		free := min(max((i+1)*bits-prefix.Bits(), 0), bits)
		pattern = append(pattern, span{part, part | (1<<free - 1)})
	}
	return pattern
}

func partsOf(addr netip.Addr) (parts []uint64) {
	width := 2
	if addr.Is4() {
		width = 1
	}
	for group := range slices.Chunk(addr.AsSlice(), width) {
		parts = append(parts, uint64(group[0])<<(8*(width-1))|uint64(group[width-1]))
	}
	return parts
}

// matchAddress takes a pattern that has been checked.
func matchAddress(text string, addr netip.Addr) bool {
	pattern, _ := parseAddress(text)
	return pattern == nil || slices.EqualFunc(pattern, partsOf(addr.Unmap()), func(s span, part uint64) bool { return s.low <= part && part <= s.high })
}

// compareAddresses is positive if a is the narrower at the first part where they differ.
func compareAddresses(a, b string) int {
	narrowness := func(text string) (ranks []int) {
		pattern, _ := parseAddress(text)
		for _, s := range pattern {
			ranks = append(ranks, -int(s.high-s.low))
		}
		return ranks
	}
	return slices.Compare(narrowness(a), narrowness(b))
}
