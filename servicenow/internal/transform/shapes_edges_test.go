package transform

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

// These tests have the texts on either side of each limit and each exception. «…» marks what must be masked.

func expectFreeText(t *testing.T, texts ...string) {
	t.Helper()
	for _, marked := range texts {
		want := marks.ReplaceAllLiteralString(marked, Redacted)
		if masked, _ := maskFreeText(t, withoutMarks(marked)); masked != want {
			t.Errorf("%s\nships as %s", marked, masked)
		}
	}
}

// expectVerdicts holds one of the small judges against the texts that must pass it, and those that must not.
func expectVerdicts(t *testing.T, name string, judge func([]byte) bool, verdicts map[string]bool) {
	t.Helper()
	for text, want := range verdicts {
		expect.Equal(t, name+" of "+text, judge([]byte(text)), want)
	}
}

func TestATextIsToldFromAWordByItsCharacters(t *testing.T) {
	a := func(count int) string { return strings.Repeat("a", count) }
	expectVerdicts(t, "looksGenerated", looksGenerated, map[string]bool{
		"1a1" + a(9): true, "1a1" + a(8): false, "a1" + a(10): false,
		"1a1" + a(27): true, "1a1" + a(28): false,
		"aBaBaB" + a(9): true, "aBaBaB" + a(10): false,
		"a1-a1-aaaaaa": false, "1a-1a-aaaaaa": false,
	})
	expectVerdicts(t, "looksRandom", looksRandom, map[string]bool{
		"abcde1": true, "abcd1": false, "abc de1": false, "123456": false, "INC1234567": false, "aBcDeFgHiJkL": true,
	})
	expectVerdicts(t, "isUnmistakable", isUnmistakable, map[string]bool{
		"abcd!1": true, "a!1": false, "abc!def": false, "Abc1def": true, "abc1def": false, "Abc1d-ef": false,
	})
	expectVerdicts(t, "isScrambled", isScrambled, map[string]bool{
		"abc@defg": true, "abc@def": false, "abc@'def'": false,
		"a.b.c.d.e.f": true, "a.b.c.d.e": false, "abc1de12": true, "abc1def1": false, "ABCDEF12": false,
	})
	expectVerdicts(t, "isPlainWord", isPlainWord, map[string]bool{
		"don't": true, "WORD": true, "woRd": false, a(19): true, a(20): false, strings.Repeat("あ", 20): true,
	})
	expectVerdicts(t, "isMadeOfWords", isMadeOfWords, map[string]bool{
		a(11) + "." + a(11) + "_" + a(11): true, a(12): false,
	})
	expectVerdicts(t, "isParticiple", isParticiple, map[string]bool{"used": true, "resting": true, "spring": false})
	expectVerdicts(t, "isPIN", isPIN, map[string]bool{
		"12345": false, "123456": true, "123456789012": true, "1234567890123": false, "12345a": false,
	})
	expectVerdicts(t, "isPlaceholder", isPlaceholder, map[string]bool{
		"[redacted:0a1b2c]": true, "${" + a(98): true, "${" + a(99): false,
	})
	expectVerdicts(t, "hasStrayBracket", hasStrayBracket, map[string]bool{
		"aB(c": true, "aB[c": true, "aB(c)[d]": false, "ab(c": false, "AB(C": false, "aB(": false, "aB('c": false,
	})
	expectVerdicts(t, "isVariable", isVariable, map[string]bool{"$password": true, "$ecret12": false, "$a-b": false})
	expectVerdicts(t, "isOpaque", isOpaque, map[string]bool{
		aSession[:24]: true, aSession[:23]: false, made("", 12): true, a(24): false, made("https://", 20): false,
	})
	expectVerdicts(t, "isShapedLikeSessionID", isShapedLikeSessionID, map[string]bool{
		aSession[:16]: true, aSession[:15]: false, aSession + "!": false, a(20): false, "a1b2c3d4-a1b2c3d4": false,
	})
}

