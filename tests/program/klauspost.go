// Decodes the zstd file named on the command line to standard output.
package main

import (
	"log"
	"os"

	"github.com/klauspost/compress/zstd"
)

func main() {
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	decoder, err := zstd.NewReader(file)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := decoder.WriteTo(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
