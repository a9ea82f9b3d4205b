package tableapi

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestAnswerIsDescribedByItsMessageWithoutSecrets(t *testing.T) {
	secrets := Credentials{Password: "Hunter2&Winter", Headers: map[string]string{"X-Gateway": "Bearer private-token"}}.secrets()
	for body, want := range map[string]string{
		`<?xml version="1.0" encoding="ISO-8859-1"?><response><error><message>No entry</message></error></response>`: "No entry",
		`<s:Envelope><s:Body><s:Fault><faultstring>Quota &amp; more</faultstring></s:Fault></s:Body></s:Envelope>`:   "Quota & more",
		`{"message":"bad Hunter2\u0026Winter"}`: `"{\"message\":\"bad ********\"}"`,
		`unknown token private-token`:           `"unknown token ********"`,
	} {
		expect.Equal(t, body, describeBody([]byte(body), secrets), want)
	}
}
