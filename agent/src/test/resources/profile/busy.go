// Spends its time in an inlined function, in one without a frame, and in assembly that borrows the frame pointer.
package main

import (
	"crypto/sha256"
	"fmt"
)

var sum uint32

func small(x uint32) uint32 { return x*x/7 + x%13*x/11 }

func sweepCache() {
	for i := uint32(0); i < 50000; i++ {
		sum = small(sum + i)
	}
}

//go:noinline
func leaf() {
	for i := uint32(0); i < 100000; i++ {
		sum = sum*31 + i
	}
}

//go:noinline
func callsLeaf() { leaf() }

func auditRequest() {
	var digest [32]byte
	for i := 0; i < 1000; i++ {
		digest = sha256.Sum256(digest[:])
	}
	sum += uint32(digest[0])
}

func main() {
	fmt.Println("ready")
	for {
		sweepCache()
		callsLeaf()
		auditRequest()
	}
}
