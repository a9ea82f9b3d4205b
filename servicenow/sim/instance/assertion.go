package instance

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	_ "crypto/sha256" // These two register the hashes.
	_ "crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"strings"
)

const jwtGrant = "urn:ietf:params:oauth:grant-type:jwt-bearer"

// assertion is the header and the claims of a JWT.
type assertion struct {
	Algorithm string `json:"alg"`
	KeyID     string `json:"kid"`

	Issuer   string `json:"iss"`
	Audience string `json:"aud"`
	Subject  string `json:"sub"`
	IssuedAt int64  `json:"iat"`
	Expires  int64  `json:"exp"`
	ID       string `json:"jti"`
}

// acceptsAssertionLocked allows no skew, and each jti once.
func (in *Instance) acceptsAssertionLocked(text string) bool {
	parts := strings.Split(text, ".")
	if len(parts) != 3 {
		return false
	}
	header, _ := base64.RawURLEncoding.DecodeString(parts[0])
	claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	var a assertion
	if json.Unmarshal(header, &a) != nil || json.Unmarshal(claims, &a) != nil {
		return false
	}

	now := in.options.now().Unix()
	isSigned := verifies(in.options.JWTKeys[a.KeyID], a.Algorithm, parts[0]+"."+parts[1], signature)
	isForUs := a.Issuer == ClientID && a.Audience == cmp.Or(in.options.JWTAudience, ClientID)
	isCurrent := a.IssuedAt <= now && now < a.Expires
	isFresh := a.ID != "" && !in.tokens.usedAssertions[a.ID]
	in.tokens.usedAssertions[a.ID] = true
	return isSigned && isForUs && isCurrent && isFresh && a.Subject == Username && !in.account.locked()
}

func verifies(key crypto.PublicKey, algorithm, signed string, signature []byte) bool {
	hashes := map[string]crypto.Hash{"256": crypto.SHA256, "384": crypto.SHA384, "512": crypto.SHA512}
	hash, isKnown := hashes[strings.TrimLeft(algorithm, "ERS")]
	if !isKnown {
		return false
	}
	digest := hash.New()
	digest.Write([]byte(signed))

	switch key := key.(type) {
	case *rsa.PublicKey:
		return algorithm[0] == 'R' && rsa.VerifyPKCS1v15(key, hash, digest.Sum(nil), signature) == nil
	case *ecdsa.PublicKey:
		half := len(signature) / 2
		r, s := new(big.Int).SetBytes(signature[:half]), new(big.Int).SetBytes(signature[half:])
		return algorithm[0] == 'E' && ecdsa.Verify(key, digest.Sum(nil), r, s)
	}
	return false
}
