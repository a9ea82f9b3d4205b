package catalog

// This is the one list of what is known to hold a credential. Names are compared
// in lower case and without their punctuation, so api_key, apiKey and api.key are one.

// SecretEndings end the name of a column, property or parameter that holds a
// credential. So user_password and u_api_key are secret, and password_needs_reset and token_url are not.
var SecretEndings = []string{
	"password",
	"password2",
	"passwordhash",
	"passwd",
	"pwd",
	"passphrase",
	"secret",
	"token",
	"tokenreceived",
	"securedata",
	"apikey",
	"privatekey",
	"secretkey",
	"accesskey",
	"authenticationkey",
	"privacykey",
	"encryptionkey",
	"signingkey",
	"subscriptionkey",
	"clientkey",
	"privatekeypem",
	"password1",
}

// SecretParameters are further URL parameters and HTTP headers that hold a credential. They are whole names.
var SecretParameters = []string{
	"sysparmck",
	"jsessionid",
	"passwordconfirm",
	"confirmnewpassword",
	"passwordnew",
	"passwordcurrent",
	"samlresponse",
	"clientassertion",
	"gck",
	"sig",
	"xamzsignature",
	"xgoogsignature",
	"codeverifier",
	"authorization",
	"proxyauthorization",
	"cookie",
	"setcookie",
}

// SecretPropertyEndings are further endings that make a property's name secret.
// They do not apply to columns, as a column with such a name is usually a reference.
var SecretPropertyEndings = []string{"key", "credential", "credentials"}

// A property's type can settle the matter, whatever its name.
var (
	SecretPropertyTypes = []string{"password", "password2"}
	PlainPropertyTypes  = []string{"boolean", "integer", "choicelist", "color", "timezone", "date_format", "time_format"}
)

// SettingEndings end the name of a property that is about a credential and does not hold it, as
// glide.password.min_length is.
var SettingEndings = []string{
	"url",
	"uri",
	"endpoint",
	"name",
	"type",
	"length",
	"size",
	"count",
	"limit",
	"enabled",
	"mode",
	"policy",
	"roles",
	"timeout",
	"expiry",
	"expiration",
	"lifespan",
	"seconds",
	"minutes",
	"hours",
	"days",
	"attempts",
	"max",
	"min",
	"users",
	"groups",
}

// An audit row has the old and new value of some column of some table. The
// columns of the identity audit and of log protection are unconfirmed, so these are all the usual names.
var (
	AuditValueColumns = []string{"oldvalue", "newvalue", "old_value", "new_value", "old", "new"}
	AuditFieldColumns = []string{"fieldname", "field_name", "field"}
	AuditTableColumns = []string{"tablename", "table_name"}
)

// The endings of the columns whose text has named parts, some of which may be secret.
var (
	URLEndings     = []string{"url", "uri", "endpoint", "referer", "referrer", "requestquery"}
	PayloadEndings = []string{"payload", "requestbody", "responsebody"}
	HeaderEndings  = []string{"headers"}
)

// PasswordEndings end the name of a secret that a person may have chosen. Some are in SecretEndings too, and the
// others apply only to free text.
var PasswordEndings = []string{
	"password", "password1", "password2", "passwd", "pwd", "passphrase", "passcode",
	// The ñ of contraseña is not compared.
	"passwort", "kennwort", "wachtwoord", "senha", "motdepasse", "contrasea", "contrasena",
}

// ForeignPasswordLabels are the word for a password in other scripts. Their case counts.
var ForeignPasswordLabels = []string{"パスワード", "密码", "密碼", "비밀번호", "Пароль", "пароль", "Hasło", "hasło"}

// SecretQualifiers may follow the end of a secret name in free text, as in DB_PASSWORD_PROD.
var SecretQualifiers = []string{
	"prod",
	"production",
	"dev",
	"test",
	"uat",
	"qa",
	"staging",
	"base",
	"base64",
	"value",
	"string",
	"text",
	"confirmation",
}

