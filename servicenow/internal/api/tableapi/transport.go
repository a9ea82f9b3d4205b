package tableapi

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/problem"
)

// TLS is the settings under the key tls. Each file is a path, or the PEM text itself.
type TLS struct {
	CAFile, CertFile, KeyFile string
	InsecureSkipVerify        bool
}

// NewTransport returns the transport for a number of request slots. Its errors name the keys at fault.
func NewTransport(settings TLS, proxy *url.URL, slots int) (*http.Transport, error) {
	var problems problem.List
	t := network.Transport(proxy)
	t.MaxIdleConnsPerHost, t.ReadBufferSize, t.MaxResponseHeaderBytes = slots, 64<<10, 1<<20
	t.TLSClientConfig = &tls.Config{
		InsecureSkipVerify: settings.InsecureSkipVerify, //nolint:gosec // The user's choice, with a warning.
	}
	if settings.CAFile != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		pem, err := readPEM(settings.CAFile)
		problems.Merge("tls.ca_file", err)
		if err == nil && !roots.AppendCertsFromPEM(pem) {
			problems.Addf("tls.ca_file", "holds no PEM certificate; convert a DER file with openssl x509 -inform der")
		}
		t.TLSClientConfig.RootCAs = roots
	}
	if settings.CertFile != "" {
		certificate, errCertificate := readPEM(settings.CertFile)
		key, errKey := readPEM(settings.KeyFile)
		problems.Merge("tls.cert_file", errCertificate)
		problems.Merge("tls.key_file", errKey)
		pair, err := tls.X509KeyPair(certificate, key)
		if err != nil && errCertificate == nil && errKey == nil {
			problems.Addf("tls.cert_file", "it and tls.key_file must be a PEM certificate and its unencrypted key: %v",
				err)
		}
		t.TLSClientConfig.Certificates = []tls.Certificate{pair}
	}
	return t, problems.Err()
}

// readPEM reads a file, unless a reference has already put its text in the
// setting. So that setting may be a private key, and no error quotes it.
func readPEM(setting string) ([]byte, error) {
	if strings.Contains(setting, "-----BEGIN") {
		return []byte(setting), nil
	}
	pem, err := os.ReadFile(setting)
	if err != nil {
		return nil, fmt.Errorf("cannot read the file: %w", errors.Unwrap(err))
	}
	return pem, nil
}
