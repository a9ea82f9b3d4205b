//go:build !windows

package main

// systemServices is nil where services are not the program's to install.
var systemServices serviceManager
