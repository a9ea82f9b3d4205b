package transform

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
)

// maskFreeText returns a message as it ships, and its _secrets as JSON.
func maskFreeText(tb testing.TB, message string) (masked, secrets string) {
	row := NewCredentials("syslog", nil).Mask(packed(tb, values{"message": message}))
	if kinds := msgp.Locate(activity.SecretsKey, row); len(kinds) > 0 {
		secrets = asJSON(tb, kinds)
	}
	return record.Texts(row)["message"], secrets
}

// made is a token that is put together here, so that no scanner takes this file for a leak.
func made(prefix string, length int) string {
	return prefix + strings.Repeat("a1B2c3D4e5", 20)[:length]
}

// shapedSecrets has texts by the kind that they hold. «…» marks what must become [redacted].
var shapedSecrets = map[string][]string{
	"authorization": {
		"Request headers: {Authorization=Bearer «abc-def», Accept=application/json}",
		"Authorization: Basic «am86c2VjcmV0»\r\nHost: a",
		"curl -H 'authorization: token «0123abcd»' https://a.example",
		`{"headers":{"Authorization":"Bearer «abc.def»"}}`,
		"Proxy-Authorization: Digest «username=\"jo\", response=\"6629fae4\"»\nAccept: b",
		"Authorization: «" + made("", 24) + "»",
		"Bearer «opaque-value»",
		"It was sent with Bearer «a8f3k2j9x1». Please revoke it.",
		"setRequestHeader(name, 'Basic «am86c2VjcmV0»');",
		`Authorization: Token «token="abc123xyz789"»`,
		`Authorization: Bearer "«abc123xyz789»"`,
		"Authorization: «5F0C2B9E1B7C4410A8E2F3A4C1D2E3F4»",
		"Authorization=[Bearer  «abc-def»]",
		"Authorization: Zoho-oauthtoken «1000." + made("", 24) + "»",
		`{"auth": "«am86c2VjcmV0»"}`,
	},
	"password": {
		"Password: «letmein»",
		"User: jo\nPassword: «Tr0ub4dor&3»\nThanks",
		"Username: jo, password: «hunter2», site: Berlin",
		"pwd: «letmein» user: jo",
		"Your temporary password is «Autumn2026!» Please change it.",
		"The password for svc_sap has been reset to «Xy7$plq9».",
		"Password:\r\n«Autumn2026»",
		"<p><strong>Password:</strong>&nbsp;«s3cret!»</p>",
		"**Password:** «s3cret!»",
		"Kennwort: «Frühling7»",
		"Contraseña: «verano26»",
		"Server=db;User Id=loader;Password=«two words»;Encrypt=true",
		"Password=«letmein»;Server=db",
		"Driver={SQL};Uid=jo;Pwd={«a;b=1»};",
		"jdbc:sqlserver://db:1433;user=jo;password=«letmein»",
		"jdbc:oracle:thin:scott/«tiger»@db:1521:orcl",
		"postgres://jo:«letmein»@db/sales",
		"export DB_PASSWORD=«letmein» && run",
		"DB_PASS=«x9!kkk»",
		"spring.datasource.password=«letmein»",
		"password = «hunter2»",
		"mysql --password «letmein» -h db",
		"curl -s -u jo:«letmein» https://a.example",
		`var password = '«two words»';`,
		`request.setBasicAuth('jo', '«letmein»');`,
		`gs.setProperty("x_acme.password", "«hunter2»");`,
		`Body: {"user":"jo","password":"«a\"b c»"}`,
		`Body: "{\"password\":\"«letmein»\"}"`,
		`{'password': '«letmein»'}`,
		"sent <login><wsse:Password Type=\"t\">«letmein»</wsse:Password></login>",
		"&lt;password&gt;«letmein»&lt;/password&gt;",
		`<parameter name="jdbc_password" value="«letmein»"/>`,
		`<property name="password">«letmein»</property>`,
		`{"Key":"Password","Value":"«letmein»"}`,
		`Is this right? "password": "«letmein»"`,
		`{"password":"«!@#$%^&*»"}`,
		"{&#34;password&#34;:&#34;«letmein»&#34;}",
		"%7B%22password%22%3A%22«letmein»%22%7D",
		"password&#61;«letmein»",
		"- name: DB_PASSWORD\n  value: «hunter2»",
		"password: |\n  «hunter2»",
		"Content-Disposition: form-data; name=\"password\"\r\n\r\n«hunter2»\r\n--x",
		"<tr><td>Password</td><td>«Xk29!pqz»</td></tr>",
		`<p><b>Password: </b><span style="color:red">«hunter2»</span></p>`,
		"Password:<br />«Autumn2026»",
		"Password: «sunshine» (please change it)",
		"Password: «Wint3r&Snow=7»",
		"Password: «Summer(2026)»",
		"Password: «john.Smith1»",
		"Passphrase: «purple horse battery staple»\nThanks",
		"Password (temporary): «Autumn2026»",
		"Password for the VPN account: «Autumn2026»",
		"PASSWORD IS «Autumn2026»",
		"Your new password is:\n«48291736»",
		"Please reset her password to «welcome1», as she is away",
		"username jo password «welcome1»",
		"Password – «Xk29!pqz»",
		"password= «Autumn2026»",
		"pw: «Autumn2026»",
		"パスワード: «hunter2»",
		"DB_PASSWORD_PROD=«letmein» SMTP_PASS=«letmein»",
		"mysql -u root -p«letmein» db",
		"sshpass -p «letmein» ssh a",
		"sqlplus scott/«tiger»@db",
		"curl.exe -X POST \\\n --user 'jo:«letmein»' https://a.example",
		`ConvertTo-SecureString "«letmein»" -AsPlainText`,
		"CREATE USER a IDENTIFIED BY '«letmein»';",
		"gr.user_password.setDisplayValue('«letmein»');",
		"DB_PASSWORD=«jvI0kqK(HEAmJ9g$»",
		"user=jo password=«a5ID[nOdcd*bWB2d» host=db",
		"Password=«Xy7(plq9)»;Server=db",
		"password: «Winter(2026)»",
		"pwd: «summer.time26»",
		"Password: (temporary) «Autumn2026»",
		"パスワード：«hunter2»。以上",
		`$pwd = ConvertTo-SecureString "«letmein»" -AsPlainText`,
		`<parameter name="mid.instance.password" secure="true" value="«letmein»"/>`,
		"ALTER USER jo IDENTIFIED BY '«letmein»' account unlock;",
		"curl -sku jo:«letmein» https://a.example",
		"mysql -u root -p«My_mysql_9!»",
		"amqp://jo:«let/me#in»@db/sales",
		"https://jo@acme.example:«letmein»@db/sales",
	},
	"token": {
		`Response: {"access_token":"«abc»","expires_in":3599}`,
		`Response: {"client_secret": "«a b»", "scope": "read"}`,
		`[{"name":"api_key","value":"«abc»"},{"name":"size","value":"10"}]`,
		"API key: «" + made("", 20) + "»",
		"x-api-key: «abc-123-def»",
		"client_secret=«opaque» grant_type=password",
		"DefaultEndpointsProtocol=https;AccountName=a;activity.AccountKey=«" + made("", 40) + "==»;EndpointSuffix=core",
		"aws_secret_access_key = «" + made("wJ/", 37) + "»",
		"token=«" + strings.Repeat("a1B2c3D4e5", 90) + "» was refused",
		"See https://a.example/oauth_redirect.do?code=«SplxlOBe»&state=7",
		"https://a.example/api/run?code=«" + made("", 40) + "»",
		"https://a.example/api?key=«" + made("", 24) + "»&q=1",
		"Client secret value: «" + made("", 24) + "»",
		"https://a.example/cb#access_token=«abc»&type=b",
		"grant_type=authorization_code&code=«SplxlOBe»",
		"Use «" + made("ghp_", 36) + "» to clone.",
		"key «" + "AKIA" + "IOSFODNN7EXAMPLE» is in the log",
		"(«" + made("xoxb-", 30) + "»)",
		"«" + made("sk-", 40) + "»",
		"«" + made("eyJ", 20) + "." + made("eyJ", 30) + "." + made("", 40) + "»",
		"Post to https://hooks.slack.com/services/«T0A1B2/B3C4D5/" + made("", 24) + "» daily",
	},
	"signature": {
		"https://s.example/o?X-Amz-Expires=60&X-Amz-Signature=«0a1b2c3d»&x=1",
		"https://s.example/o?Expires=1&Signature=«a1b2c3d4e5%3D»&Key-Pair-Id=K2",
		`https://s.example/o?sv=2022\u0026sig=«a1b2%2Bc3d4»`,
		"https://s.example/o?sv=2022&sig=«a1b2%2Bc3»",
	},
	"private_key": {
		"Here:\n-----BEGIN RSA PRIVATE KEY-----\n«" + made("MII", 61) + "\n" + made("", 30) + "==»\n-----END RSA PRIVATE KEY-----\nBye",
		`key -----BEGIN PRIVATE KEY-----\n«` + made("MII", 61) + `\n»-----END PRIVATE KEY-----\n`,
		"-----BEGIN OPENSSH PRIVATE KEY----- «" + made("", 50) + " and it is cut sho»",
		"-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n«" + made("", 50) + "»\n-----END PGP PRIVATE KEY BLOCK-----",
		"> -----BEGIN RSA PRIVATE KEY-----\n> «" + made("MII", 61) + "\n>» -----END RSA PRIVATE KEY-----",
		"<p>-----BEGIN PRIVATE KEY-----</p><p>«" + made("MII", 61) + "</p><p>»-----END PRIVATE KEY-----</p>",
		"---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n«" + made("", 50) + "»\n---- END SSH2 ENCRYPTED PRIVATE KEY ----",
		"tls.key: «" + base64.StdEncoding.EncodeToString([]byte("-----BEGIN PRIVATE KEY-----\n"+made("MII", 61))) + "»",
		"Private-Lines: 1\n«" + made("", 50) + "»\nPrivate-MAC: 00",
	},
	"session": {
		"Cookie: «JSESSIONID=5F0C2B9E; glide_user_route=a.1»\nHost: b",
		"Default-thread-5 «5F0C2B9E1B7C4410A8E2F3A4»C1D2E3F4 txid=0a1b Slow query",
		"Session created: «5F0C2B9E1B7C4410A8E2F3A4»C1D2E3F4",
		"Session «5F0C2B9E1B7C4410A8E2F3A4»C1D2E3F4 has ended",
		`{"_session_id":"«5F0C2B9E1B7C4410A8E2F3A4»C1D2E3F4"}`,
	},
}

