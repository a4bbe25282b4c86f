package faultproxy

import (
	"net/http"
	"slices"
	"sync/atomic"

	"terraform-provider-dynamodb/internal/dev/testenv/capacity"
	"terraform-provider-dynamodb/internal/dev/testenv/wire"
	"terraform-provider-dynamodb/internal/item"
)

// Fault is what happens to a whole call.
type Fault string

// These are the faults. Only under LostReply, CutBody and BadChecksum does the call reach the endpoint.
const (
	None               Fault = ""
	ThroughputExceeded Fault = "ProvisionedThroughputExceededException"
	Throttling         Fault = "ThrottlingException"
	RequestLimit       Fault = "RequestLimitExceeded"
	InternalError      Fault = "InternalServerError"
	Unavailable        Fault = "ServiceUnavailable"
	ExpiredToken       Fault = "ExpiredTokenException"
	AccessDenied       Fault = "AccessDeniedException"
	IndexThrottled     Fault = "index throttled" // The index ThrottledIndex is short of write capacity.
	KeyDisabled        Fault = "KMS key disabled"
	KeyDenied          Fault = "KMS key denied"
	LostReply          Fault = "lost reply"   // The call is carried out, and then the connection closes.
	CutBody            Fault = "cut body"     // The call is carried out, and the reply ends halfway.
	BadChecksum        Fault = "bad checksum" // The call is carried out, and the reply fails its CRC.
	Stall              Fault = "stall"        // The call is never answered.
	Hold               Fault = "hold"         // The call waits for the next Set, and then passes if the client is still there.
)

// ThrottledIndex is the index that IndexThrottled names.
const ThrottledIndex = "by-owner"

// refusal returns the reply for a fault that is an error code. Any other code will do as a Fault too.
func (f Fault) refusal(call Call) *wire.Error {
	refusal := &wire.Error{Code: string(f), Message: "injected fault"}
	switch f {
	case InternalError:
		refusal.Status = http.StatusInternalServerError
	case Unavailable:
		refusal.Status = http.StatusServiceUnavailable
	case ExpiredToken:
		refusal.Message = "The security token included in the request is expired"
	case AccessDenied:
		refusal.Message = "User is not authorized to perform: dynamodb:" + call.Operation + " on resource: table/" + call.Table
	case IndexThrottled:
		refusal.Code, refusal.Reasons = wire.ErrThrottled.Code, []wire.ThrottlingReason{{
			Reason:   "IndexWriteProvisionedThroughputExceeded",
			Resource: "arn:aws:dynamodb:us-east-1:000000000000:table/" + call.Table + "/index/" + ThrottledIndex,
		}}
	case KeyDisabled:
		refusal = wire.Invalid("KMS key disabled error: the key of table %s is disabled", call.Table)
	case KeyDenied:
		refusal.Code, refusal.Message = string(AccessDenied), "KMS key access denied error: kms:Decrypt is not allowed"
	}
	return refusal
}

// Faults says what goes wrong. The zero value lets everything through.
type Faults struct {
	// Each is the share of calls, from 0 to 1, that meets the fault. Throttle is any of
	// the three errors, and ServerError either of the two.
	Throttle, ServerError, ExpiredToken, LostReply, CutBody, Stall float64
	// Operations are those that the shares apply to. The default is all that read or write items.
	Operations []string

	// Unprocessed is the share of each batch's items or keys that is handed back.
	Unprocessed float64
	// HandBack is how many entries of each batch are handed back. At least one is always taken.
	HandBack int
	// NeverTake lists keys whose writes are always handed back or throttled.
	NeverTake []item.Item
	// Limits throttle what exceeds them.
	Limits capacity.Limits
	// Line slows down every call.
	Line Line

	// Hook sees each call first, and may choose its fault. It runs concurrently, and may block.
	Hook Hook
}

// Hook chooses a call's fault, or None.
type Hook func(Call) Fault

// On gives the fault to each call of these operations.
func On(fault Fault, operations ...string) Hook {
	return func(call Call) Fault {
		if slices.Contains(operations, call.Operation) {
			return fault
		}
		return None
	}
}

// AfterWrites lets calls through until they have carried n items to write or
// delete, and gives the fault to each later write.
func AfterWrites(n int, fault Fault) Hook {
	var seen atomic.Int64
	return func(call Call) Fault {
		if wire.Writes(call.Operation) && seen.Add(int64(call.Items))-int64(call.Items) >= int64(n) {
			return fault
		}
		return None
	}
}

// Times keeps only the first n of a hook's faults.
func (h Hook) Times(n int) Hook {
	var given atomic.Int64
	return func(call Call) Fault {
		if fault := h(call); fault != None && given.Add(1) <= int64(n) {
			return fault
		}
		return None
	}
}

func (f *Faults) covers(operation string) bool {
	if f.Operations == nil {
		return wire.Writes(operation) || wire.Reads(operation)
	}
	return slices.Contains(f.Operations, operation)
}

// faultAt maps a roll from 0 to 1 to a fault.
func (f *Faults) faultAt(roll float64) Fault {
	for _, chance := range []struct {
		share float64
		fault Fault
	}{
		{f.Throttle / 3, ThroughputExceeded}, {f.Throttle / 3, Throttling}, {f.Throttle / 3, RequestLimit},
		{f.ServerError / 2, InternalError}, {f.ServerError / 2, Unavailable},
		{f.ExpiredToken, ExpiredToken}, {f.LostReply, LostReply}, {f.CutBody, CutBody}, {f.Stall, Stall},
	} {
		roll -= chance.share
		if roll < 0 {
			return chance.fault
		}
	}
	return None
}

func (f *Faults) neverTakes(entry wire.Entry) bool {
	return slices.ContainsFunc(f.NeverTake, func(key item.Item) bool {
		return entry.Item().Filter(func(name string) bool { return key.Get(name).Kind() != item.KindAbsent }).Equal(key)
	})
}
