package connect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/gofrs/flock"
)

const lockPollInterval = 10 * time.Millisecond

var (
	errNoCode       = errors.New("the role needs MFA, and no session is cached: set `mfa_token_code` to a new code")
	errSessionEnded = errors.New("the MFA session has run out and cannot renew: set `mfa_token_code` to a new code, " +
		"and raise `duration` if the work takes longer")
)

// mfaSession is a role session that outlives the process. A code works once, and
// Terraform starts a process for the plan, for the apply and for each alias.
type mfaSession struct {
	// source is where the chain starts. It identifies the session, because the keys of
	// the roles in between differ from process to process.
	source aws.CredentialsProvider
	roles  []Role // This is the chain up to and including the role that needs MFA.
	client *sts.Client
}

type cachedSession struct {
	Credentials aws.Credentials
	SpentCode   string // This is a digest of the code, not the code itself.
}

// Retrieve implements aws.CredentialsProvider.
func (m *mfaSession) Retrieve(ctx context.Context) (aws.Credentials, error) {
	source, err := m.source.Retrieve(ctx)
	if err != nil {
		return aws.Credentials{}, err
	}
	path, err := m.cachePath(source.AccessKeyID)
	if err != nil {
		return aws.Credentials{}, cacheFailed(err)
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
		return aws.Credentials{}, cacheFailed(err)
	}
	defer func() { _ = lock.Unlock() }()
	return m.reuseOrAssume(ctx, path+".json", digest(source.SecretAccessKey+m.role().MFACode))
}

func (m *mfaSession) role() Role { return m.roles[len(m.roles)-1] }

func (m *mfaSession) reuseOrAssume(ctx context.Context, path, codeDigest string) (aws.Credentials, error) {
	cached := readSession(path)
	timeLeft := time.Until(cached.Credentials.Expires)
	hasNewCode := m.role().MFACode != "" && codeDigest != cached.SpentCode
	switch {
	// A new code replaces a session that is more than half over, because the coming run may be long.
	case timeLeft > m.role().duration()/2, timeLeft > 0 && !hasNewCode:
		return cached.Credentials, nil
	case !hasNewCode && cached.Credentials.HasKeys():
		return aws.Credentials{}, errSessionEnded
	case !hasNewCode:
		return aws.Credentials{}, errNoCode
	}
	credentials, err := m.role().assume(ctx, m.client)
	switch {
	case err == nil:
		return credentials, writeSession(path, cachedSession{credentials, codeDigest})
	case timeLeft > 0:
		return cached.Credentials, nil
	}
	return aws.Credentials{}, err
}

// cachePath names the session after everything that decides what it may do. It leaves out
// the code, and also the region, so that aliases for several regions share one session.
func (m *mfaSession) cachePath(sourceKeyID string) (string, error) {
	identity := struct {
		SourceKeyID, Endpoint string
		Roles                 []*sts.AssumeRoleInput
	}{SourceKeyID: sourceKeyID, Endpoint: aws.ToString(m.client.Options().BaseEndpoint)}
	for _, role := range m.roles {
		role.MFACode = ""
		identity.Roles = append(identity.Roles, role.input())
	}
	encoded, err := json.Marshal(identity)
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, "terraform-provider-dynamodb", "mfa")
	return filepath.Join(folder, digest(string(encoded))), os.MkdirAll(folder, 0o700)
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func cacheFailed(err error) error {
	return fmt.Errorf("the MFA session cannot be kept in the user's cache folder: %w", err)
}

// readSession returns an empty session if the file is missing or damaged.
func readSession(path string) cachedSession {
	var cached cachedSession
	encoded, err := os.ReadFile(path)
	if err != nil {
		return cachedSession{}
	}
	if err := json.Unmarshal(encoded, &cached); err != nil {
		return cachedSession{}
	}
	return cached
}

func writeSession(path string, session cachedSession) error {
	encoded, err := json.Marshal(session)
	if err == nil {
		_ = os.Remove(path) // An existing file would keep its permissions.
		err = os.WriteFile(path, encoded, 0o600)
	}
	if err != nil {
		return cacheFailed(err)
	}
	return nil
}
