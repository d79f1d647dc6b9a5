// The costs that CACHE_SWEEP and AUDIT_PERCENT add, for a profile to find.

package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash/fnv"
	"math"
	"net/http"
	"time"
)

const (
	cachedPages = 12000
	pageBytes   = 4096
	sweepEvery  = 2030 * time.Millisecond
	// About 1% of the CPU time of the plan's average request.
	auditRoundsPerPercent = 90
)

type cachedPage struct {
	body []byte
	sum  uint32
}

func checksum(body []byte) uint32 {
	hash := fnv.New32a()
	hash.Write(body)
	return hash.Sum32()
}

func keepCache() {
	cache := map[int]cachedPage{}
	for id := 0; id < cachedPages; id++ {
		body := bytes.Repeat([]byte{byte(id)}, pageBytes)
		cache[id] = cachedPage{body, checksum(body)}
	}
	for range time.Tick(sweepEvery) {
		sweepCache(cache)
	}
}

// sweepCache drops the pages that no longer match their checksums.
func sweepCache(cache map[int]cachedPage) {
	for id, page := range cache {
		if checksum(page.body) != page.sum {
			delete(cache, id)
		}
	}
}

func audited(next http.Handler, percent float64) http.Handler {
	rounds := int(math.Round(percent * auditRoundsPerPercent))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if rounds > 0 {
			auditRequest(w, r, rounds)
		}
		next.ServeHTTP(w, r)
	})
}

// auditRequest stamps the answer with a digest of its request.
func auditRequest(w http.ResponseWriter, r *http.Request, rounds int) {
	digest := sha256.Sum256([]byte(r.Method + " " + r.RequestURI))
	for round := 1; round < rounds; round++ {
		digest = sha256.Sum256(digest[:])
	}
	w.Header().Set("Audit", hex.EncodeToString(digest[:]))
}