func TestCredentialsInFreeTextAreMaskedByTheirShapeAndTheirKindIsTold(t *testing.T) {
	for kind, texts := range shapedSecrets {
		for _, marked := range texts {
			want := marks.ReplaceAllLiteralString(marked, Redacted)
			masked, secrets := maskFreeText(t, strings.NewReplacer("«", "", "»", "").Replace(marked))
			if masked != want || secrets != `["`+kind+`"]` {
				t.Errorf("%s\nships as %s with %s, want the kind %s", marked, masked, secrets, kind)
			}
			if again, _ := maskFreeText(t, want); again != want {
				t.Errorf("%s\nis masked again, as %s", want, again)
			}
		}
	}
}

func TestOrdinaryTextStaysVerbatim(t *testing.T) {
	for _, text := range []string{
		"I forgot my password. Can you reset it?",
		"My password is expired, and the token is invalid.",
		"Password: expired",
		"Password: please see the vault",
		"Password reset: completed for jo",
		"Reset password: jsmith",
		"Forgot password: https://sso.example/reset",
		"Password: ********",
		"Password: <your password>",
		"password=${DB_PASSWORD} api_key=YOUR_API_KEY",
		"The password was changed to match the policy of 2026.",
		"Last changed password: 2026-01-02 03:04:05",
		"Authorization: approved by the change board",
		"Authorization: Bearer <token>",
		"The bearer of this letter needs basic training in Bearer authentication.",
		"Basic self-service is down",
		"Password: forgotten",
		"Kennwort: abgelaufen",
		"Password: KeePass",
		"Password: (sent by SMS)",
		"パスワード：期限切れのためログインできません。",
		"密码：忘记了",
		"Restart mysql and check with netstat -plnt",
		"ldapsearch -x -D cn=a | grep -w jsmith",
		"Install sqlplus and/or SQL Developer",
		`The issue was identified by "Monitoring"`,
		"Failed to get access token: invalid_grant",
		"Failed to refresh token: AADSTS700082: It has expired",
		"Invalid token: TokenExpiredError",
		"sudo: jo : TTY=pts/0 ; PWD=/home/jo ; USER=root",
		"config.password = gs.base64Decode(encoded); login({password: md5(pwd), token: r.data[0].token});",
		"Password:\nLocation:Building2",
		"Forgot my password - Windows10 laptop",
		"Please send the password to Building42 reception",
		"The password is 8-character at least",
		"Reset my password for the portal (user: jsmith23)",
		"Boarding pass: LH4567",
		"jo ALL=(ALL) NOPASSWD:ALL",
		"must_change_password=yes",
		"Unexpected token: ILLEGAL_CHAR",
		"Token: 0x80070005",
		"Prior authorization: PA20260304X1B2",
		"The bearer instrument-holder",
		"Training session: ITIL4-Foundation-2026",
		"sk-bratislava-sw01-fl2-rack3",
		"https://shop.example/?code=SAVE20&redirect=/cart&apikey=${key}",
		"It starts with -----BEGIN PRIVATE KEY----- followed by the data. Please look at it.",
		`<input type="password">Remember me</label>`,
		"Unexpected token: identifier",
		"Secret: Santa",
		"Primary key: customer_id",
		"Cookie: accepted",
		`Cookie" is its name`,
		"error code=500123 at https://a.example/?code=E404&state=CA",
		"Email signature=Kind regards",
		"Boarding pass: seat 12A",
		"The shell has PWD=/home/jo",
		"Session 4 of the course, chat_session=46d44a23a9fe19810012d100cca80666",
		"Send <token> to me, and <b>hurry</b>",
		"task-management-for-the-whole-service-desk, sk-learn-and-other-libraries, npm_package_config_something_quite_long",
		"ASIAPACIFICREGIONALOFFICE",
		"-----BEGIN CERTIFICATE-----\n" + made("MII", 61) + "\n-----END CERTIFICATE-----",
		"pem.replace('-----BEGIN PRIVATE KEY-----', '').replace('-----END PRIVATE KEY-----', '');",
		"var password = gs.getProperty('x_acme.password');",
		"var token = response.access_token; login({password: pwd, token: accessToken});",
		`gs.info("password=" + hidden + ", token: " + other);`,
		`var kind = isSecret ? 'password' : 'text';`,
		`{"password": "Enter your password", "token_type": "Bearer", "has_token": true}`,
	} {
		if masked, secrets := maskFreeText(t, text); masked != text || secrets != "" {
			t.Errorf("%s\nships as %s %s", text, masked, secrets)
		}
	}
}

