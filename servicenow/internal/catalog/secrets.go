package catalog

// This is the one list of what is known to hold a credential. Names are compared
// in lower case and without their punctuation, so api_key, apiKey and api.key are one.

// SecretEndings end the name of a column, property or parameter that holds a
// credential. So user_password and u_api_key are secret, and password_needs_reset and token_url are not.
var SecretEndings = []string{
	"password", "password2", "passwordhash", "passwd", "pwd", "passphrase", "secret", "token", "tokenreceived", "securedata",
	"apikey", "privatekey", "secretkey", "accesskey", "authenticationkey", "privacykey", "encryptionkey", "signingkey", "subscriptionkey",
	"clientkey", "privatekeypem", "password1",
}

// SecretParameters are further whole names of URL parameters and HTTP headers that do.
var SecretParameters = []string{
	"sysparmck", "jsessionid", "passwordconfirm", "confirmnewpassword", "passwordnew", "passwordcurrent", "samlresponse", "clientassertion",
	"gck", "sig", "codeverifier", "authorization", "proxyauthorization", "cookie", "setcookie",
}

// SecretPropertyEndings are further ends of a secret property's name. A column with such a name is usually a reference.
var SecretPropertyEndings = []string{"key", "credential", "credentials"}

// A property's type can settle the matter, whatever its name.
var (
	SecretPropertyTypes = []string{"password", "password2"}
	PlainPropertyTypes  = []string{"boolean", "integer", "choicelist", "color", "timezone", "date_format", "time_format"}
)

// SettingEndings end the name of a property that is about a credential and does not hold it, as glide.password.min_length is.
var SettingEndings = []string{
	"url", "uri", "endpoint", "name", "type", "length", "size", "count", "limit", "enabled", "mode", "policy", "roles",
	"timeout", "expiry", "expiration", "lifespan", "seconds", "minutes", "hours", "days", "attempts", "max", "min", "users", "groups",
}

// PropertyTables have a row for each property, with its name, type and value.
var PropertyTables = []string{"sys_properties", "ecc_agent_property", "sys_user_preference"}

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
