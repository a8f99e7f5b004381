package store

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// withoutKeys gives the bucket an endpoint, and a stand-in for the service that tells a machine its role.
func withoutKeys(t *testing.T, endpoint, roles http.HandlerFunc) {
	s3, metadata := httptest.NewServer(endpoint), httptest.NewServer(roles)
	t.Cleanup(s3.Close)
	t.Cleanup(metadata.Close)
	for _, name := range strings.Fields(`ACCESS_KEY_ID ACCESS_KEY SECRET_ACCESS_KEY SECRET_KEY SESSION_TOKEN EC2_METADATA_DISABLED
		WEB_IDENTITY_TOKEN_FILE CONTAINER_CREDENTIALS_RELATIVE_URI CONTAINER_CREDENTIALS_FULL_URI`) {
		t.Setenv("AWS_"+name, "")
	}
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", t.TempDir()+"/none")
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.URL)
	t.Setenv("AWS_ENDPOINT_URL_S3", s3.URL+"/storage/v1/")
	t.Setenv("AWS_REGION", "north")
}

func TestARolesTokenGoesToTheEndpointsPath(t *testing.T) {
	var asked string
	withoutKeys(t, func(w http.ResponseWriter, r *http.Request) {
		asked = fmt.Sprintln(r.URL.Path, r.Header.Get("X-Amz-Security-Token"), r.Header.Get("Authorization"))
		w.WriteHeader(http.StatusNotFound)
	}, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/archivist") {
			fmt.Fprint(w, "archivist")
			return
		}
		const role = `{"Code": "Success", "AccessKeyId": "ROLEKEY", "SecretAccessKey": "s", "Token": "passing", "Expiration": %q}`
		fmt.Fprintf(w, role, time.Now().Add(time.Hour).Format(time.RFC3339))
	})
	_, _ = storeAt(t, "s3://bucket/prefix").Size(t.Context(), "a")
	if !strings.HasPrefix(asked, "/storage/v1/bucket/prefix/a passing AWS4-HMAC-SHA256 Credential=ROLEKEY/") ||
		!strings.Contains(asked, "/north/") {
		t.Errorf("the server was asked %s", asked)
	}
}

func TestWithNoCredentialsNothingIsSent(t *testing.T) {
	withoutKeys(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }, http.NotFound)
	if _, err := storeAt(t, "s3://bucket/prefix").Size(t.Context(), "a"); err == nil || !strings.Contains(err.Error(), "AWS_ACCESS_KEY_ID") {
		t.Errorf("got %v", err)
	}
}
