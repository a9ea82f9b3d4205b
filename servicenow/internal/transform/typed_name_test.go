package transform

import (
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

func TestNamesAreToldFromPasswords(t *testing.T) {
	names := []string{
		"", "admin", "jo.smith", "JSmith2", "John.Smith2", "svc_loader-01", "E1234567", "100234", "o'brien", "Jo Smith", " jo ", "host$",
		"josé.muñoz", "Дмитрий", "田中太郎", "प्रिया", "محمد", "jo+it@example.co.uk", "Jo.Smith2026@example.com", "renée@bücher.example", `CORP\JSmith2026`,
		"Mary Jo Smith", "JoSmithJones", "jsmith2026", "JSmith7", `CORP\a1b2c3d4`, strings.Repeat("é", 100),
	}
	for _, name := range names {
		expect.Equal(t, name, IsShapedLikeName(name), true)
	}
	passwords := []string{
		"Summer2026", "Summer.2026", "P@ssw0rd", "Tr0ub4dor&3", "hunter2!", "correct horse battery staple", "jo Autumn77", "Пароль2026",
		"JSmith77", "a+b", strings.Repeat("é", 101), "a+b=c", `Xk9\pQ2zLm4`, "jo\tsecret", "-----BEGIN CERTIFICATE-----\nMII",
	}
	for _, password := range passwords {
		expect.Equal(t, password, IsShapedLikeName(password), false)
	}
}

func TestAnOddNameShipsAsAKeyedDigestInEachColumnUnlessItIsAnAccounts(t *testing.T) {
	mask := func(key string, row values) map[string]string {
		masking := Masking{MasksTypedNames: true}
		masking.Scripts.Key = []byte(key)
		return record.Texts(masking.Mask(packed(t, row), Earlier{}).Row)
	}
	failed := values{"name": "login.failed", "parm1": "Summer2026!", "user_name": "summer2026!", "parm2": "192.0.2.1"}
	masked := mask("one", failed)
	expect.Text(t, "parm1", masked["parm1"], `^\[redacted:[0-9a-f]{12}\]$`)
	expect.Equal(t, "the others", []string{masked["user_name"], masked["parm2"]}, []string{masked["parm1"], "192.0.2.1"})
	expect.Equal(t, "it is the same again", mask("one", failed)["parm1"], masked["parm1"])
	expect.Equal(t, "it is the same under another key", mask("two", failed)["parm1"] == masked["parm1"], false)

	failed[activity.AccountKey] = true
	expect.Equal(t, "an account's", mask("one", failed)["parm1"], "Summer2026!")
	expect.Equal(t, "a good login", mask("one", values{"name": "login", "parm1": "Svc#1"})["parm1"], "Svc#1")
}

func TestAnAccountsNameMayBeTakenForAPasswordAsItIsOrWithACapital(t *testing.T) {
	for name, want := range map[string]bool{"jo.smith": false, "jsmith2026": true, "1aB2cdefg": true} {
		expect.Equal(t, name, MayBeTakenForPassword(name), want)
	}
}

func TestOnlyAnOddNameAndWhatANarrowColumnKeepsOfItGetADigest(t *testing.T) {
	mask := func(typed, other string) string {
		row := packed(t, values{"name": "login.failed", "parm1": typed, "other": other})
		return record.Texts(maskTypedName(row, nil))["other"]
	}
	long := strings.Repeat("Summer2026!", 5)
	kept := long[:username.Kept]
	unrelated := strings.Repeat("a", username.Kept)
	digest := DigestOfName(nil, long)

	expect.Equal(t, "its start", mask(long, kept), digest)
	expect.Equal(t, "less of it", mask(long, kept[:len(kept)-1]), kept[:len(kept)-1])
	expect.Equal(t, "another text", mask(long, unrelated), unrelated)
	expect.Equal(t, "a usual name", mask("jo.smith", "jo.smith"), "jo.smith")
	expect.Equal(t, "a digest", mask(digest, digest), digest)
}
