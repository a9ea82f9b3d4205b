package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/secret"
)

// readHealthcheck takes the override if there is one, and else the first address in the documents.
func (p *Plan) readHealthcheck(documents []*config.Tree, override string) {
	inFile := ""
	for _, document := range documents {
		address := document.Get("healthcheck").Text()
		inFile = cmp.Or(inFile, address)
		if address != "" && address != inFile {
			p.Warnings.Addf("healthcheck", "a process serves one address for all its adapters, so %q is ignored", address)
		}
	}
	p.Healthcheck = cmp.Or(override, inFile)
	if !config.IsReference(p.Healthcheck) {
		_, err := listenAddress(p.Healthcheck)
		p.Problems.Merge("healthcheck", err)
	}
}

// ListenAddress returns the address on which to serve health and metrics, or nothing.
func (p *Plan) ListenAddress(ctx context.Context) (string, error) {
	resolved, err := secret.Resolve(ctx, map[string]string{"healthcheck": p.Healthcheck}, secret.Organization{})
	if err != nil {
		return "", err
	}
	address, err := listenAddress(resolved["healthcheck"])
	if err != nil {
		return "", adapter.Mark(adapter.ErrConfig, fmt.Errorf("healthcheck: %w", err))
	}
	return address, nil
}

// listenAddress reads PORT or HOST:PORT. As for the vendor, nothing or 0 is off.
func listenAddress(setting string) (string, error) {
	if setting == "" || setting == "0" {
		return "", nil
	}
	if !strings.Contains(setting, ":") {
		setting = ":" + setting
	}
	_, port, err := net.SplitHostPort(setting)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", errors.New("must be a port, such as 8080, or a host and port, such as 127.0.0.1:8080")
	}
	return setting, nil
}
