package storage

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/bmatcuk/doublestar/v4"
)

// bucketTree is a bucket, whose folders are the parts of its keys up to a slash.
type bucketTree struct {
	api  *s3.Client
	name string
}

func (b bucketTree) keyOf(url string) string {
	return strings.TrimPrefix(url[len(s3Scheme)+len(b.name):], "/")
}

// prefixOf returns what the keys in a folder start with.
func (b bucketTree) prefixOf(folder string) string { return b.keyOf(folder + "/") }

func (b bucketTree) file(ctx context.Context, url string) (Entry, error) {
	at := Location{b.name, b.keyOf(url)}
	if at.isFolder() {
		return Entry{}, fmt.Errorf("%s: %w", url, ErrMissing)
	}
	object, err := b.api.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &at.Bucket, Key: &at.Key})
	if err != nil {
		return Entry{}, s3Error(url, "s3:GetObject and an object of that name", err)
	}
	return Entry{Path: url, ETag: aws.ToString(object.ETag), Size: aws.ToInt64(object.ContentLength)}, nil
}

func (b bucketTree) isFolder(ctx context.Context, url string) bool {
	prefix := b.prefixOf(strings.TrimSuffix(url, "/"))
	page, err := b.api.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix, MaxKeys: aws.Int32(1)})
	return err == nil && len(page.Contents) > 0
}

// glob lists only the keys that start as the glob does, and no deeper than it can match.
func (b bucketTree) glob(ctx context.Context, folder, glob string) ([]Entry, error) {
	if !doublestar.ValidatePattern(glob) {
		return nil, doublestar.ErrBadPattern
	}
	wildcard := strings.IndexAny(glob+"*", globCharacters+`\`)
	prefix := b.prefixOf(folder)
	listing := &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: new(prefix + glob[:wildcard])}
	if rest := glob[wildcard:]; !strings.Contains(rest, "/") && !strings.Contains(rest, "**") {
		listing.Delimiter = new("/")
	}
	var matches []Entry
	for pages := s3.NewListObjectsV2Paginator(b.api, listing); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, s3Error(Join(folder, glob), "s3:ListBucket", err)
		}
		for _, object := range page.Contents {
			at := Location{b.name, aws.ToString(object.Key)}
			path := strings.TrimPrefix(at.Key, prefix)
			if !at.isFolder() && doublestar.MatchUnvalidated(glob, path) {
				matches = append(matches, Entry{Path: path, ETag: aws.ToString(object.ETag), Size: aws.ToInt64(object.Size)})
			}
		}
	}
	return matches, nil
}
