package stsstub

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	// InstanceRegion is where the instance says that it runs.
	InstanceRegion = "ap-south-1"
	// ContainerPath follows MetadataURL in AWS_CONTAINER_CREDENTIALS_FULL_URI.
	ContainerPath = "/container"
)

func (s *Stub) metadataHandler() http.Handler {
	const roles = "/latest/meta-data/iam/security-credentials/"
	mux := http.NewServeMux()
	for pattern, text := range map[string]string{
		"PUT /latest/api/token":                          "metadata-session",
		"GET " + roles + "{$}":                           "instance",
		"GET /latest/dynamic/instance-identity/document": `{"region":"` + InstanceRegion + `"}`,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "300")
			_, _ = io.WriteString(w, text)
		})
	}
	for path, action := range map[string]string{roles + "instance": "InstanceRole", ContainerPath: "ContainerRole"} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			var granted grant
			s.record(r, action, func(call *Call) {
				call.Arguments = url.Values{"Authorization": r.Header.Values("Authorization")}
				granted = s.issue(call, SourceAccount, time.Hour)
			})
			if err := json.NewEncoder(w).Encode(granted); err != nil {
				s.t.Logf("metadata stub: %v", err)
			}
		})
	}
	return mux
}
