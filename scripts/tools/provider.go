// The Kubernetes provider's own main package embeds generated files that its Go module lacks, so it is built with this one.
package main

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
)

//go:embed schema.json
var schema []byte

// The version reported is the one in the name of the plugin folder that this binary is linked from.
func main() {
	version := strings.TrimPrefix(filepath.Base(filepath.Dir(os.Args[0])), "resource-kubernetes-v")
	provider.Serve("kubernetes", version, schema, []byte("{}"))
}
