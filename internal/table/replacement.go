package table

// Edit compares a resource's configuration with its state.
type Edit struct {
	Renamed bool   // The name differs, or is not known yet.
	Action  Action // It is empty while it is not known.
	// Fixed holds the table's keys and local indexes, declared or not. It is zero if they were never read.
	Fixed Spec
	// Before holds the settings that the resource has managed so far, and Want those that it declares now.
	Before, Want              Spec
	KeysUnknown, LocalUnknown bool
	TriggersChanged           bool
}

// ReplacedBy returns the arguments that call for a new table, and nothing for an update in place.
//
//	Edit                                               Replaces
//	the name differs, or is unknown                    always
//	the keys are not the table's, or are unknown       except under none
//	a local index is new, changed, removed or unknown  except under none
//	the triggers differ                                under a drop action, or an unknown one
//	anything else                                      never
func (e Edit) ReplacedBy() (arguments []string) {
	if e.Renamed {
		return []string{"name"}
	}
	if e.Action == None {
		return nil
	}
	if e.KeysUnknown || e.Fixed.Fits(Spec{Keys: e.Want.Keys}) != nil {
		arguments = append(arguments, "partition_key", "sort_key")
	}
	_, removed := e.Want.Lacks(e.Before)
	if e.LocalUnknown || len(removed) > 0 || e.Fixed.Fits(Spec{Local: e.Want.Local}) != nil {
		arguments = append(arguments, "local_secondary_indexes")
	}
	if e.TriggersChanged && (e.Action.Drops() || e.Action == "") {
		arguments = append(arguments, "triggers")
	}
	return arguments
}

// Rebuilds names the global indexes of s that have to be deleted and built again to become as declared.
func (s Spec) Rebuilds(declared Spec) (indexes []string) {
	for _, name := range names(within(s.Global, declared.Global)) {
		if !s.Global[name].SameShape(declared.Global[name]) {
			indexes = append(indexes, name)
		}
	}
	return indexes
}
