package tableapi

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"strings"
)

// Whoever has the state folder can compute whatever the adapter can, so no salt or key would keep a whole
// digest from confirming a guess. A fingerprint is therefore one byte: one in 256 of all possible passwords
// has it, and only the instance can tell those apart.
//
// The price is that one change of credentials in 256 is not noticed. Those wait as the old ones would have:
// never longer than longestWait, and not at all with retry_login.
const (
	fingerprintBytes  = 1
	fingerprintRounds = 200_000
)

// accountOf names the account that a failed login counts against. It is one byte as well, because a password is
// sometimes typed as the username. Two accounts that share it in one folder only share their count of tries.
func accountOf(root, method string, credentials Credentials) string {
	name := method
	switch method {
	case AuthBasic, AuthPassword, AuthJWT:
		name = strings.ToLower(credentials.Username)
	case AuthClientCredentials:
		name = credentials.ClientID
	}
	instance := sha256.Sum256([]byte(root))
	account := sha256.Sum256([]byte(root + "\x00" + name))
	return fmt.Sprintf("%x%x", instance[:4], account[:fingerprintBytes])
}

// describeLogin puts all that decides whether a login is accepted in one text, which holds secrets.
func (c *Client) describeLogin(credentials Credentials) string {
	var certificates [][]byte
	if config := c.options.Transport.TLSClientConfig; config != nil {
		for _, chain := range config.Certificates {
			certificates = append(certificates, chain.Certificate...)
		}
	}
	return fmt.Sprintf("%q %q %q %x", c.options.Login.Method, c.options.Login.TokenURL, credentials, certificates)
}

// fingerprintOf tells one login from most others, and one value of retry_login from any other.
// The salt is fixed for an instance: each new one would give away another byte.
func fingerprintOf(login, root, retryLogin string) string {
	slow, _ := pbkdf2.Key(sha256.New, login, []byte(root), fingerprintRounds, sha256.Size) // The length is valid.
	retry := sha256.Sum256([]byte(retryLogin))
	return fmt.Sprintf("%x%x", slow[:fingerprintBytes], retry[:4])
}