func TestTheKindOfACredentialFollowsFromTheNameBeforeIt(t *testing.T) {
	for before, want := range map[string]kinds{
		"?jsessionid=":      sessionKind,
		"?authorization=":   authorizationKind,
		"?password_new=":    passwordKind,
		"?pwd=":             passwordKind,
		"https://jo:":       passwordKind,
		"?sysparm_ck=":      tokenKind,
		`{"sysparm_ck":`:    tokenKind,
		"?x-amz-signature=": signatureKind,
	} {
		expect.Equal(t, before, kindBefore([]byte(before), len(before)), want)
	}
}

func TestWhatLiesBeneathASecretMemberOfJSONInATextIsMasked(t *testing.T) {
	expectFreeText(t,
		`Got {"password": {"old": "«a»", "new": ["«b»"]}} and then token`,
		`{"token": ["«a»"]}`,
		`Got:{"token": ["«a»"]}`,
		`Got [{"a": 1}, {"token": ["«b»"]}]`,
		`Got [{"token": ["${a}", "true"]}]`,
		`Got {"sig": "a"} as the token`,
		`{"Authorization": "«Bearer abc-def and more»"}`,
	)
}

func TestAnAuthorizationHeaderIsToldFromProse(t *testing.T) {
	expectFreeText(t,
		"Authorization: «"+made("", 24)+"» was refused",
		"Authorization: Token missing",
		"Authorization: Token goes in the header",
		"Authorization: Token «letmein»",
		"Authorization: Bearer '«Zk3Jq9Xw»'",
		"Authorization: Token «abc-def» was refused",
		"Authorization: Token YOUR_TOKEN",
		"Authorization: Token «YWJj=» was refused",
		"Authorization: Digest «nc=1, response=6629fae4» was refused",
		"Authorization: OAuth «"+made("", 24)+"»",
		"Authorization: Other a=1, b=2",
		`Authorization: "Token "abc-def`,
		"Authorization: [redacted] abc-def",
		"Authorization: Token",
		"Authorization: Token=«letmein»",
		"var authorization = "+made("", 24),
	)
}

func TestCookiesAndSessionsAreToldFromWordsAndReferences(t *testing.T) {
	expectFreeText(t,
		"Cookie: «a=12»",
		"Cookie: a=1",
		"Cookie: a=xxxx",
		`Cookie: «sid="Zk3Jq9Xw"» was sent`,
		`Cookie: «a="x"; sid=Zk3Jq9Xw»`,
		`Cookie: «pref={"a":1,"b":2}; sid=Zk3Jq9Xw», Accept: a`,
		"Cookie: «lang=en; pref=a,b; sid=Zk3Jq9Xw»",
		"Cookie: «flag; sid=Zk3Jq9Xw»",
		"Cookie: «$Version=1;sid=Zk3Jq9Xw»",
		"Cookie: «a=[REDACTED]; sid=Zk3Jq9Xw»",
		"Cookie: accepted; thanks",
		`Cookie: sid="xxxx"`,
		`Cookie: "«a=12 and more»"`,
		"session_id=«46d44a23a9fe19810012d100»cca80666",
		"Session ID: «46d44a23a9fe19810012d100»cca80666",
		"session/"+aSession,
	)
}

func TestOnlySomeSeparatorsTieAValueToASecretName(t *testing.T) {
	expectFreeText(t,
		"password => «hunter2»",
		"password := «hunter2»",
		"password\n: hunter2",
		"Ready? password: «hunter2»",
		`a = b?'password':'hunter2'`,
		"{'password':\n'«letmein»'}",
		"Password: «(Xy7$plq9)»",
		"password>hunter2</a>",
		`set(password, "hunter2")`,
		`["password", "hunter2"]`,
		`set("password" + "hunter2")`,
		"--password/hunter2",
		`"password" Xk29!pqz`,
		"token Xk29!pqz",
		"password\nXk29!pqz",
		"password/Xk29!pqz",
		"password (Xk29",
		"Reset the password - welcome1",
		"password  welcome1",
		"password 2026abc",
		"password:",
		"with pwd=",
		"Why?password: «hunter2»",
		"Password: «>hunter2»",
		"Password: «(hunter2»",
		"--password>hunter2",
		"password (Xk29:",
		"password  «Xk29!pqz»",
		"<password?>hunter2</password>",
	)
}

