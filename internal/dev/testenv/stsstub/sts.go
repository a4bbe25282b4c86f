package stsstub

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net/http"
	"strings"
	"time"
)

type stsResult struct {
	XMLName     xml.Name
	Credentials *grant
	Account     string `xml:",omitempty"`
}

func (s *Stub) serveSTS(w http.ResponseWriter, r *http.Request) {
	var result stsResult
	var message string
	call := s.record(r, r.PostFormValue("Action"), func(call *Call) {
		call.Refusal, message = s.refusalOf(r, call)
		if call.Refusal != "" {
			return
		}
		if role := strings.Split(call.Arguments.Get("RoleArn"), ":"); len(role) > 4 {
			result.Credentials = new(s.issue(call, role[4], askedLifetime(call)))
		} else {
			result.Account = cmp.Or(s.issued[call.Signer].account, SourceAccount)
		}
	})
	if call.Refusal != "" {
		w.WriteHeader(http.StatusForbidden)
		_, _ = fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>", call.Refusal, message)
		return
	}
	result.XMLName.Local = call.Action + "Result"
	reply := struct {
		XMLName xml.Name
		Result  stsResult
	}{xml.Name{Local: call.Action + "Response"}, result}
	if err := xml.NewEncoder(w).Encode(reply); err != nil {
		s.t.Logf("STS stub: %v", err)
	}
}

func askedLifetime(call *Call) time.Duration {
	lifetime, _ := time.ParseDuration(call.Arguments.Get("DurationSeconds") + "s")
	return cmp.Or(lifetime, time.Hour)
}

func (s *Stub) refusalOf(r *http.Request, call *Call) (code, message string) {
	_, chained := s.issued[call.Signer]
	mfaCode := call.Arguments.Get("SerialNumber") + call.Arguments.Get("TokenCode")
	switch {
	case s.refusal != "":
		return s.refusal, "The stub was told to refuse."
	case s.skewed(r):
		return "SignatureDoesNotMatch", "Signature not yet current"
	case s.newRole > 0:
		s.newRole--
		return "AccessDenied", "Not authorized to assume the role"
	case s.expired(call.Signer):
		return "ExpiredToken", "The security token is expired"
	case chained && askedLifetime(call) > time.Hour:
		return "ValidationError", "DurationSeconds exceeds the one hour of a chained role"
	case mfaCode != "" && s.spent[mfaCode]:
		return "AccessDenied", "MultiFactorAuthentication failed with invalid MFA one time pass code"
	}
	s.spent[mfaCode] = true
	return "", ""
}