func TestAColumnThatIsKnownToBeSecretIsNoNews(t *testing.T) {
	row := NewCredentials("sys_user", nil).Mask(packed(t, values{"user_password": "a hash"}))
	expect.Equal(t, "the record", asJSON(t, row), `{"user_password":"[redacted]"}`)
}

func TestAFeedsOwnRuleForSessionsStillKeepsTheLastCharacters(t *testing.T) {
	rule := Rule{Field: "session", Pattern: "^.{9,24}"}
	masking := Masking{Credentials: NewCredentials("syslog_transaction", nil, rule), Redactor: redactorOf(t, rule)}
	row := masking.MaskValues(packed(t, values{"session": "5F0C2B9E1B7C4410A8E2F3A4C1D2E3F4"}))
	expect.Equal(t, "the record", asJSON(t, row), `{"session":"[redacted]C1D2E3F4"}`)
}

func TestGeneratedPasswordsAreNotTakenForCode(t *testing.T) {
	const characters, tries = lettersAndDigits + "!@#$%^&*()-_+[]{}.?", 2000
	random := rand.New(rand.NewPCG(1, 2))
	for _, form := range []string{"password: %s", "user=jo password=%s host=db", "DB_PASSWORD=%s", "client_secret: %s"} {
		shipped := 0
		for range tries {
			password := make([]byte, 16)
			for i := range password {
				password[i] = characters[random.IntN(len(characters))]
			}
			if masked, _ := maskFreeText(t, fmt.Sprintf(form, password)); strings.Contains(masked, string(password)) {
				shipped++
			}
		}
		if shipped > tries/200 {
			t.Errorf("%d of %d ship as %q", shipped, tries, form)
		}
	}
}

