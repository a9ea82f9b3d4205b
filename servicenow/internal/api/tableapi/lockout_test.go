package tableapi

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
)

const exampleRoot = "https://example.service-now.com"

func TestWhatIsSavedOfARefusalFitsManyPasswords(t *testing.T) {
	passwords := map[string]string{}
	for i := range 60 {
		password := fmt.Sprint("password ", i)
		credentials := Credentials{Username: "collector", Password: password}
		c := New(Options{Root: exampleRoot, Transport: &http.Transport{}, Login: LoginOptions{Method: AuthBasic}})
		c.noteCredentials(credentials)
		saved := c.lockout.refusals.Account + c.fingerprint()
		if passwords[saved] != "" {
			return
		}
		passwords[saved] = password
	}
	t.Error("each of 60 passwords is saved differently, so a guess could be confirmed")
}

func TestWhatIsSavedOfAnAccountFitsManyNames(t *testing.T) {
	accounts := map[string]bool{}
	for i := range 10_000 {
		accounts[accountOf(exampleRoot, AuthBasic, Credentials{Username: fmt.Sprint("name ", i)})] = true
	}
	expect.Equal(t, "different accounts", len(accounts), 256)
}

func TestARenewedCertificateIsAChangeOfCredentials(t *testing.T) {
	describe := func(certificate string) string {
		config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{[]byte(certificate)}}}}
		return New(Options{Transport: &http.Transport{TLSClientConfig: config}}).describeLogin(Credentials{})
	}
	expect.Equal(t, "they are alike", describe("old") == describe("new"), false)
}

func TestAClockThatWentBackDoesNotLengthenTheWait(t *testing.T) {
	saved := []state.Refusal{{Number: refusalsBeforeWait, At: time.Now().AddDate(1, 0, 0), Credentials: "same"}}
	expect.Equal(t, "a try is allowed", nextTry(saved, "same").Before(time.Now()), true)
}
