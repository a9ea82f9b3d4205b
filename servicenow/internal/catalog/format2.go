package catalog

// Format2ScriptPatterns are those by which the presets redacted code when state had format 2. Such
// state holds digests of the redacted text, so a watch needs them once for each script, to compare it.
var Format2ScriptPatterns = []string{
	`(?i)(?:(?:passw(?:or)?d|pwd|passphrase|secret|token|authorization|(?:api|access|private|subscription)[_-]?key)\w*(?:\s*[:=!]=*|\.set\w*\()|["'][\w.-]*(?:passw(?:or)?d|pwd|passphrase|secret|token|authorization|(?:api|access|private|subscription)[_-]?key)[\w.-]*["']\]?\s*[:=,]|\bset\w*(?:password|secret|token|key)\(|setBasicAuth\([^,;\n]*,|(?:base64Encode|btoa)\((?:\s*(?:[\w.]+|'[^'\n]*'|"[^"\n]*")\s*\+)*)\s*(?:["']\w+ ["']\s*\+\s*)?(?:'(?P<secret>(?:[^'\\\r\n]|\\.)*)'|"(?P<secret>(?:[^"\\\r\n]|\\.)*)"|` + "`" + `(?P<secret>[^` + "`" + `{\r\n]*)` + "`" + `)|'(?:[^'\\\r\n]|\\.)*'|"(?:[^"\\\r\n]|\\.)*"|/\*(?s:.*?)\*/`,
	`(?i)(?:passw(?:or)?d|pwd|passphrase|secret|token|authorization|(?:api|access|private|subscription)[_-]?key)[\w-]*(?:\\?["']\s*[:=,]|\s*[:=])\s*\\?["'](?P<secret>[^\s"'\\();,=+][^\s"'\\();,=]*=*)\\?["']|(?:\bBearer|\bBasic|["']Token) (?P<secret>[\w.~+/-]{8,}=*)`,
	`(?i)//[\w.-]+:(?P<secret>[^\s"'/@()]+)@|[?&]\w+=[\w.]+\(|[?&"'][\w.-]*(?:passw(?:or)?d|pwd|secret|token|key|sig|signature)=(?P<secret>[\w.~%+/!*@-][\w.~%+/!*@$-]*=*)`,
}