func TestAValueIsToldFromProse(t *testing.T) {
	expectFreeText(t,
		"Password: «abc1»",
		"Password: ab1",
		"Password: letmein please",
		"Password: revoked",
		"Password: «letmein» \nThanks",
		"Password: «letmein»\tnext week",
		"--password «letmein» now",
		"token: letmein",
		"'password': letmein",
		"with password=«TokenExpiredError»",
		"Your password is 48291736 characters",
		"The token is 48291736",
		"Reset password: 48291736",
		"The token is «Xk29!pqz»",
		"Reset password: «hunter2»",
		"Password is '«Label:1»'",
		"Password is <Xk29pqz>",
		"Password is get1(a)",
		"Password - <Xk29!pqz>",
		`password: "«MyPassword»"`,
		`password: "Enter your password"`,
		`password: "The password is wrong"`,
		`password: "string"`,
		`password: "a' + b + 'c"`,
		`password: 'a" + b + "c'`,
		`token: "abcde"`,
		`token: "«abcdef»"`,
		`'token': '«abc»'`,
	)
}

func TestAValueIsToldFromCode(t *testing.T) {
	expectFreeText(t,
		"var password = hunter2",
		"with PWD=«hunter2»",
		"with password=«/a1B2c3D4e5a1B2»",
		"with password=/etc/shadow",
		"$password = Read-Host",
		"$password = «hunter2»",
		"password = «Read-Host»",
		"password: function(a1,b2,c3)",
		"password: «md5(pwd)»",
		"a=1;password=«b.c»;d=2",
		"a=1;user.password=b.c;d=2",
		"a=1;password: b.c;",
		"with password=b.c",
		"with user.password=letmein;",
		"with user.password=«Xk29pqz»;",
		"with user.password=«letmein»",
		"password: «getValue(a»",
		"password = getValue(a",
		"password: getValue(a, b)",
		"Password: b.cde;",
		"Password: «b.cde»",
		"password: b.cde",
		"Token: b.cdefg",
		"Password = b.cde",
		"'Password': b.cde",
		"UserPassword: b.cde",
		"password: some_name;",
		"password: new_password",
		"password: «some-name»;",
	)
}

func TestOnlySomeNamesAreThoseOfCredentials(t *testing.T) {
	expectFreeText(t,
		"nextPageToken: abc-123-def",
		"/etc/passwd: hunter2",
		"passwd: «hunter2»",
		"a/password: «hunter2»",
		"Invalid token: «abc-def»",
		"SharedAccessSignature: «abc-123-def»",
		"Please reset password: jsmith",
		" key",
		"bypass: Xk29!pqz",
		"pass: «hunter2»",
		"SMTP_PASS: letmein",
		"with smtp_pass=letmein",
		"The API key: «abc-123-def»",
		"reset:password: «letmein»",
		"upw: Autumn2026",
	)
}

func TestATokenMustStartAWordAndHaveItsShape(t *testing.T) {
	token := made("ghp_", 10)
	jwt := func(length int) string { return "eyJa.b." + made("", length-len("eyJa.b.")) }
	expectFreeText(t,
		"«"+token+"»",
		token[:len(token)-1],
		"a"+token,
		"and"+token,
		`\n«`+token+"»",
		"%20«"+token+"»",
		"ghp_xxxxxxxxxxxx",
		strings.ToUpper(token),
		"«"+jwt(30)+"»",
		jwt(29),
		"It ends in sk-",
		"a"+jwt(30),
		made("eyJ.", 40),
		"https://hooks.slack.com/services/your/hook",
	)
}