func TestAValueIsJudgedByItsStartAndMaskedToItsEnd(t *testing.T) {
	masked, _ := maskFreeText(t, `password="`+strings.Repeat("long ", 1000)+`" ok`)
	expect.Equal(t, "the message", masked, `password="[redacted]" ok`)
}

func FuzzShapesNeverPanic(f *testing.F) {
	for _, texts := range shapedSecrets {
		for _, marked := range texts {
			f.Add(strings.NewReplacer("«", "", "»", "").Replace(marked))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		spans, _ := secretShapes([]byte(text), false)
		for _, s := range spans {
			if s.start < 0 || s.start > s.end || s.end > len(text) {
				t.Fatalf("%v lies outside the text", s)
			}
		}
	})
}

// BenchmarkShapes has prose, and texts that are made to be slow.
func BenchmarkShapes(b *testing.B) {
	for name, piece := range map[string]string{
		"prose":    "The user was assigned a laptop, and asks for a password reset and a keyboard. ",
		"names":    "token:",
		"words":    "password: is ",
		"prefixes": "sk-",
		"quotes":   `"token":"${`,
		"bearers":  "Bearer token",
		"codes":    "?code=",
		"tags":     "<token>",
		"curl":     "curl -u ",
		"encoded":  "bearer%20token",
		"equals":   "sig==",
		"labels":   `pw:\`,
		"unclosed": "password={secret ",
		"cookies":  "cookie=a=,",
		"jars":     "cookie=a;b;c;d;e;",
		"flags":    "cookie: a; b; c; d; e; f; g; h; ",
	} {
		text := []byte(strings.Repeat(piece, (1<<20)/len(piece)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				plainText.mask(text)
			}
		})
	}
}