// SecretTextEndings are further endings that make a name secret in free text.
// They do not apply to columns, as a column with such a name is usually something else.
var SecretTextEndings = []string{
	"accountkey",
	"authkey",
	"appkey",
	"masterkey",
	"functionskey",
	"sharedaccesssignature",
	"sharedkey",
	"recoverykey",
}

// AuthorizationSchemes stand before the credential in an Authorization header, in lower case.
var AuthorizationSchemes = []string{
	"bearer",
	"basic",
	"token",
	"apikey",
	"api-key",
	"key",
	"ntlm",
	"negotiate",
	"ssws",
	"splunk",
	"geniekey",
	"sharedkey",
	"bot",
}

// SchemesWithParameters are the authorization schemes whose credential is a list of names and values.
var SchemesWithParameters = []string{"digest", "oauth", "aws4-hmac-sha256", "hawk", "signature", "sharedaccesssignature"}

// TokenPrefix is how the tokens of some service begin.
type TokenPrefix struct {
	Text string
	// MinLength is the fewest characters that follow it.
	MinLength int
	// IsCommon means that ordinary words begin so too, so that the rest must look random.
	IsCommon bool
}

// TokenPrefixes are the well-known ones. Their case counts.
var TokenPrefixes = []TokenPrefix{
	// ServiceNow's API keys
	{Text: "now_", MinLength: 40, IsCommon: true},
	// AWS
	{Text: "AKIA", MinLength: 16},
	{Text: "ASIA", MinLength: 16, IsCommon: true},
	// Google
	{Text: "AIza", MinLength: 30},
	{Text: "ya29.", MinLength: 10},
	{Text: "GOCSPX-", MinLength: 10},
	// GitHub and GitLab
	{Text: "ghp_", MinLength: 10},
	{Text: "gho_", MinLength: 10},
	{Text: "ghu_", MinLength: 10},
	{Text: "ghs_", MinLength: 10},
	{Text: "ghr_", MinLength: 10},
	{Text: "github_pat_", MinLength: 10},
	{Text: "glpat-", MinLength: 10},
	{Text: "glrt-", MinLength: 10},
	// Slack
	{Text: "xoxb-", MinLength: 10},
	{Text: "xoxp-", MinLength: 10},
	{Text: "xoxa-", MinLength: 10},
	{Text: "xoxr-", MinLength: 10},
	{Text: "xoxs-", MinLength: 10},
	{Text: "xoxe-", MinLength: 10},
	{Text: "xapp-", MinLength: 20, IsCommon: true},
	// Stripe and Shopify
	{Text: "sk_live_", MinLength: 10},
	{Text: "sk_test_", MinLength: 10},
	{Text: "rk_live_", MinLength: 10},
	{Text: "whsec_", MinLength: 10},
	{Text: "shpat_", MinLength: 10},
	// OpenAI, Anthropic and Hugging Face
	{Text: "sk-", MinLength: 20, IsCommon: true},
	{Text: "sk-ant-", MinLength: 10},
	{Text: "sk-proj-", MinLength: 10},
	{Text: "hf_", MinLength: 30, IsCommon: true},
	// Package registries
	{Text: "npm_", MinLength: 30, IsCommon: true},
	{Text: "pypi-", MinLength: 50, IsCommon: true},
	{Text: "dckr_pat_", MinLength: 10},
	// SendGrid, Vault, Atlassian, DigitalOcean, Databricks and Grafana
	{Text: "SG.", MinLength: 40, IsCommon: true},
	{Text: "hvs.", MinLength: 20, IsCommon: true},
	{Text: "ATATT", MinLength: 30},
	{Text: "dop_v1_", MinLength: 10},
	{Text: "dapi", MinLength: 32, IsCommon: true},
	{Text: "glsa_", MinLength: 20},
}

// WebhookPaths begin the addresses whose rest lets anyone post to a chat.
var WebhookPaths = []string{"hooks.slack.com/services/", "webhook.office.com/webhookb2/", "discord.com/api/webhooks/"}
