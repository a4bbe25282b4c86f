package testenv

import (
	"bytes"
	"crypto/rand"
	"io"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// S3Client returns a client for moto, or for a server in front of it. It reads nothing from the environment.
func S3Client(endpoint string) *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: &endpoint, UsePathStyle: true, Region: Region,
		Credentials: credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
	})
}

// Bucket is a bucket in the package's moto.
type Bucket struct {
	Name string
	API  *s3.Client
	t    testing.TB
}

// NewBucket creates a bucket with a name of its own.
func NewBucket(t testing.TB) *Bucket {
	t.Helper()
	b := &Bucket{Name: strings.ToLower(rand.Text()), API: S3Client(Moto(t)), t: t}
	_, err := b.API.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &b.Name})
	must(t, err)
	return b
}

// URL returns the s3:// URL of a key or a glob.
func (b *Bucket) URL(key string) string { return "s3://" + b.Name + "/" + key }

// Put stores an object.
func (b *Bucket) Put(key string, content []byte) {
	b.t.Helper()
	_, err := b.API.PutObject(b.t.Context(), &s3.PutObjectInput{Bucket: &b.Name, Key: &key, Body: bytes.NewReader(content)})
	must(b.t, err)
}

// Get returns an object's bytes.
func (b *Bucket) Get(key string) []byte {
	b.t.Helper()
	object, err := b.API.GetObject(b.t.Context(), &s3.GetObjectInput{Bucket: &b.Name, Key: &key})
	must(b.t, err)
	defer object.Body.Close()
	content, err := io.ReadAll(object.Body)
	must(b.t, err)
	return content
}
