package servicenow

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/problem"
)

// transport applies the settings that concern only connections to ServiceNow.
func (c Config) transport() (*http.Transport, error) {
	var problems problem.List
	t := network.Transport()
	t.MaxIdleConnsPerHost, t.ReadBufferSize = c.MaxConcurrentRequests, 64<<10
	t.TLSClientConfig = &tls.Config{InsecureSkipVerify: c.TLS.InsecureSkipVerify} //nolint:gosec // The user's choice, with a warning.
	if c.Proxy != "" {
		proxy, _ := url.Parse(string(c.Proxy)) // Validate has parsed it.
		t.Proxy = http.ProxyURL(proxy)
	}
	if c.TLS.CAFile != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		pem, err := os.ReadFile(c.TLS.CAFile)
		problems.Merge("tls.ca_file", err)
		if err == nil && !roots.AppendCertsFromPEM(pem) {
			problems.Addf("tls.ca_file", "%s holds no PEM certificate; convert a DER file with openssl x509 -inform der", c.TLS.CAFile)
		}
		t.TLSClientConfig.RootCAs = roots
	}
	if c.TLS.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(c.TLS.CertFile, c.TLS.KeyFile)
		if err != nil {
			problems.Addf("tls.cert_file", "it and tls.key_file must be a PEM certificate and its unencrypted key: %v", err)
		}
		t.TLSClientConfig.Certificates = []tls.Certificate{pair}
	}
	return t, problems.Err()
}
