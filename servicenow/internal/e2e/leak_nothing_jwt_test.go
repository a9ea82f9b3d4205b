package e2e

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

func ecKey(tb testing.TB, curve elliptic.Curve) crypto.Signer {
	key, err := ecdsa.GenerateKey(curve, rand.Reader)
	expect.NoError(tb, err)
	return key
}

func pemBlock(kind string, content []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}))
}

func pemOfKey(tb testing.TB, key crypto.Signer) string {
	content, err := x509.MarshalPKCS8PrivateKey(key)
	expect.NoError(tb, err)
	return pemBlock("PRIVATE KEY", content)
}

func signInByJWT(w *world, key crypto.Signer) {
	w.config.Password, w.config.ClientID = "", sim.ClientID
	w.config.JWTKey, w.config.JWTKeyID = usp.Secret(pemOfKey(w, key)), "one"
	w.now.Configure(func(o *sim.Options) { o.JWTKeys = map[string]crypto.PublicKey{"one": key.Public()} })
}

func TestAnAssertionIsDatedByTheInstancesClock(t *testing.T) {
	for skew, extraRequests := range map[time.Duration]int{
		0: 0, -10 * time.Second: 0, 2 * time.Minute: 0,
		-31 * time.Second: 1, -10 * time.Minute: 1, 10 * time.Minute: 1,
	} {
		t.Run(skew.String(), func(t *testing.T) {
			inWorld(t, func(w *world) {
				signInByJWT(w, ecKey(t, elliptic.P256()))
				w.now.Configure(func(o *sim.Options) { o.Skew = skew })
				first := w.audit(3, 12*time.Minute, time.Second)
				w.start()
				w.pass(40 * time.Minute) // The token is renewed once.
				second := w.audit(3, time.Minute, time.Second)
				w.pass(15 * time.Minute)
				w.expect("sys_audit", first, second)
				expect.Equal(w, "requests for a token", w.now.Stats().TokenRequests, 2+extraRequests)
				expect.Equal(w, "failed logins", w.said("login failed"), 0)
			})
		})
	}
}

func TestAKeySignsInEachFormInWhichItIsSaved(t *testing.T) {
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	expect.NoError(t, err)
	p384, p521 := ecKey(t, elliptic.P384()), ecKey(t, elliptic.P521())
	for name, tt := range map[string]struct {
		key  crypto.Signer
		text string
	}{
		"PKCS 8":              {rsaKey, pemOfKey(t, rsaKey)},
		"PKCS 1":              {rsaKey, pemBlock("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey))},
		"from Windows":        {rsaKey, strings.ReplaceAll(pemOfKey(t, rsaKey), "\n", "\r\n")},
		"after a certificate": {p384, "Bag Attributes\n" + pemBlock("CERTIFICATE", []byte("x")) + pemOfKey(t, p384)},
		"after its curve":     {p521, pemBlock("EC PARAMETERS", []byte("x")) + pemOfKey(t, p521)},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				signInByJWT(w, tt.key)
				w.config.JWTKey, w.config.ClientSecret, w.config.JWTAudience = usp.Secret(tt.text), sim.ClientSecret, "endpoint"
				w.now.Configure(func(o *sim.Options) { o.JWTAudience = "endpoint" })
				rows := w.audit(3, time.Minute, time.Second)
				w.start()
				w.pass(time.Minute)
				w.expect("sys_audit", rows)
				form, _ := w.now.LastTokenRequest()
				expect.Equal(w, "the client's secret", form.Get("client_secret"), sim.ClientSecret)
			})
		})
	}
}

func TestAnUnusableKeyIsRefusedWithItsCauseAndNotQuoted(t *testing.T) {
	_, edwards, err := ed25519.GenerateKey(rand.Reader)
	expect.NoError(t, err)
	good := pemOfKey(t, ecKey(t, elliptic.P256()))
	for text, cause := range map[string]string{
		"keys/hunter2.pem":                             "file://PATH",
		strings.ReplaceAll(good, "\n", " "):            "line breaks",
		pemBlock("CERTIFICATE", []byte("x")):           "give the private key",
		pemBlock("ENCRYPTED PRIVATE KEY", []byte("x")): "passphrase",
		pemOfKey(t, edwards):                           "RSA key",
	} {
		inWorld(t, func(w *world) {
			signInByJWT(w, edwards)
			w.config.JWTKey = usp.Secret(text)
			_, err := Start(w.Context(), w.config)
			expectFailure(w, err, "jwt_key: .*"+cause)
			expect.Equal(w, "it is quoted", strings.Contains(fmt.Sprint(err), text[len(text)/2:]), false)
		})
	}
}

func TestAWrongKeyStopsTheAdapterWithTheLikelyCauses(t *testing.T) {
	inWorld(t, func(w *world) {
		signInByJWT(w, ecKey(t, elliptic.P256()))
		w.config.JWTKeyID = "another"
		a, err := Start(w.Context(), w.config)
		expect.NoError(w, err)
		expectFailure(w, a.Wait(), "refused the login.*jwt_key_id")
		expect.Equal(w, "requests for a token", w.now.Stats().TokenRequests, 3)
	})
}
