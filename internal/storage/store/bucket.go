package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	callTimeout = 30 * time.Second
	listTimeout = 10 * time.Minute
	slowestRate = 100_000 // bytes a second, below which an upload counts as hung
)

type bucket struct {
	client       *minio.Client
	name, prefix string
	hasPath      bool // its endpoint has
}

// newBucket takes the endpoint, the region and the keys from where AWS's own tools do, so a location holds no secret.
func newBucket(location string) (*bucket, error) {
	u, err := url.Parse(location)
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return nil, errors.New("write the store as s3://BUCKET/PREFIX, " +
			"and put the rest in AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("write AWS_ENDPOINT_URL as https://HOST:PORT")
	}
	options := &minio.Options{
		Creds: newCredentials(), Secure: endpoint.Scheme == "https", MaxRetries: 3,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	}
	path := strings.TrimSuffix(endpoint.EscapedPath(), "/")
	if path != "" {
		transport, err := minio.DefaultTransport(options.Secure)
		if err != nil {
			return nil, err
		}
		options.Transport, options.BucketLookup = belowPath{path, options.Creds, transport}, minio.BucketLookupPath
	}
	client, err := minio.New(endpoint.Host, options)
	return &bucket{client, u.Host, strings.TrimPrefix(strings.Trim(u.Path, "/")+"/", "/"), path != ""}, err
}

func (b *bucket) describe(name string, err error) error {
	if err == nil {
		return nil
	}
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	} else {
		err = unavailableError{err}
	}
	return fmt.Errorf("s3://%s/%s at %s: %w", b.name, b.prefix+name, b.client.EndpointURL().Host, err)
}

// Put has the server verify each part against its MD5.
func (b *bucket) Put(ctx context.Context, name string, content *io.SectionReader) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout+time.Duration(content.Size()/slowestRate)*time.Second)
	defer cancel()
	options := minio.PutObjectOptions{SendContentMd5: true, DisableContentSha256: b.hasPath} // signed chunks could not be signed again
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, content, content.Size(), options)
	if err != nil {
		return b.describe(name, err)
	}
	size, err := b.Size(ctx, name)
	if err == nil && size != content.Size() {
		return b.describe(name, fmt.Errorf("it has %d of the %d bytes that were sent", size, content.Size()))
	}
	return err
}

func (b *bucket) Size(ctx context.Context, name string) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	info, err := b.client.StatObject(ctx, b.name, b.prefix+name, minio.StatObjectOptions{})
	return info.Size, b.describe(name, err)
}

func (b *bucket) List(ctx context.Context) (map[string]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	sizes := map[string]int64{}
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix}) {
		if object.Err != nil {
			return nil, b.describe("", object.Err)
		}
		sizes[strings.TrimPrefix(object.Key, b.prefix)] = object.Size
	}
	return sizes, ctx.Err()
}

func (b *bucket) Open(name string) (File, error) { return &object{bucket: b, name: name}, nil }

// An object keeps one download going for as long as it is read in order.
type object struct {
	*bucket
	name   string
	body   io.ReadCloser
	offset int64
	cancel context.CancelFunc
}

func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	resumed := o.body != nil && offset == o.offset
	n, err := o.read(p, offset)
	if err != nil && err != io.EOF && resumed { // the server may have dropped a slow reader
		n, err = o.read(p, offset)
	}
	return n, err
}

func (o *object) read(p []byte, offset int64) (n int, err error) {
	ctx, reopen := context.Background(), o.body == nil || offset != o.offset
	if reopen {
		_ = o.Close()
		ctx, o.cancel = context.WithCancel(ctx)
	}
	defer time.AfterFunc(callTimeout, o.cancel).Stop()
	if reopen {
		var from minio.GetObjectOptions
		from.Set("Range", fmt.Sprintf("bytes=%d-", offset))
		o.body, _, _, err = minio.Core{Client: o.client}.GetObject(ctx, o.bucket.name, o.prefix+o.name, from)
		if minio.ToErrorResponse(err).Code == minio.InvalidRange {
			return 0, io.EOF
		}
	}
	for err == nil && n < len(p) {
		var more int
		more, err = o.body.Read(p[n:])
		n += more
	}
	o.offset = offset + int64(n)
	if err == nil || err == io.EOF {
		return n, err
	}
	_ = o.Close()
	err = o.describe(o.name, err)
	if errors.Is(err, fs.ErrNotExist) {
		return n, fmt.Errorf("reading the store: %w", err)
	}
	return n, unavailableError{fmt.Errorf("reading the store: %v", err)} // %v: a broken download is not a record cut short
}

func (o *object) Close() error {
	if o.cancel != nil {
		o.cancel()
	}
	if body := o.body; body != nil {
		o.body = nil
		return body.Close()
	}
	return nil
}

func (b *bucket) Remove(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return b.describe(name, b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{}))
}
