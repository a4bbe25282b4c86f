package load

// Options are a load's settings, apart from its input.
type Options struct {
	Table                         string
	Action                        Action
	OnConflict                    OnConflict
	OnDrift                       OnDrift
	OnRemove                      OnRemove
	OnDestroy                     OnDestroy
	SkipBadRows                   bool
	InitialOnly, RemoveAttributes []string
	// MaxDeletions is nil if it is unset.
	MaxDeletions *int

	Batching           Batching
	UnitsPerSecond     float64
	ReadUnitsPerSecond float64

	ShowKeys, ShowValues bool
}

// Action is what a row does to its item.
type Action string

// The values of action_on_data.
const (
	Insert Action = "insert"
	Upsert Action = "upsert"
	Update Action = "update"
	Delete Action = "delete"
)

// OnConflict is what Insert does when someone else's different item has a row's key.
type OnConflict string

// The values of on_conflict.
const (
	ConflictError     OnConflict = "error"
	ConflictOverwrite OnConflict = "overwrite"
	ConflictSkip      OnConflict = "skip"
)

// OnDrift is what a load does about an item that someone else has changed or deleted.
type OnDrift string

// The values of on_drift.
const (
	DriftRepair OnDrift = "repair"
	DriftIgnore OnDrift = "ignore"
	DriftError  OnDrift = "error"
)

// OnRemove is what becomes of an item whose row leaves the input.
type OnRemove string

// The values of on_remove.
const (
	RemoveDelete OnRemove = "delete"
	RemoveKeep   OnRemove = "keep"
)

// OnDestroy is which items go with their load.
type OnDestroy string

// The values of on_destroy.
const (
	DestroyCreated OnDestroy = "delete_created"
	DestroyAll     OnDestroy = "delete_all"
	DestroyKeep    OnDestroy = "keep"
)

// Batching is when writes go in batches, which cannot have conditions.
type Batching uint8

// These stand for a use_batch that is unset, true and false.
const (
	BatchWhereSafe Batching = iota
	BatchAlways
	BatchNever
)
