package load

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"unicode"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/source"
)

// readersVersion changes whenever a release reads the same bytes as other rows, so that plans read their inputs again.
// Letter case and the bounds of a character come with Go's edition of Unicode, so that is a part of it.
const readersVersion = "1, Unicode " + unicode.Version

// fingerprint is a digest of all that the rows depend on. It is known without reading them.
func (l *Load) fingerprint(target Target) string {
	arguments := l.input
	arguments.Content = nil // The digest of the bytes stands for it, and for the values in Items.
	rowTarget, version := l.rowTarget(target), readersVersion
	if l.source.IsSnapshot() {
		rowTarget, version = source.Target{}, "0" // A snapshot is taken again only when an argument changes.
	}
	// These types hold only strings, numbers and collections of them, so this cannot fail.
	encoded, _ := json.Marshal(struct {
		Input  source.Input
		Target source.Target
	}{arguments, rowTarget})
	sum := xxh3.Hash128(fmt.Appendf(encoded, "%s %s %q %q %q %q %t",
		version, l.bytesDigest, arguments.Schema, l.Action, l.InitialOnly, l.RemoveAttributes, l.SkipBadRows))
	return fmt.Sprintf("%x", sum.Bytes())
}

// fingerprintToSave is empty if the next plan has to read the input whatever its fingerprint.
func (l *Load) fingerprintToSave(set *ChangeSet, target Target) string {
	digest, err := l.source.Digest()
	if err != nil || digest != l.bytesDigest || (set.counts[holdItem] > 0 && !l.source.IsSnapshot()) {
		return ""
	}
	return l.fingerprint(target)
}

// unchanged returns an empty change set if it is certain, without reading the input, that there is nothing to do.
func (l *Load) unchanged(target Target, prior *manifest.Manifest) *ChangeSet {
	if l.Recheck || target.Fate != TableStays || startsAfresh(l.policy(), prior, target) || prior.Fingerprint != l.fingerprint(target) {
		return nil
	}
	set := &ChangeSet{Options: l.Options, base: prior, inputName: inputName(l.input)}
	needsWork := func(e manifest.Entry) bool {
		return set.triesAgain(e) || (e.Drift != manifest.InStep && l.OnDrift != DriftIgnore)
	}
	if slices.ContainsFunc(prior.Entries, needsWork) {
		return nil
	}
	if !l.source.IsSnapshot() {
		set.read = func(ctx context.Context) (*ChangeSet, error) { return l.changeSet(ctx, target, prior, false) }
	}
	return set
}

// withRows returns the set with its index, for which it may have to read the input after all.
// The index stays nil if the input cannot be read in a plan.
func (s *ChangeSet) withRows(ctx context.Context) (*ChangeSet, error) {
	if s.read == nil {
		return s, nil
	}
	return s.read(ctx)
}
