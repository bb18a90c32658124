//go:build !real

package testbed

const realSuite = false
