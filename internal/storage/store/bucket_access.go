package store

import (
	"errors"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/signer"
)

const roleTimeout = 5 * time.Second

var errNoCredentials = errors.New("found no credentials for S3: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY " +
	"(and AWS_SESSION_TOKEN, if you have one), fill ~/.aws/credentials, or give the machine an IAM role")

// requiredCredentials is a chain that fails where minio's would go on as an anonymous user.
type requiredCredentials struct{ *credentials.Chain }

func newCredentials() *credentials.Credentials {
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	hasRoleOfItsOwn := os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE")+os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")+
		os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != ""
	role := &credentials.IAM{Client: &http.Client{Timeout: roleTimeout}}
	if !hasRoleOfItsOwn {
		role.Endpoint = os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT")
	}
	if hasRoleOfItsOwn || !strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true") {
		providers = append(providers, role)
	}
	return credentials.New(requiredCredentials{&credentials.Chain{Providers: providers}})
}

func (c requiredCredentials) RetrieveWithCredContext(context *credentials.CredContext) (credentials.Value, error) {
	if context != nil {
		context = &credentials.CredContext{Client: context.Client} // its endpoint is the bucket's, which knows no roles
	}
	value, err := c.Chain.RetrieveWithCredContext(context)
	if err == nil && value.AccessKeyID == "" {
		err = errNoCredentials
	}
	return value, err
}

func (c requiredCredentials) Retrieve() (credentials.Value, error) {
	return c.RetrieveWithCredContext(nil)
}

// belowPath sends requests to an endpoint that has a path, which minio's client cannot. It signs the whole path, as AWS's own do.
type belowPath struct {
	path        string
	credentials *credentials.Credentials
	transport   http.RoundTripper
}

func (b belowPath) RoundTrip(r *http.Request) (*http.Response, error) {
	value, err := b.credentials.GetWithContext(nil)
	if err != nil {
		return nil, err
	}
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = b.path+r.URL.Path, b.path+r.URL.EscapedPath()
	region := "us-east-1"
	if scope := strings.Split(r.Header.Get("Authorization"), "/"); len(scope) > 3 { // Credential=KEY/DATE/REGION/s3/...
		region = scope[2]
	}
	r.Header.Del("Authorization")
	return b.transport.RoundTrip(signer.SignV4(*r, value.AccessKeyID, value.SecretAccessKey, value.SessionToken, region))
}
