package tableapi

import (
	"cmp"
	"context"
	"crypto"
	"encoding/pem"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/uspadapters/usp-adapters/internal/adapter"
)

// This file holds OAuth's JWT bearer grant, in which a signed assertion takes the place of a password.

const (
	jwtGrant = "urn:ietf:params:oauth:grant-type:jwt-bearer"
	// An instance may allow no skew at all, and its nodes differ a little. So an assertion is dated a bit early.
	assertionLead = 30 * time.Second
	assertionLife = 5 * time.Minute
)

// grantByAssertion dates its assertion by the instance's clock. Before the first answer the host's clock stands in.
// If the refusal's Date shows that to be too far off, it is no failed login, and that Date serves for one more try.
func (c *Client) grantByAssertion(ctx context.Context, session *http.Client) (string, error) {
	grantAt := func(now time.Time) (string, error) {
		assertion, err := c.login.current.assertion(now)
		if err != nil {
			return "", adapter.Mark(adapter.ErrConfig, err)
		}
		return c.grant(ctx, session, jwtGrant, url.Values{"assertion": {assertion}})
	}

	assumed := c.clock.Claimed()
	access, err := grantAt(assumed)
	actual := FailureIn(err).date
	isMisdated := !actual.IsZero() && actual.Sub(assumed).Abs() > assertionLead/2
	if Is(err, Unauthorized) && isMisdated {
		return grantAt(actual)
	}
	return access, err
}

func (c Credentials) assertion(now time.Time) (string, error) {
	key, method, err := parseSigningKey(c.JWTKey)
	if err != nil {
		return "", err
	}
	token := jwt.NewWithClaims(method, jwt.MapClaims{
		"iss": c.ClientID,
		"aud": cmp.Or(c.JWTAudience, c.ClientID),
		"sub": c.Username,
		"iat": now.Add(-assertionLead).Unix(),
		"exp": now.Add(assertionLife).Unix(),
		"jti": uuid.NewString(),
	})
	token.Header["kid"] = c.JWTKeyID
	return token.SignedString(key)
}

// CheckSigningKey says why a text cannot serve as jwt_key. Its error quotes none of it.
func CheckSigningKey(text string) error {
	_, _, err := parseSigningKey(text)
	return err
}

var methodOfCurve = map[string]jwt.SigningMethod{
	"P-256": jwt.SigningMethodES256,
	"P-384": jwt.SigningMethodES384,
	"P-521": jwt.SigningMethodES512,
}

func parseSigningKey(text string) (crypto.Signer, jwt.SigningMethod, error) {
	const minRSABits = 2048
	block, err := privateKeyIn(text)
	if err != nil {
		return nil, nil, err
	}
	if key, err := jwt.ParseRSAPrivateKeyFromPEM(block); err == nil && key.N.BitLen() >= minRSABits {
		return key, jwt.SigningMethodRS256, nil
	}
	if key, err := jwt.ParseECPrivateKeyFromPEM(block); err == nil && methodOfCurve[key.Params().Name] != nil {
		return key, methodOfCurve[key.Params().Name], nil
	}
	return nil, nil, errors.New("must be an RSA key of at least 2048 bits, or an EC key on P-256, P-384 or P-521")
}

// privateKeyIn returns the PEM block that holds the key. A file may have others too, such as the certificate.
func privateKeyIn(text string) ([]byte, error) {
	const keyType = "PRIVATE KEY"
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		isEncrypted := strings.Contains(block.Type+block.Headers["Proc-Type"], "ENCRYPTED")
		if isEncrypted {
			return nil, errors.New("is encrypted: remove its passphrase with openssl pkey -in KEY -out PLAIN")
		}
		if strings.HasSuffix(block.Type, keyType) {
			return pem.EncodeToMemory(block), nil
		}
	}
	switch {
	case strings.Contains(text, keyType):
		return nil, errors.New("is cut short, indented, or has lost its line breaks: give the file, as file://PATH")
	case strings.Contains(text, "-----BEGIN"):
		return nil, errors.New("holds a certificate or a public key: give the private key, and the instance the certificate")
	}
	return nil, errors.New("must be a private key in PEM; to name a file, write file://PATH")
}
