package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// copyTable times a copy of the table that the floor has filled.
func copyTable(t *trial) {
	const sourceName = "original"
	floor := t.floorInto(sourceName, t.rows(plain))
	t.createTable()
	t.configure("%s", loadBlock(fmt.Sprintf("from_table = { name = %q }", sourceName)))
	t.noteTime("first apply", t.apply(t.rows(plain)), floor)
	t.noteTime("plan", t.plan(), floor)
	t.noteMemory()
}

// loadFromS3 times a load of 100 objects of gzipped CSV.
func loadFromS3(t *trial) {
	objects := make(bucket, min(100, t.n))
	for i := range objects {
		var packed bytes.Buffer
		writePacked(gzip.NewWriter(&packed), shape(plain).rows(i*t.n/len(objects), (i+1)*t.n/len(objects)))
		objects[i] = object{fmt.Sprintf("part-%03d.csv.gz", i), packed.Bytes()}
	}
	server := httptest.NewServer(objects)
	defer server.Close()
	t.Env = append(t.Env, "AWS_ENDPOINT_URL_S3="+server.URL)
	t.configure("%s", loadBlock(`files = ["s3://seeds/*.csv.gz"]`, numbers))
	t.applyAndPlan(t.rows(plain))
}

type object struct {
	key     string
	content []byte
}

// bucket serves the bucket "seeds" with the endpoint's delay. Moto would take processor time from what is measured.
type bucket []object

func (b bucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(*delay)
	query := r.URL.Query()
	if query.Has("list-type") {
		fmt.Fprint(w, "<ListBucketResult>")
		for _, o := range b {
			if strings.HasPrefix(o.key, query.Get("prefix")) {
				fmt.Fprintf(w, `<Contents><Key>%s</Key><ETag>"%[1]s"</ETag><Size>%d</Size></Contents>`, o.key, len(o.content))
			}
		}
		fmt.Fprint(w, "</ListBucketResult>")
	} else if i := slices.IndexFunc(b, func(o object) bool { return r.URL.Path == "/seeds/"+o.key }); i >= 0 {
		w.Header().Set("ETag", `"`+b[i].key+`"`)
		http.ServeContent(w, r, b[i].key, time.Time{}, bytes.NewReader(b[i].content))
	} else {
		w.WriteHeader(http.StatusNotFound)
	}
}
