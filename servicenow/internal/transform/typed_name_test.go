package transform

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
)

func TestNamesAreToldFromPasswords(t *testing.T) {
	names := []string{
		"", "admin", "jo.smith", "JSmith2", "John.Smith2", "svc_loader-01", "E1234567", "100234", "o'brien", "Jo Smith", " jo ", "host$",
		"josé.muñoz", "Дмитрий", "田中太郎", "प्रिया", "محمد", "jo+it@example.co.uk", "Jo.Smith2026@example.com", "renée@bücher.example", `CORP\JSmith2026`,
	}
	for _, name := range names {
		expect.Equal(t, name, IsShapedLikeName(name), true)
	}
	passwords := []string{
		"Summer2026", "Summer.2026", "P@ssw0rd", "Tr0ub4dor&3", "hunter2!", "correct horse battery staple", "jo Autumn77", "Пароль2026",
		"a+b=c", `Xk9\pQ2zLm4`, "jo\tsecret", "-----BEGIN CERTIFICATE-----\nMII",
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

	failed[AccountKey] = true
	expect.Equal(t, "an account's", mask("one", failed)["parm1"], "Summer2026!")
	expect.Equal(t, "a good login", mask("one", values{"name": "login", "parm1": "Svc#1"})["parm1"], "Svc#1")
}
