// Package soak holds only a test: a long run of mixed work against a real
// `waybill serve`, which fails if the process grows. See docs/limits.md.
package soak
