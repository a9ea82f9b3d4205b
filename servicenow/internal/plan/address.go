package plan

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/network"
)

const hostedDomain = ".service-now.com"

var (
	instanceName = regexp.MustCompile(`^[A-Za-z0-9-]+$`)
	hostName     = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)+\.?$`)
	// pastedPath is the part of a URL from the browser or the API explorer that
	// lies beneath the root.
	pastedPath = regexp.MustCompile(`(/api/now(/.*)?|/now/nav/.*|/[^/]*\.do)?/*$`)
)

// compileAddress sets Root, the instance's URL, in one spelling however it was given.
func (p *Plan) compileAddress() error {
	root, path, err := p.parseAddress()
	switch {
	case err != nil:
	case p.BaseURL != "": // A gateway may serve the instance beneath a path.
		root.Path = path
	case path != "" && !strings.HasSuffix(root.Host, hostedDomain):
		p.warn("instance", fmt.Sprintf("only its host is used, and the path %.100q is dropped", path),
			"if a gateway serves the instance beneath that path, give the URL as base_url")
	}
	p.Root = root
	return err
}

// parseAddress returns the scheme and host of base_url or instance, and any path that may be a gateway's.
func (p *Plan) parseAddress() (root *url.URL, path string, err error) {
	text := strings.TrimSpace(cmp.Or(p.BaseURL, p.Instance))
	switch {
	case text == "":
		return nil, "", errors.New("give the instance's name, as in https://NAME.service-now.com, or set base_url")
	case p.BaseURL == "" && instanceName.MatchString(text):
		text = "https://" + text + hostedDomain
	case !strings.Contains(text, "://"):
		text = "https://" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || !isWebURL(u):
		return nil, "", errors.New("must be an instance's name, its host, " +
			"or a URL such as https://example.service-now.com")
	case p.BaseURL == "" && !hostName.MatchString(u.Hostname()) && !network.IsLoopback(u.Hostname()):
		return nil, "", errors.New("is neither a name, which is ASCII letters, digits and hyphens, " +
			"nor a full host name; for any other address use base_url")
	case u.User != nil:
		return nil, "", errors.New("must not hold credentials: give them as username and password")
	}
	defaultPort := map[string]string{"https": ":443", "http": ":80"}[u.Scheme]
	host := strings.ToLower(u.Host)
	host = strings.TrimSuffix(host, defaultPort)
	host = strings.TrimSuffix(host, ".")
	root = &url.URL{Scheme: u.Scheme, Host: host}
	return root, pastedPath.ReplaceAllString(u.Path, ""), nil
}

// isWebURL reports whether a URL has a host, and the scheme http or https.
func isWebURL(u *url.URL) bool {
	return u.Hostname() != "" && (u.Scheme == "https" || u.Scheme == "http")
}
