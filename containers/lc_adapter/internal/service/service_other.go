//go:build !windows

package service

// System returns nil, as services are not the program's to install here.
func System() Manager { return nil }
