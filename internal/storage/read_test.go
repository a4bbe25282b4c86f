package storage

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"terraform-provider-dynamodb/internal/dev/testenv"
)

// storeBehind returns a store whose calls go to handle, which may pass them on to moto.
func storeBehind(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, moto http.Handler)) *Store {
	target, err := url.Parse(testenv.Moto(t))
	must(t, err)
	moto := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, moto) }))
	t.Cleanup(server.Close)
	return storeAt(server.URL)
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>refused</Message></Error>", code)
}

func isListing(r *http.Request) bool { return r.URL.Query().Has("list-type") }

func isDownload(r *http.Request) bool { return r.Method == http.MethodGet && !isListing(r) }

func contentOfEntry(t *testing.T, store *Store, entry Entry) ([]byte, error) {
	if err := store.Fetch(t.Context(), []Entry{entry}); err != nil {
		return nil, err
	}
	file, err := store.Open(entry)
	must(t, err)
	defer file.Close()
	return io.ReadAll(file)
}

func listOne(t *testing.T, store *Store, pattern string) Entry {
	t.Helper()
	entries, err := store.List(t.Context(), pattern)
	must(t, err)
	return entries[0]
}

func TestGlobsFindTheSameInS3AsOnDisk(t *testing.T) {
	bucket, folder := testenv.NewBucket(t), t.TempDir()
	for _, name := range []string{
		"top.csv", "d/a.csv", "d/b c+%20é.csv", "d/e/c.csv", "d/.a.csv", "d/~$a.csv", "d/_SUCCESS", "d/_tmp/t.csv", "d/.git/g.csv",
		"d/_k=1/k.csv", "d/e_$folder$", "dd/z.csv", "x[1]/y[2].csv", "x1/y2.csv",
	} {
		bucket.Put(name, []byte(name))
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(name), 0o600))
	}
	bucket.Put("d/e/", nil) // The console makes such an object for a folder.
	store := storeBehind(t, func(w http.ResponseWriter, r *http.Request, moto http.Handler) {
		if isListing(r) && !r.URL.Query().Has("max-keys") {
			r.URL.RawQuery += "&max-keys=2"
		}
		moto.ServeHTTP(w, r)
	})
	for pattern, want := range map[string]string{
		"*":               "top.csv",
		"d/*":             "d/a.csv|d/b c+%20é.csv",
		"d/**":            "d/_k=1/k.csv|d/a.csv|d/b c+%20é.csv|d/e/c.csv",
		"d/b c+%20é.csv":  "d/b c+%20é.csv",
		"d*/?.csv":        "d/a.csv|dd/z.csv",
		"{d/e,dd}/*.csv":  "d/e/c.csv|dd/z.csv",
		"d/{_tmp,.git}/*": "d/.git/g.csv|d/_tmp/t.csv",
		"x[1]/y[2].csv":   "x[1]/y[2].csv",
		"x[1]/*.csv":      "x[1]/y[2].csv",
		"d":               "error: is a folder",
		"d/":              "error: is a folder",
		"d/none.csv":      "error: no such file",
		"none/*.csv":      "error: no such file matches the glob",
		"d/[.csv":         "error: syntax error in pattern",
	} {
		for _, root := range []string{bucket.URL(""), folder + "/"} {
			entries, err := store.List(t.Context(), root+pattern, root+pattern)
			if message, fails := strings.CutPrefix(want, "error: "); fails {
				expectError(t, err, message)
				continue
			}
			var got []string
			for _, entry := range entries {
				content, err := contentOfEntry(t, store, entry)
				must(t, err)
				got = append(got, string(content))
			}
			if strings.Join(got, "|") != want {
				t.Errorf("%s gave %q (%v), want %s", root+pattern, got, err, want)
			}
		}
	}
}

