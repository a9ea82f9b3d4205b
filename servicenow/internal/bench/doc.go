// Package bench measures the lc_adapter binary, as a process of its own between
// the simulators, beside a baseline that works as the vendor's adapter does. It
// holds only benchmarks, which need Linux; docs/performance.md has the figures.
package bench