func TestBearerAndBasicAreToldFromProse(t *testing.T) {
	basic := func(login string) string { return base64.StdEncoding.EncodeToString([]byte(login)) }
	expectFreeText(t,
		"Bearer «abcd-123»",
		"Bearer abc-123",
		"Bearer credentials",
		"Bearer token-based",
		"Bearer auth-scheme",
		"Bearer access_token",
		"Bearer «my-access-token»",
		"Bearer xxxx-xxxx",
		"PallBearer abcd-123",
		"the bearer tokens-v2",
		"Basic «"+basic("a:bc")+"»",
		"Basic «"+basic("a:b c")+"»",
		"Basic "+basic("a:b"),
		"Basic "+basic("no colon"),
		"Basic "+basic("a:b\x01"),
		"Basic "+basic("a:b\xff"),
		"Basic "+basic("a:bcde")+"A",
	)
}

func TestAVagueParameterIsMaskedOnlyForItsValueOrItsURL(t *testing.T) {
	expectFreeText(t,
		"/a?code=«"+made("", 20)+"»",
		"/a?code="+made("", 19),
		"/a?code="+aSysID,
		"/a?code=a-long-name-of-some-product",
		"/a?zipcode="+made("", 20),
		"/a?code=«abcdefghij»&state=1",
		"/a?code=abcdefghij",
		"/oauth?code=«abcdef»",
		"/oauth?code=abcde",
		"/oauth?code=${some_code}",
		"/oauth?code=«abc%26def»&a=b",
		"/oauth%3Fcode%3D«abcdef»%26a",
		"/a?monkey="+made("", 20),
		"/a?key="+aSysID,
		"/a?key=averylongplainword",
		"/a?key=a1b2c3d4-a1b2c3d4",
		"/a?key="+made("", 20)+"(a)",
		"/a?my_signature=«abcdefg1»",
		"/a?my_signature=abcdef1",
		"/a?my_signature=abcdefgh",
		"/a?my_signature=${a1b2c3d4}",
		"my signature=abcdefg1",
	)
}

func TestAKeyIsToldFromACertificateAndFromProse(t *testing.T) {
	expectFreeText(t,
		base64.StdEncoding.EncodeToString([]byte("-----BEGIN CERTIFICATE-----\n"+made("MII", 61))),
		"-----BEGIN A-----END PRIVATE KEY-----\n"+made("MII", 61),
		"BEGIN PRIVATE KEY-----\n«"+made("MII", 61)+"»",
		"-----BEGIN PRIVATE KEY-----\n«abcdefgh»\n-----END",
		"Private-Lines: none",
	)
}

func TestAValueEndsWhereItsOwnSyntaxSays(t *testing.T) {
	expectFreeText(t,
		"password: \"«cut short»\nnext line\"",
		`password: "«a\"b»" ok`,
		`'password': '«, b»'`,
		"<password><![CDATA[«a<b»]]></password>",
		"<password>     </password>",
		"<password>«"+strings.Repeat("long ", 100)+"»</password>",
		"with password=«hunter2»<br>",
		"with password=«hun<t3r>2»",
		"with password={{a1}}",
		"with password={{a1 }",
		"password: {a;b1}",
		"with password={user}",
		"with password={db_password}",
		"Passphrase: «hunter2» for today",
		"Passphrase: unknown to me",
		"with Passphrase=«letmein» for today",
		"a=1;password: «hunter2» and more;",
		"a=1; b password=«hunter2» and more;",
		"Hello;password=«hunter2» and more;",
		"password = «hunter2»;a=1",
		"(password: «hunter2»)",
		"パスワード：«hunter2»、以上",
		"密码：«hunter2»，谢谢",
		"curl -u jo:$PASS https://a.example",
		"curl -u jo:$pass https://a.example",
		"curl -u jo:**** https://a.example",
	)
}

func TestOneCommandDoesNotHideThePasswordOfAnother(t *testing.T) {
	expectFreeText(t,
		`mysql -u root -e "CREATE USER jo IDENTIFIED BY '«letmein»'"`,
		`mysql -e "ALTER USER jo IDENTIFIED BY '«letmein»'" -u root -p«hunter2»`,
		`curl -s https://a.example/ready && sshpass -p «letmein» ssh a`,
		`sshpass -p «my_mysql» ssh -u jo -p22`,
	)
}