func TestADeniedListingIsNeverAShortOne(t *testing.T) {
	bucket := testenv.NewBucket(t)
	bucket.Put("a.csv", []byte("a"))
	bucket.Put("b.csv", []byte("b"))
	store := storeBehind(t, func(w http.ResponseWriter, r *http.Request, moto http.Handler) {
		if r.URL.Query().Has("continuation-token") {
			refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		if isListing(r) {
			r.URL.RawQuery += "&max-keys=1"
		}
		moto.ServeHTTP(w, r)
	})
	_, err := store.List(t.Context(), bucket.URL("*.csv"))
	expectError(t, err, "needs s3:ListBucket")
	if errors.Is(err, ErrMissing) {
		t.Error("a denial passes for a missing file")
	}
	_, err = store.List(t.Context(), "s3://no-such-bucket/*.csv")
	expectError(t, err, "no such bucket")
	_, err = store.List(t.Context(), "s3://seeds-*/a.csv")
	expectError(t, err, "the bucket's name in full")
}

func TestABucketIsReachedInItsOwnRegionWithoutTheRightToList(t *testing.T) {
	bucket := testenv.NewBucket(t)
	bucket.Put("a.csv", []byte("text"))
	store := storeBehind(t, func(w http.ResponseWriter, r *http.Request, moto http.Handler) {
		switch {
		case !strings.Contains(r.Header.Get("Authorization"), "/ap-south-1/s3/"):
			w.Header().Set("X-Amz-Bucket-Region", "ap-south-1")
			refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
		case isListing(r):
			refuse(w, http.StatusForbidden, "AccessDenied")
		default:
			moto.ServeHTTP(w, r)
		}
	})
	if content, err := contentOfEntry(t, store, listOne(t, store, bucket.URL("a.csv"))); string(content) != "text" {
		t.Errorf("got %q, %v", content, err)
	}
}

// cutAfter passes a reply on, and breaks the connection after that many bytes of its body.
func cutAfter(w http.ResponseWriter, r *http.Request, moto http.Handler, length int) {
	reply := httptest.NewRecorder()
	moto.ServeHTTP(reply, r)
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Next(length))
}

func TestACutDownloadResumesOrFails(t *testing.T) {
	content := make([]byte, 100_000)
	_, _ = rand.Read(content)
	for name, c := range map[string]struct {
		resume func(w http.ResponseWriter, r *http.Request, moto http.Handler, bucket *testenv.Bucket)
		fails  string
	}{
		"cut again and again": {func(w http.ResponseWriter, r *http.Request, moto http.Handler, _ *testenv.Bucket) {
			cutAfter(w, r, moto, 9_999)
		}, ""},
		"no more progress": {func(w http.ResponseWriter, r *http.Request, moto http.Handler, _ *testenv.Bucket) {
			cutAfter(w, r, moto, 0)
		}, "keeps being cut after 777 of 100000 bytes"},
		"replaced meanwhile": {func(w http.ResponseWriter, r *http.Request, moto http.Handler, bucket *testenv.Bucket) {
			bucket.Put("a", make([]byte, len(content)))
			moto.ServeHTTP(w, r)
		}, "has been replaced since it was listed"},
		"the range is ignored": {func(w http.ResponseWriter, r *http.Request, moto http.Handler, _ *testenv.Bucket) {
			r.Header.Del("Range")
			moto.ServeHTTP(w, r)
		}, "sends 100000 bytes where 99223 were asked for"},
	} {
		t.Run(name, func(t *testing.T) {
			bucket := testenv.NewBucket(t)
			bucket.Put("a", content)
			store := storeBehind(t, func(w http.ResponseWriter, r *http.Request, moto http.Handler) {
				switch {
				case !isDownload(r):
					moto.ServeHTTP(w, r)
				case r.Header.Get("Range") == "":
					cutAfter(w, r, moto, 777)
				default:
					c.resume(w, r, moto, bucket)
				}
			})
			entry := listOne(t, store, bucket.URL("a"))
			got, err := contentOfEntry(t, store, entry)
			if c.fails != "" {
				expectError(t, err, c.fails)
				_, err = store.Open(entry)
				expectError(t, err, "has not been downloaded")
			} else if err != nil || !bytes.Equal(got, content) {
				t.Errorf("got %d bytes, and %v", len(got), err)
			}
		})
	}
}

func TestObjectsAreFetchedSideBySideAndOnce(t *testing.T) {
	const objects = 4
	bucket := testenv.NewBucket(t)
	contentOf := func(i int) []byte { return slices.Repeat([]byte{byte(i), 7, 9}, 11+i) }
	for i := range objects {
		bucket.Put(fmt.Sprint(i), contentOf(i))
	}
	var downloads atomic.Int32
	allAsked := make(chan struct{})
	store := storeBehind(t, func(w http.ResponseWriter, r *http.Request, moto http.Handler) {
		if isDownload(r) {
			if downloads.Add(1) == objects {
				close(allAsked)
			}
			select {
			case <-allAsked:
			case <-r.Context().Done():
			}
		}
		moto.ServeHTTP(w, r)
	})
	entries, err := store.List(t.Context(), bucket.URL("*"))
	must(t, err)
	var loads sync.WaitGroup
	for range 3 {
		loads.Go(func() {
			if err := store.Fetch(t.Context(), entries); err != nil {
				t.Error(err)
			}
		})
	}
	loads.Wait()
	for i, entry := range entries {
		file, err := store.Open(entry)
		must(t, err)
		must(t, iotest.TestReader(file, contentOf(i)))
	}
	if downloads.Load() != objects {
		t.Errorf("%d objects took %d downloads", objects, downloads.Load())
	}
}
