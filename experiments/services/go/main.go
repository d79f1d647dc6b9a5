// A small shop on net/http. Its catalogue is in memory, so the collector has a live heap to mark.
package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"log"
	"math"
	"net"
	"net/http"
	"os"
	"sort"
	"strconv"
	"strings"
)

const (
	pageItems     = 100
	searchedItems = 5000
	hashRounds    = 20000
)

type item struct {
	ID          int    `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Cents       int    `json:"cents"`
}

type match struct {
	Item  *item `json:"item"`
	Score int   `json:"score"`
}

type shop struct {
	catalogue    []*item
	extraPercent float64
}

// scaled is an amount of work with EXTRA_WORK_PERCENT added.
func (s shop) scaled(amount float64) int {
	return int(math.Round(amount * (1 + s.extraPercent/100)))
}

// items returns a run of items, which wraps around at the catalogue's end.
func (s shop) items(first, count int) []*item {
	items := make([]*item, count)
	for i := range items {
		items[i] = s.catalogue[(first+i)%len(s.catalogue)]
	}
	return items
}

func (s shop) page(w http.ResponseWriter, r *http.Request) {
	id, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/items/"))
	if err != nil || id < 0 || id >= len(s.catalogue) {
		http.NotFound(w, r)
		return
	}
	reply(w, s.items(id, s.scaled(pageItems)))
}

func (s shop) search(w http.ResponseWriter, r *http.Request) {
	query := strings.ToLower(r.URL.Query().Get("q"))
	matches := []match{}
	for _, candidate := range s.items(0, s.scaled(searchedItems)) {
		score := 0
		for _, word := range strings.Fields(strings.ToLower(candidate.Description)) {
			if word == query {
				score++
			}
		}
		if score > 0 {
			matches = append(matches, match{candidate, score})
		}
	}
	sort.Slice(matches, func(a, b int) bool { return matches[a].Score > matches[b].Score })
	if len(matches) > 20 {
		matches = matches[:20]
	}
	reply(w, matches)
}

func (s shop) login(w http.ResponseWriter, r *http.Request) {
	var credentials struct{ User, Password string }
	if json.NewDecoder(r.Body).Decode(&credentials) != nil || credentials.User == "" || credentials.Password == "" {
		http.Error(w, "the body must be JSON with a user and a password", http.StatusBadRequest)
		return
	}
	key := pbkdf2(credentials.Password, credentials.User, s.scaled(hashRounds))
	reply(w, map[string]string{"token": hex.EncodeToString(key)})
}

// pbkdf2 is the first block of PBKDF2-HMAC-SHA256, which the standard library lacks before Go 1.24.
func pbkdf2(password, salt string, rounds int) []byte {
	mac := hmac.New(sha256.New, []byte(password))
	key := make([]byte, sha256.Size)
	block := append([]byte(salt), 0, 0, 0, 1)
	for round := 0; round < rounds; round++ {
		mac.Reset()
		mac.Write(block)
		block = mac.Sum(block[:0])
		for i := range key {
			key[i] ^= block[i]
		}
	}
	return key
}

func reply(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(body); err != nil {
		log.Print(err)
	}
}

func readCatalogue(path string) []*item {
	file, err := os.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	var catalogue []*item
	for lines := json.NewDecoder(file); lines.More(); {
		next := new(item)
		if err := lines.Decode(next); err != nil {
			log.Fatal(err)
		}
		catalogue = append(catalogue, next)
	}
	return catalogue
}

func setting(name, fallback string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return fallback
}

func numberSetting(name string) float64 {
	value, err := strconv.ParseFloat(setting(name, "0"), 64)
	if err != nil {
		log.Fatal(name, ": ", err)
	}
	return value
}

func main() {
	if numberSetting("CACHE_SWEEP") != 0 {
		go keepCache()
	}
	s := shop{readCatalogue("../../../.services/go/catalogue.jsonl"), numberSetting("EXTRA_WORK_PERCENT")}
	http.HandleFunc("/health", func(w http.ResponseWriter, _ *http.Request) { reply(w, "ok") })
	http.HandleFunc("/items/", s.page)
	http.HandleFunc("/search", s.search)
	http.HandleFunc("/login", s.login)
	address := net.JoinHostPort(setting("LISTEN_ADDRESS", "127.0.0.1"), setting("PORT", "8080"))
	log.Fatal(http.ListenAndServe(address, audited(http.DefaultServeMux, numberSetting("AUDIT_PERCENT"))))
}
