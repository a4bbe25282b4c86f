package storage

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-dynamodb/internal/connect"
)

const (
	s3Scheme           = "s3://"
	preconditionFailed = "PreconditionFailed"
)

// IsS3 reports whether a path is an S3 URL.
func IsS3(path string) bool {
	return len(path) >= len(s3Scheme) && strings.EqualFold(path[:len(s3Scheme)], s3Scheme)
}

// Location is a key, or the start of keys, in a bucket.
type Location struct{ Bucket, Key string }

var bucketName = regexp.MustCompile(`^[\w.-]+$`)

// ParseS3 splits an S3 URL. As in the AWS CLI, the key is taken as it is written, without percent-decoding.
func ParseS3(url string) (Location, error) {
	if IsS3(url) {
		bucket, key, _ := strings.Cut(url[len(s3Scheme):], "/")
		if bucketName.MatchString(bucket) {
			return Location{bucket, key}, nil
		}
	}
	return Location{}, fmt.Errorf("%q must have the form s3://bucket/key, with the bucket's name in full", url)
}

func (l Location) String() string { return s3Scheme + l.Bucket + "/" + l.Key }

func (l Location) isFolder() bool { return l.Key == "" || strings.HasSuffix(l.Key, "/") }

// clientFor returns a client for the bucket's own region.
func (s *Store) clientFor(ctx context.Context, bucket string) (*s3.Client, error) {
	if s.SignIn == nil {
		return nil, errors.New("S3 cannot be used without a provider configuration")
	}
	s.clientsLock.Lock()
	defer s.clientsLock.Unlock()
	if api, known := s.clients[bucket]; known {
		return api, nil
	}
	api, err := s.SignIn(ctx)
	if err != nil {
		return nil, err
	}
	region, err := bucketRegion(ctx, api, bucket)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s3Scheme+bucket, err)
	}
	if region != "" {
		api = s3.New(api.Options(), func(options *s3.Options) { options.Region = region })
	}
	if s.clients == nil {
		s.clients = map[string]*s3.Client{}
	}
	s.clients[bucket] = api
	return api, nil
}

// bucketRegion needs no permission, because S3 also names the region when it redirects or
// refuses the call. It returns "" if the server names none.
func bucketRegion(ctx context.Context, api *s3.Client, bucket string) (string, error) {
	reply, err := api.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &bucket})
	if err == nil {
		return aws.ToString(reply.BucketRegion), nil
	}
	if refusal, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && refusal.HTTPStatusCode() != 0 && !connect.Transient(err) {
		return refusal.Response.Header.Get("X-Amz-Bucket-Region"), nil
	}
	return "", err
}

// s3Error says which URL a call failed for, and names the IAM action if it was denied.
func s3Error(url, action string, err error) error {
	switch code := connect.ErrorCode(err); {
	case err == nil:
		return nil
	case code == "NotFound" || code == "NoSuchKey":
		return fmt.Errorf("%s: %w", url, ErrMissing)
	case code == "NoSuchBucket":
		return fmt.Errorf("%s: %w, as there is no such bucket", url, ErrMissing)
	case connect.Denied(err) || code == "Forbidden":
		return fmt.Errorf("%s: access is denied; this needs %s: %w", url, action, err)
	}
	return fmt.Errorf("%s: %w", url, err)
}
