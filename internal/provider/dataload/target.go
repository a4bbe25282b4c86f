package dataload

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/manifest"
	"terraform-provider-dynamodb/internal/provider/session"
	"terraform-provider-dynamodb/internal/table"
)

// tableView is a table as it is now, and as this run's dynamodb_table plans it.
type tableView struct {
	session *session.Session
	api     *dynamodb.Client
	name    string
	live    *session.LiveTable // It is nil if there is no table.
	planned session.PlannedTable
}

func viewTable(ctx context.Context, s *session.Session, name string, describe session.Describer) (*tableView, error) {
	api, err := s.ClientFor(ctx, name)
	if err != nil {
		return nil, err
	}
	live, err := s.Inspect(ctx, api, name, describe)
	if err != nil && !errors.Is(err, table.ErrNotFound) {
		return nil, err
	}
	return &tableView{session: s, api: api, name: name, live: live, planned: s.PlannedTable(ctx, name)}, nil
}

// viewLoadedTable is viewTable for the table in a load's state, which the provider must still reach.
func viewLoadedTable(ctx context.Context, s *session.Session, name string, m *manifest.Manifest) (*tableView, error) {
	view, err := viewTable(ctx, s, name, table.Describe)
	if err != nil {
		return nil, err
	}
	return view, view.checkHome(ctx, m)
}

func (v *tableView) checkHome(ctx context.Context, m *manifest.Manifest) error {
	var found *table.Description
	if v.live != nil {
		found = v.live.Description
	}
	return v.session.CheckHome(ctx, v.name, table.Home{Account: m.Account, Region: m.Region}, found)
}

// continues reports whether the view is of the table that m records under priorName, or of one that has taken its place.
func (v *tableView) continues(priorName string, m *manifest.Manifest) bool {
	if v.name == priorName {
		return true
	}
	account := table.HomeOf(v.name).Account
	if v.live != nil {
		account = v.live.Home.Account
	}
	sameAccount := account == "" || account == m.Account || v.isTableOf(m)
	return sameAccount && table.NameOf(v.name) == table.NameOf(priorName)
}

func (v *tableView) isTableOf(m *manifest.Manifest) bool {
	return v.live != nil && v.live.Identity == m.TableIdentity
}

// now is the table as it is, or nil if there is none. m may be nil.
func (v *tableView) now(m *manifest.Manifest) *load.Target {
	if v.live == nil {
		return nil
	}
	target := &load.Target{
		API: v.api, Identity: v.live.Identity, Home: v.live.Home, Layout: v.live.Layout, WriteCapacity: v.live.Settings.Capacity.Write,
		Limits: v.session.LimitsOf(v.live.Description, ""),
	}
	if v.live.TTLAttribute != nil {
		target.TTLAttribute = *v.live.TTLAttribute
	} else if m != nil {
		target.TTLAttribute = m.TTLAttribute // A role that may not ask reads the rows as the last apply did.
	}
	return target
}

// forPlan is the table as it will be when its loads run, or nil if that is not known yet.
func (v *tableView) forPlan(m *manifest.Manifest) *load.Target {
	planned, target := v.planned, v.now(m)
	keepsLiveTable := target != nil && planned.MayAdopt && target.Layout.Keys == planned.Layout.Keys
	switch {
	case planned.Unknown, target == nil && !planned.Creates:
		return nil
	case planned.Creates && !keepsLiveTable:
		target = &load.Target{API: v.api, Layout: item.Layout{Keys: planned.Layout.Keys}}
	}
	if planned.Creates {
		target.Identity, target.Fate, target.JustCreated = "", load.TableIsNew, planned.Created
		if planned.MayAdopt {
			target.Fate = load.TableMayBeNew
		}
	}
	v.addPlannedSettings(target)
	return target
}

// forApply is the table that an apply writes to.
func (v *tableView) forApply(m *manifest.Manifest) (load.Target, error) {
	target := v.now(m)
	if target == nil {
		return load.Target{}, session.ExplainMissingTable(table.ErrNotFound, v.api)
	}
	target.JustCreated = v.planned.Created
	if v.planned.Creates && m != nil && !v.isTableOf(m) {
		target.Fate = load.TableIsNew
	}
	v.addPlannedSettings(target)
	return *target, nil
}

// addPlannedSettings makes the rows fit the indexes and the TTL that this run gives the table.
func (v *tableView) addPlannedSettings(target *load.Target) {
	indexes := map[string]item.Index{}
	maps.Copy(indexes, target.Layout.Indexes)
	for _, dropped := range v.planned.Dropped {
		delete(indexes, dropped)
	}
	maps.Copy(indexes, v.planned.Layout.Indexes)
	target.Layout.Indexes = indexes
	if v.planned.TTLAttribute != "" || v.planned.TurnsTTLOff {
		target.TTLAttribute = v.planned.TTLAttribute
	}
}

// missingWarning is for a table that does not exist, and that this provider is not about to create.
func (v *tableView) missingWarning() []load.Warning {
	if v.live != nil || v.planned.Creates || v.planned.Unknown {
		return nil
	}
	return []load.Warning{{
		Summary: fmt.Sprintf("Table %q does not exist", v.name),
		Detail: fmt.Sprintf("There is no such table in %s, so this plan cannot check the rows. The load fails unless something else, "+
			"such as another provider, creates the table first.", v.api.Options().Region),
	}}
}
